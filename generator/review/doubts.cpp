#include "generator/review/doubts.hpp"

#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "generator/fold/summary.hpp"
#include "generator/review/markdown.hpp"
#include "results/problem_rows.hpp"

namespace hone {
namespace {

int likeness(const DeviceIdentity& a, const DeviceIdentity& b) {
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

void add_doubts_of_row(const ResultFile& file, const Family& family,
                       std::vector<std::string>& doubts) {
  const Run& run = file.run;
  const auto best =
      static_cast<std::size_t>(std::ranges::min_element(run.times) - run.times.begin());
  const NamedValues row = name_values(run.parameter_names, run.configuration(best));
  if (const Hazard* hazard =
          family.find_hazard(run.kernel_set, family.configuration_from(row), run.precision)) {
    doubts.push_back("unsafe winner: " + hazard->why);
  }
  for (const Parameter& parameter : family.parameters) {
    const auto value = row.find(parameter.name);
    if (value == row.end() || std::ranges::count(parameter.values, value->second) > 0) continue;
    doubts.push_back(fmt::format("{} is outside the family's value list", to_text({*value})));
  }
  const bool has_odd_size = std::ranges::any_of(run.sizes, [&](const auto& size) {
    return family.sizes.contains(size.first) && family.sizes.at(size.first) != size.second;
  });
  if (has_odd_size && run.problems.empty()) {
    doubts.push_back("tuned at the unusual size " + to_text(run.sizes));
  }
  // The built-in kernels have no library whose other routines a row could break.
  if (file.result && file.result->verified.empty() && run.kernel_set != kBuiltinSet &&
      !family.is_threshold) {
    doubts.emplace_back("unverified: the winner was not verified in the library");
  }
}

void add_doubts_of_speed(const ResultFile& file, const std::vector<ResultFile>& all,
                         std::vector<std::string>& doubts) {
  // Chips of one architecture differ by up to this, and a vendor's by far more.
  constexpr double kOddFactor = 8;
  const auto& baseline = file.result->baseline;
  if (baseline && baseline->speedup.value_or(1) < 0.95) {
    doubts.emplace_back("the winner is slower than the row that the device had");
  }
  const ResultFile* similar = most_similar(file, all);
  if (similar == nullptr || likeness(file.run.device, similar->run.device) < 3) return;
  const double ratio = time_over(file, *similar).value();
  if (ratio < kOddFactor && ratio > 1 / kOddFactor) return;
  doubts.push_back(fmt::format("over {} times as {} as {}, of the same architecture", kOddFactor,
                               ratio < 1 ? "fast" : "slow", similar->run.device.name));
}

std::vector<std::string> doubts_about_one(const ResultFile& file,
                                          const std::vector<ResultFile>& all,
                                          const SourceReaders& sources) {
  const Run& run = file.run;
  std::vector<std::string> doubts;
  if (run.thoroughness.is_slight()) doubts.push_back("slight run: " + run.thoroughness.why);
  if (!run.complete) doubts.emplace_back("partial run: it was stopped early");
  if (!run.scalars.empty()) doubts.push_back("tuned with the unusual scalars" + run.scalars);
  if (file.description != nullptr) add_doubts_of_row(file, *file.description, doubts);
  if (!file.result) {
    doubts.emplace_back("unverified: measured by another tuner, and not checked by Hone");
    return doubts;
  }
  if (is_stale(file, sources)) {
    doubts.emplace_back("stale: measured with other kernel sources than the present ones");
  }
  if (is_noisy(*file.result)) {
    doubts.emplace_back("noise: times varied or drifted, so the device may have been busy");
  }
  if (!file.result->timer.empty()) doubts.emplace_back("timed by the host's clock");
  add_doubts_of_speed(file, all, doubts);
  return doubts;
}

}  // namespace

SourceReaders builtin_sources() {
  return {{kBuiltinSet, read_family_sources}};
}

bool is_stale(const ResultFile& file, const SourceReaders& sources) {
  const auto reader = sources.find(file.run.kernel_set);
  return file.result && file.description != nullptr && reader != sources.end() &&
         file.result->source_hash !=
             read_kernel_source(*file.description, file.run.kernel_set, reader->second).hash;
}

std::optional<double> time_over(const ResultFile& file, const ResultFile& other) {
  const auto problem = [](const Run& run) {
    return std::tie(run.family, run.precision, run.kernel_set, run.sizes);
  };
  // A threshold's time is a mean over as many sizes as that run raced.
  const bool is_threshold = file.description != nullptr && file.description->is_threshold;
  if (is_threshold || !file.result || !other.result || problem(file.run) != problem(other.run)) {
    return std::nullopt;
  }
  return file.result->winner_measurement().time_ms / other.result->winner_measurement().time_ms;
}

const ResultFile* most_similar(const ResultFile& file, const std::vector<ResultFile>& all) {
  const ResultFile* similar = nullptr;
  int best = 0;
  for (const ResultFile& other : all) {
    if (other.run.device == file.run.device || !time_over(file, other)) continue;
    const int score = likeness(file.run.device, other.run.device);
    if (score <= best) continue;
    best = score;
    similar = &other;
  }
  return similar;
}

std::vector<std::string> doubts_about(const FileList& files, const std::vector<ResultFile>& all,
                                      const SourceReaders& sources) {
  const bool has_one_device = std::ranges::all_of(
      files, [&](const ResultFile* file) { return file->run.device == files[0]->run.device; });
  Statements statements;
  for (const ResultFile* file : files) {
    for (const std::string& doubt : doubts_about_one(*file, all, sources)) {
      statements.add(has_one_device ? doubt : file->run.device.name + ": " + doubt, file->run);
    }
  }
  return statements.lines();
}

std::string problem_rows_text(const FileList& files, std::size_t most_problems) {
  std::size_t problems = 0;
  std::string tables;
  std::vector<std::string> counts;
  for (const ResultFile* file : files) {
    if (file->run.problems.empty()) continue;
    problems += file->run.problems.size();
    const ProblemRows rows = problem_rows(*file->result);
    std::vector<std::string> legend;
    legend.reserve(rows.rows.size());
    for (const NamedValues& row : rows.rows) {
      legend.push_back(fmt::format("row {}: {}", legend.size() + 1, to_text(row)));
    }
    counts.push_back(fmt::format("{}: {} for {}", table_name(file->run),
                                 counted(rows.rows.size(), "row"),
                                 counted(file->run.problems.size(), "problem")));
    tables += folded(counts.back(), markdown_table(rows.cells) + markdown_list(legend));
  }
  if (problems == 0) return "";
  return "### Rows by problem\n\n" +
         (problems > most_problems ? markdown(join(counts, "; ")) + "\n\n" : tables);
}

}  // namespace hone
