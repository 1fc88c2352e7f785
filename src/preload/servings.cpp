#include "preload/servings.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "family/problems.hpp"
#include "runtime/driver.hpp"
#include "tables/run_files.hpp"

namespace hone::preload {
namespace {

constexpr std::array kDimensions = {&Shape::m, &Shape::n, &Shape::k, &Shape::batch};

// Empty if it can be applied.
std::string why_unusable(const Run& run, const Circumstances& now, const Winners& winners) {
  const bool is_winner = run.kernel_set == kClblastSet;
  const std::string tune =
      is_winner ? "repeat its hone tune --clblast command" : "repeat its hone tune command";
  if (!run.complete) return "its run was stopped early; " + tune;
  if (run.is_stale()) return "it was measured with the kernels of another version of Hone; " + tune;
  if (run.details.driver_version != now.driver) {
    return fmt::format("it was measured with the driver {}, and this is {}; {}",
                       run.details.driver_version, now.driver, tune);
  }
  if (!is_winner && now.serves_all) return "";
  if (is_winner && run.verified.empty() &&
      !run.description->kernel_sets.at(kClblastSet).calls_library) {
    return "its winner was not verified in CLBlast; " + tune + " without --no-verify";
  }
  if (!is_winner &&
      std::ranges::count(run.problems, 0, &TunedProblem::library_ms) == std::ssize(run.problems)) {
    return "it has no times of CLBlast's calls; tune with --problems where CLBlast is installed";
  }
  if (run.library != now.library) {
    return "it was not measured with this build of CLBlast; " + tune +
           ", with --library if that is not the system's";
  }
  if (is_winner ||
      winners_in(run.library_setting) == winners_in(setting_of(winners, run.precision)))
    return "";
  return "CLBlast had other winners when its calls were timed; " + tune;
}

std::size_t place_of(const NamedValues& row, std::vector<NamedValues>& rows) {
  if (std::ranges::count(rows, row) == 0) rows.push_back(row);
  return static_cast<std::size_t>(std::ranges::find(rows, row) - rows.begin());
}

void take_products(const Answer& answer, Servings& servings) {
  for (const auto& [sizes, best] : answer.problems()) {
    const Run& run = *best.run;
    const auto problem = std::ranges::find(run.problems, sizes, &TunedProblem::sizes);
    if (problem == run.problems.end() || problem->library_ms == 0) continue;
    const Verdict served{Outcome::kServed, place_of(run.named(problem->winner), servings.rows),
                         problem->library_ms / problem->call_ms};
    for (const bool row_major : layouts_in(run.library_setting)) {
      // Problems that differ only in their leading dimensions have one shape, and all must gain.
      Verdict& verdict =
          servings.products.emplace(shape_of(run.precision, sizes, row_major), served)
              .first->second;
      if (!is_worth_serving(*problem) || problem->winner != best.timings[0].first)
        verdict.outcome = Outcome::kNotFaster;
    }
  }
}

void take_grid(const Surroundings& around, bool is_aligned, const Run& run, const Answer& answer,
               Servings& servings) {
  TimedGrid& grid = servings.grids.emplace_back(TimedGrid{is_aligned});
  for (std::size_t i = 0; i < around.rows.size(); ++i) {
    const NamedValues row = run.named(around.rows[i]);
    if (answer.wrong.contains(row)) continue;
    grid.rows.push_back(place_of(row, servings.rows));
    for (const bool row_major : layouts_in(run.library_setting)) {
      for (const auto& [sizes, call_ms, odd_call_ms, library_ms] : around.points) {
        grid.add(shape_of(run.precision, sizes, row_major),
                 library_ms / (is_aligned ? call_ms : odd_call_ms)[i]);
      }
    }
  }
}

// Only a result's own winner was verified, so no other row of it may stand in.
void take_winner(const Answer& answer, Servings& servings) {
  const Run& run = answer.run();
  if (answer.overall() == run.named(run.winner) && !answer.wrong.contains(run.named(run.winner))) {
    servings.winners[{run.family, run.precision}] = answer.overall();
  } else {
    servings.troubles.push_back(run.origin +
                                ": its winner is not safe for every routine and size; "
                                "repeat its hone tune command without --gemm-only");
  }
}

}  // namespace

Shape shape_of(Precision precision, const NamedValues& sizes, bool row_major) {
  const auto size = [&](const char* name, std::int64_t otherwise) {
    const auto found = sizes.find(name);
    return found == sizes.end() ? otherwise : found->second;
  };
  const auto transpose = [&](const char* name) {
    return std::min<std::int64_t>(size(name, 0), is_complex(precision) ? 2 : 1);
  };
  return {precision,
          size("m", 0),
          size("n", 0),
          size("k", 0),
          size("batch", 1),
          transpose("transpose_a"),
          transpose("transpose_b"),
          row_major};
}

bool is_worth_serving(const TunedProblem& problem) {
  constexpr double kLeastGain = 1.1;
  return problem.call_ms > 0 && problem.library_ms >= kLeastGain * problem.call_ms;
}

NamedValues setting_of(const Winners& winners, Precision precision) {
  NamedValues setting;
  for (const std::string family :
       {"copy", "pad", "transpose", "padtranspose", "xgemm", "xgemm_direct", "gemm_routine"}) {
    const auto winner = winners.find({family, precision});
    if (winner == winners.end()) continue;
    for (const auto& [name, value] : winner->second) {
      setting[fmt::format("{}.{}", family, name)] = value;
    }
  }
  return setting;
}

std::map<std::string, NamedValues> winners_in(const NamedValues& setting) {
  std::map<std::string, NamedValues> winners;
  for (const auto& [name, value] : setting) {
    if (const auto parts = split(name, '.'); parts.size() == 2) winners[parts[0]][parts[1]] = value;
  }
  return winners;
}

std::vector<bool> layouts_in(const NamedValues& setting) {
  if (setting.contains(kLayoutColumn)) return {setting.at(kLayoutColumn) != 0};
  return {false, true};
}

void TimedGrid::add(const Shape& shape, double gain) {
  gains[shape].push_back(gain);
  for (std::size_t d = 0; d < kDimensions.size(); ++d) axes[d].insert(shape.*kDimensions[d]);
}

Verdict TimedGrid::judge(const Shape& shape) const {
  std::vector<Shape> corners = {shape};
  for (std::size_t d = 0; d < kDimensions.size(); ++d) {
    const auto above = axes[d].lower_bound(shape.*kDimensions[d]);
    if (above == axes[d].end()) return {};
    if (*above == shape.*kDimensions[d]) continue;
    // A wider gap is where the time for timing ran out.
    if (above == axes[d].begin() || (*above + 3) / 4 > *std::prev(above)) return {};
    for (std::size_t i = corners.size(); i-- > 0;) {
      corners[i].*kDimensions[d] = *above;
      corners.emplace_back(corners[i]).*kDimensions[d] = *std::prev(above);
    }
  }
  std::vector<double> least(rows.size(), HUGE_VAL);
  for (const Shape& corner : corners) {
    const auto timed = gains.find(corner);
    if (timed == gains.end()) return {};
    for (std::size_t i = 0; i < least.size(); ++i) least[i] = std::min(least[i], timed->second[i]);
  }
  const auto best = std::ranges::max_element(least);
  if (*best < kLeastGainAtCorners) return {Outcome::kNotFaster};
  return {Outcome::kServed, rows[static_cast<std::size_t>(best - least.begin())], *best};
}

Verdict Servings::judge(const Shape& shape, bool is_aligned) const {
  if (const auto own = products.find(shape); own != products.end()) return own->second;
  for (const TimedGrid& grid : grids) {
    const Verdict verdict = grid.is_aligned == is_aligned ? grid.judge(shape) : Verdict();
    if (verdict.outcome != Outcome::kNotTimed) return verdict;
  }
  return {};
}

Servings read_servings(const std::filesystem::path& folder, const Circumstances& now) {
  Inputs inputs = RunReader().read({folder});
  std::erase_if(inputs.runs, [&](const Run& run) {
    return run.device != now.device || run.description == nullptr ||
           (run.kernel_set != kClblastSet && run.family != kProductFamily);
  });
  std::ranges::stable_sort(inputs.runs, [](const Run& a, const Run& b) { return is_better(a, b); });
  Servings servings;
  servings.troubles = inputs.faults;
  const auto takes = [&](const Run& run) {
    return why_unusable(run, now, servings.winners).empty();
  };
  // Which times of the library count depends on its winners, so those come first.
  Remarks ignored;
  for (const Answer& answer : answers_of(inputs.runs, {.takes = takes}, ignored)) {
    if (answer.run().kernel_set != kClblastSet) continue;
    servings.has_results = true;
    take_winner(answer, servings);
  }
  for (const Answer& answer : answers_of(inputs.runs, {.takes = takes}, ignored)) {
    if (answer.run().kernel_set == kClblastSet) continue;
    servings.has_results = true;
    take_products(answer, servings);
    for (const Run& run : inputs.runs) {
      if (!is_same_row(run, answer.run()) || !takes(run) || !run.divisors.empty()) continue;
      for (const Surroundings& around : run.surroundings) {
        for (const bool is_aligned : {true, false})
          take_grid(around, is_aligned, run, answer, servings);
      }
    }
  }
  for (const Run& run : inputs.runs) {
    const auto stands_in = [&](const Run& other) {
      return can_replace(other, run) && takes(other);
    };
    if (std::ranges::none_of(inputs.runs, stands_in))
      servings.troubles.push_back(run.origin + ": " + why_unusable(run, now, servings.winners));
  }
  return servings;
}

Servings read_servings(const std::filesystem::path& folder, cl_device_id device,
                       const std::filesystem::path& library, bool serves_all) {
  return read_servings(
      folder, {runtime::identity_of(device), runtime::query_text(device, CL_DRIVER_VERSION),
               library.empty() ? "unknown" : library_fingerprint(library), serves_all});
}

}  // namespace hone::preload
