#include "preload/servings.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "runtime/driver.hpp"
#include "tables/run_files.hpp"

namespace hone::preload {
namespace {

// What a result must have been measured with.
struct Conditions {
  std::string driver;
  std::string library;
  bool serves_all = false;
};

// Empty if it can be applied.
std::string why_unusable(const Run& run, const Conditions& now) {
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
  if (run.library == now.library) return "";
  return "it was not measured with this build of CLBlast; " + tune +
         ", with --library if that is not the system's";
}

void take_products(const Answer& answer, Servings& servings) {
  // Problems that differ only in their leading dimensions have one shape, and all must gain.
  std::set<Shape> without_gain;
  for (const auto& [sizes, best] : answer.problems()) {
    const Result& result = *best.run;
    const auto problem = std::ranges::find(result.problems, sizes, &TunedProblem::sizes);
    if (problem == result.problems.end() || problem->library_ms == 0) continue;
    const Shape shape = shape_of(result.precision, sizes);
    servings.timed.insert(shape);
    servings.products.emplace(shape, name_values(result.parameter_names, problem->winner));
    if (!is_worth_serving(*problem) || problem->winner != best.timings[0].first)
      without_gain.insert(shape);
  }
  for (const Shape& shape : without_gain) servings.products.erase(shape);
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

Shape shape_of(Precision precision, const NamedValues& sizes) {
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
          transpose("transpose_b")};
}

bool is_worth_serving(const TunedProblem& problem) {
  constexpr double kLeastGain = 1.1;
  return problem.call_ms > 0 && problem.library_ms >= kLeastGain * problem.call_ms;
}

Servings read_servings(const std::filesystem::path& folder, cl_device_id device,
                       const std::filesystem::path& library, bool serves_all) {
  Inputs inputs = RunReader().read({folder});
  const Device identity = runtime::identity_of(device);
  std::erase_if(inputs.runs, [&](const Run& run) {
    return run.device != identity || run.description == nullptr ||
           (run.kernel_set != kClblastSet && run.family != kProductFamily);
  });
  Servings servings;
  servings.troubles = inputs.faults;
  if (inputs.runs.empty()) return servings;
  const Conditions now{runtime::query_text(device, CL_DRIVER_VERSION),
                       library.empty() ? "unknown" : library_fingerprint(library), serves_all};
  const auto takes = [&](const Run& run) { return why_unusable(run, now).empty(); };
  for (const Run& run : inputs.runs) {
    const auto stands_in = [&](const Run& other) {
      return can_replace(other, run) && takes(other);
    };
    if (std::ranges::none_of(inputs.runs, stands_in))
      servings.troubles.push_back(run.origin + ": " + why_unusable(run, now));
  }
  Remarks ignored;
  for (const Answer& answer : answers_of(inputs.runs, {.takes = takes}, ignored)) {
    servings.has_results = true;
    (answer.run().kernel_set == kClblastSet ? take_winner : take_products)(answer, servings);
  }
  return servings;
}

}  // namespace hone::preload
