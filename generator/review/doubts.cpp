#include "generator/review/doubts.hpp"

#include <algorithm>
#include <tuple>

#include "generator/review/markdown.hpp"
#include "results/problem_rows.hpp"

namespace hone {
namespace {

int likeness(const Device& a, const Device& b) {
  if (a.type != b.type) return 0;
  if (a.vendor != b.vendor) return 1;
  return a.architecture == b.architecture && !a.architecture.empty() ? 3 : 2;
}

bool is_noisy(const Result& result) {
  constexpr double kNoisySpread = 0.1;
  const auto tells_of_noise = [](const std::string& note) {
    return note.starts_with("times vary") || note.starts_with("times drifted");
  };
  return result.winner_measurement().spread > kNoisySpread ||
         std::ranges::any_of(result.notes, tells_of_noise);
}

void add_doubts_of_row(const Run& run, const Family& family, std::vector<std::string>& doubts) {
  const NamedValues row = run.named(run.winner);
  // For another tuner's stages, generating tells what became of the row.
  const Hazard* hazard =
      family.find_hazard(run.kernel_set, family.configuration_from(row), run.precision);
  if (hazard != nullptr && run.is_ours())
    doubts.push_back("unsafe winner, which is a row only with --gemm-only: " + hazard->why);
  for (const Parameter& parameter : family.parameters) {
    const auto value = row.find(parameter.name);
    if (value == row.end() || std::ranges::count(parameter.values, value->second) > 0) continue;
    doubts.push_back(fmt::format("{} is outside the family's value list", to_text({*value})));
  }
  if (!run.has_usual_sizes() && run.problems.empty())
    doubts.push_back("tuned at the unusual size " + problem_name(run.sizes, &family));
  // The built-in kernels have no library whose other routines a row could break.
  if (run.is_ours() && run.verified.empty() && run.kernel_set != kBuiltinSet &&
      !family.is_threshold) {
    doubts.emplace_back("unverified: the winner was not verified in the library");
  }
}

void add_doubts_of_speed(const Run& run, const std::vector<Run>& all,
                         std::vector<std::string>& doubts) {
  // Chips of one architecture differ by up to this, and a vendor's by far more.
  constexpr double kOddFactor = 8;
  const auto& baseline = run.baseline;
  if (baseline && baseline->speedup.value_or(1) < 0.95) {
    doubts.emplace_back("the winner is slower than the row that the device had");
  }
  const Run* similar = most_similar(run, all);
  if (similar == nullptr || likeness(run.device, similar->device) < 3) return;
  const double ratio = time_over(run, *similar).value();
  if (ratio < kOddFactor && ratio > 1 / kOddFactor) return;
  doubts.push_back(fmt::format("over {} times as {} as {}, of the same architecture", kOddFactor,
                               ratio < 1 ? "fast" : "slow", similar->device.name));
}

std::vector<std::string> doubts_about_one(const Run& run, const std::vector<Run>& all,
                                          const SourcesAtHand& sources) {
  std::vector<std::string> doubts;
  if (run.thoroughness.is_slight()) doubts.push_back("slight run: " + run.thoroughness.why);
  if (!run.complete) doubts.emplace_back("partial run: it was stopped early");
  if (!run.scalars.empty()) doubts.push_back("tuned with the unusual scalars" + run.scalars);
  if (run.description != nullptr) add_doubts_of_row(run, *run.description, doubts);
  if (!run.is_ours()) {
    doubts.emplace_back("unverified: measured by another tuner, and not checked by Hone");
    return doubts;
  }
  if (run.is_stale(sources)) {
    doubts.emplace_back("stale: measured with other kernel sources than the present ones");
  }
  if (is_noisy(run)) {
    doubts.emplace_back("noise: times varied or drifted, so the device may have been busy");
  }
  if (!run.timer.empty()) doubts.emplace_back("timed by the host's clock");
  add_doubts_of_speed(run, all, doubts);
  return doubts;
}

}  // namespace

std::optional<double> time_over(const Run& run, const Run& other) {
  const auto problem = [](const Run& one) {
    return std::tie(one.family, one.precision, one.kernel_set, one.sizes);
  };
  // A threshold's time is a mean over as many sizes as that run raced.
  if (run.is_threshold() || !run.is_ours() || !other.is_ours() || problem(run) != problem(other)) {
    return std::nullopt;
  }
  return run.winner_measurement().time_ms / other.winner_measurement().time_ms;
}

const Run* most_similar(const Run& run, const std::vector<Run>& all) {
  const Run* similar = nullptr;
  int best = 0;
  for (const Run& other : all) {
    if (other.device == run.device || !time_over(run, other)) continue;
    const int score = likeness(run.device, other.device);
    if (score <= best) continue;
    best = score;
    similar = &other;
  }
  return similar;
}

std::vector<std::string> doubts_about(const RunList& runs, const std::vector<Run>& all,
                                      const SourcesAtHand& sources) {
  const bool has_one_device =
      std::ranges::all_of(runs, [&](const Run* run) { return run->device == runs[0]->device; });
  Statements statements;
  for (const Run* run : runs) {
    for (const std::string& doubt : doubts_about_one(*run, all, sources)) {
      statements.add(has_one_device ? doubt : run->device.name + ": " + doubt, *run);
    }
  }
  return statements.lines();
}

}  // namespace hone
