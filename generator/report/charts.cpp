#include "generator/report/charts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"

namespace hone {
namespace {

constexpr double kChartWidth = 320;
constexpr double kPlotLeft = 52;
constexpr double kPlotWidth = 260;
constexpr double kPlotTop = 8;
constexpr double kPlotHeight = 104;
constexpr double kPlotBottom = kPlotTop + kPlotHeight;

std::string svg_figure(std::string_view title, double height, const std::string& shapes) {
  return fmt::format(
      "<figure><figcaption>{0}</figcaption><svg viewBox=\"0 0 {1} {2}\" role=\"img\" "
      "aria-label=\"{0}\">{3}</svg></figure>\n",
      html_text(title), kChartWidth, height, shapes);
}

std::string svg_text(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     html_text(text));
}

std::string svg_box(double x, double y, double width, double height) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="1.5"/>)", x,
                     y, width, height);
}

std::string svg_path(std::string_view style, const std::string& steps) {
  return fmt::format(R"(<path class="{}" d="{}"/>)", style, steps);
}

// Rules and labels at both ends and the middle of each axis; `label` takes 0, 0.5 and 1.
template <typename XLabel, typename YLabel>
std::string svg_axes(const XLabel& x_label, const YLabel& y_label) {
  std::string shapes;
  for (const auto& [share, anchor] : {std::pair(0.0, "start"), {0.5, "middle"}, {1.0, "end"}}) {
    const double y = kPlotBottom - share * kPlotHeight;
    shapes += svg_path("rule", fmt::format("M{} {}h{}", kPlotLeft, y, kPlotWidth)) +
              svg_text(kPlotLeft - 5, y + 4, "end", y_label(share)) +
              svg_text(kPlotLeft + share * kPlotWidth, kPlotBottom + 16, anchor, x_label(share));
  }
  return shapes;
}

// Times on a logarithmic axis, which is never so short that noise fills it.
struct LogScale {
  LogScale(double least_ms, double most_ms)
      : least(least_ms), range(std::log(std::max(most_ms / least_ms, 1.1))) {}
  double share(double time_ms) const { return std::log(time_ms / least) / range; }
  double factor(double at_share) const { return std::exp(at_share * range); }

  double least;
  double range;
};

}  // namespace

std::string html_text(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    const bool is_markup = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    safe += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return safe;
}

std::string bar_chart(std::string_view title, const std::vector<Bar>& bars, double full,
                      double mark) {
  constexpr double kLeft = 116;
  constexpr double kLength = 156;
  constexpr double kRow = 17;
  constexpr std::size_t kLongestLabel = 19;
  std::string shapes;
  double top = 2;
  for (const Bar& bar : bars) {
    const std::string label =
        bar.label.size() > kLongestLabel ? bar.label.substr(0, kLongestLabel - 1) + "…" : bar.label;
    const double length = std::clamp(bar.value / full, 0.0, 1.0) * kLength;
    shapes +=
        svg_text(kLeft - 6, top + 10, "end", label) + svg_box(kLeft, top, length, 12) +
        svg_text(kLeft + std::max(length, mark / full * kLength) + 5, top + 10, "start", bar.text);
    top += kRow;
  }
  if (mark > 0)
    shapes += svg_path("mark", fmt::format("M{:.1f} 0v{}", kLeft + mark / full * kLength, top));
  return svg_figure(title, top, shapes);
}

std::string cell_bar(double share) {
  return fmt::format(R"(<svg class="cell" viewBox="0 0 100 5" aria-hidden="true">{}</svg>)",
                     svg_box(0, 0, 100 * share, 5));
}

std::string progress_chart(std::vector<TimedAt> trials, bool in_seconds) {
  std::ranges::stable_sort(trials, {}, &TimedAt::at);
  const auto [fastest, slowest] = std::ranges::minmax(trials, {}, &TimedAt::time_ms);
  const LogScale scale(fastest.time_ms, slowest.time_ms);
  const double end = trials.back().at;
  // A set, so that a sweep of thousands draws each spot once.
  std::set<std::pair<long, long>> spots;
  std::string line;
  double best_ms = 0;
  for (const TimedAt& trial : trials) {
    const double x = kPlotLeft + trial.at / end * kPlotWidth;
    const double y = kPlotBottom - scale.share(trial.time_ms) * kPlotHeight;
    spots.emplace(2 * std::lround(x / 2), std::lround(y));
    if (!line.empty() && trial.time_ms >= best_ms) continue;
    line +=
        fmt::format("{}{:.1f}{}{:.1f}", line.empty() ? 'M' : 'H', x, line.empty() ? ' ' : 'V', y);
    best_ms = trial.time_ms;
  }
  std::string dots;
  for (const auto& [x, y] : spots) dots += fmt::format("M{} {}h0", x, y);
  const std::string axes = svg_axes(
      [&](double share) {
        return in_seconds ? fmt::format("{:.{}f} s", share * end, end < 20 ? 1 : 0)
                          : fmt::format("{:.0f}", share * end);
      },
      [&](double share) { return format_time(scale.least * scale.factor(share)); });
  return svg_figure(
      in_seconds ? "Best time against time spent" : "Best time against candidates tried",
      kPlotBottom + 22,
      axes + svg_path("dots", dots) +
          svg_path("best", line + fmt::format("H{}", kPlotLeft + kPlotWidth)));
}

std::string spread_chart(const std::vector<double>& times_ms) {
  constexpr std::size_t kBins = 26;
  constexpr double kBinWidth = kPlotWidth / kBins;
  const auto [least, most] = std::ranges::minmax(times_ms);
  const LogScale scale(least, most);
  std::vector<double> counts(kBins);
  for (const double time : times_ms) {
    ++counts[std::min(kBins - 1, static_cast<std::size_t>(scale.share(time) * kBins))];
  }
  const double top = 2 * std::ceil(std::ranges::max(counts) / 2);
  std::string shapes = svg_axes(
      [&](double share) {
        return share == 0
                   ? "fastest"
                   : fmt::format("{:.{}f}× as long", scale.factor(share), scale.range < 1 ? 2 : 1);
      },
      [&](double share) { return fmt::format("{:.0f}", share * top); });
  for (std::size_t i = 0; i < kBins; ++i) {
    if (counts[i] == 0) continue;
    const double height = std::max(counts[i] / top * kPlotHeight, 1.0);
    shapes += svg_box(kPlotLeft + static_cast<double>(i) * kBinWidth, kPlotBottom - height,
                      kBinWidth - 1, height);
  }
  return svg_figure(fmt::format("Spread of {} candidates", times_ms.size()), kPlotBottom + 22,
                    shapes);
}

}  // namespace hone
