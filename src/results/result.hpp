#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/device.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "family/precision.hpp"
#include "results/measurement.hpp"
#include "results/requirements.hpp"

namespace hone {

inline constexpr const char* kResultFormat = "hone-result";
inline constexpr int kResultVersion = 1;
inline constexpr std::size_t kMaxResultBytes = 64 * kMebibyte;

// Finalists timed in turns at one problem size.
struct Race {
  NamedValues sizes;
  std::vector<Measurement> measurements;

  bool operator==(const Race&) const = default;
};

// The row that the device had when it was tuned.
struct Baseline {
  Configuration values;
  std::string level;              // the lookup's, or "fallback" for the description's own values
  std::optional<double> speedup;  // the winner's, over the raced sizes; none if the row failed

  bool operator==(const Baseline&) const = default;
};

// One of several problems that were tuned together.
struct TunedProblem {
  NamedValues sizes;
  double calls = 1;      // its weight
  Configuration winner;  // problems that one row serves about as well share it
  double time_ms = 0;    // the winner's, by the device's timer
  // Whole calls by the host's clock, with the winner and in the installed library. 0 if not timed.
  double call_ms = 0;
  double library_ms = 0;

  bool operator==(const TunedProblem&) const = default;
};

// Whole calls on a grid of sizes around some problems, with each of their rows and in the library.
struct Surroundings {
  struct Point {
    NamedValues sizes;
    // For each row, at about these sizes: with aligned matrices, and with odd sizes.
    std::vector<double> call_ms;
    std::vector<double> odd_call_ms;
    double library_ms = 0;

    bool operator==(const Point&) const = default;
  };
  std::vector<Configuration> rows;
  std::vector<Point> points;

  bool operator==(const Surroundings&) const = default;
};

// One family in one precision on one device: the content of a result file.
struct Result {
  std::string family;
  Precision precision = Precision::kSingle;
  std::string kernel_set;
  bool complete = false;  // false if the run was stopped early
  std::string finished;   // UTC, as "2026-01-31T12:00:00Z"

  Device device;
  DeviceDetails details;
  // Of a family that is not built in, so that its table can be generated without its description.
  std::optional<Requirements> requirements;
  std::string source_hash;
  std::string build_options;
  NamedValues sizes;
  NamedValues borrowed;  // other families' parameters that were in force
  std::int64_t seed = 0;
  std::string search;
  // Whether the search covered its space or ended by itself, not at a limit. Older files lack it.
  std::optional<bool> search_finished;
  std::string timer;  // "host" where the device's own was unsound, else empty
  // Names the library that verified the winner or was timed beside it. Empty if there was none, or
  // the file is too old to say.
  std::string library;
  NamedValues library_setting;  // how it was used when its calls were timed
  double seconds = 0;           // from its first job to its last, over all runs

  std::vector<std::string> parameter_names;  // sorted
  // Always one of the measurements that are ok, but not always the fastest of them: it is chosen
  // in the races, among the safe ones.
  Configuration winner;
  std::vector<Configuration> ties;    // other finalists within noise of the best
  std::vector<Configuration> unsafe;  // they ran correctly, but a hazard kept them from winning
  std::optional<Baseline> baseline;
  std::vector<std::string> verified;  // library routines that ran correctly with the winner
  std::vector<std::string> notes;

  // Empty unless a list was tuned. Then `winner` is the best row over all of them, `sizes` are the
  // first one's, and each has a race.
  std::vector<TunedProblem> problems;
  std::vector<Surroundings> surroundings;
  std::vector<Race> races;
  std::vector<Race> checks;  // at sizes that nothing was tuned for, so their times mean nothing
  // Where no candidate was right at an awkward size: what must divide the sizes for a winner to be.
  std::set<NamedValues> divisors;
  std::vector<Measurement> measurements;  // at `sizes`, in the order that they finished

  // At `sizes`: from the race where there was one, as that has more samples.
  const Measurement& winner_measurement() const;
  bool operator==(const Result&) const = default;
};

// How one configuration fared when its output was checked at one problem.
struct Sample {
  NamedValues sizes;  // empty for a failure that the result records without its sizes
  Configuration values;
  Status status = Status::kOk;
};

// From the search, the races and the checks.
std::vector<Sample> samples_of(const Result& result);

std::string to_text(const Result& result);

// Whether the document claims to be a result of ours, of whatever version.
bool is_result(const JsonValue& json);
Result result_from(const JsonValue& json);
Result read_result(const std::filesystem::path& file);

// <kernel set>/<device>/<family>_<precision>.json
std::filesystem::path result_path(const Result& result);

// For when that path holds other problems: the same with a tag before .json, such as ".n256".
std::filesystem::path tagged_result_path(const Result& result);

// Whether both were tuned for the same sizes, so that the better may replace the other.
bool have_same_problems(const Result& a, const Result& b);

}  // namespace hone
