#include "bench/versus/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace hone::bench {

std::string plot_progress(const std::vector<Result>& results, double rival_ms) {
  constexpr std::array kColours = {"#0b6bcb", "#c2410c", "#15803d", "#7e22ce"};
  double last_s = 1;
  for (const Result& result : results) last_s = std::max(last_s, result.seconds);
  const double top_ms = 2 * rival_ms;
  const auto x = [&](double seconds) { return 80 + 540 * seconds / last_s; };
  const auto y = [&](double time_ms) { return 280 - 240 * std::min(time_ms / top_ms, 1.0); };
  const auto label = [](double at_x, double at_y, std::string_view anchor, std::string_view text,
                        std::string_view colour = "#333") {
    return fmt::format("<text x='{:.0f}' y='{:.0f}' text-anchor='{}' fill='{}'>{}</text>\n", at_x,
                       at_y, anchor, colour, text);
  };

  std::string svg =
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 640 330' font-family='sans-serif' "
      "font-size='13'>\n"
      "<rect width='640' height='330' fill='white'/>\n";
  svg += label(
      350, 22, "middle",
      fmt::format("{} at {}: best time so far", results.at(0).family, to_text(results[0].sizes)));
  for (int step = 0; step <= 4; ++step) {
    const double time_ms = top_ms * step / 4;
    svg += fmt::format("<path d='M80 {:.0f}H620' stroke='#ddd'/>\n", y(time_ms));
    svg += label(72, y(time_ms) + 4, "end", step == 0 ? "0" : format_time(time_ms));
    svg += label(x(last_s * step / 4), 298, "middle", fmt::format("{:.0f}", last_s * step / 4));
  }
  svg += label(350, 320, "middle", "seconds since the family was started");
  svg +=
      fmt::format("<path d='M80 {:.0f}H620' stroke='#333' stroke-dasharray='6 4'/>\n", y(rival_ms));
  svg += label(616, y(rival_ms) - 6, "end", "winner of CLBlast's tuner");
  for (std::size_t i = 0; i < results.size(); ++i) {
    std::string path;
    double best_ms = 0;
    for (const Measurement& measurement : results[i].measurements) {
      if (!measurement.ok() || (best_ms > 0 && measurement.time_ms >= best_ms)) continue;
      best_ms = measurement.time_ms;
      path += fmt::format(fmt::runtime(path.empty() ? "M{:.1f} {:.1f}" : "H{:.1f}V{:.1f}"),
                          x(measurement.at_s), y(best_ms));
    }
    const char* colour = kColours[i % kColours.size()];
    svg += fmt::format("<path d='{}H{:.1f}' fill='none' stroke='{}' stroke-width='2'/>\n", path,
                       x(results[i].seconds), colour);
    svg += label(616, 58 + 16 * static_cast<double>(i), "end",
                 fmt::format("Hone, seed {}", results[i].seed), colour);
  }
  return svg + "</svg>\n";
}

}  // namespace hone::bench
