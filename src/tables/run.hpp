#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/remarks.hpp"
#include "results/result.hpp"
#include "results/thoroughness.hpp"

namespace hone {

// Far more than any kernel has; it bounds the work that one file can ask for.
inline constexpr std::size_t kMaxTableParameters = 1000;

// Distinct configurations with their times, in the order of their file.
using Timings = std::vector<std::pair<Configuration, double>>;

// One of several problems that were tuned together.
struct ProblemTimes {
  NamedValues sizes;
  Timings timings;  // its winner comes first, and none has a lesser time
  std::vector<Configuration> failed;
};

// What a table needs to know of a result, whichever format it came in.
struct Run {
  // A section of another tuner's database, a file of another tuner, or a result of ours. A later
  // kind is taken to be newer.
  enum class Source { kDatabase, kImported, kHone };

  std::string origin;
  Source source = Source::kHone;
  std::string order;  // settles ties between runs; it follows from the content, never the path

  std::string family;
  Precision precision = Precision::kSingle;
  std::string kernel_set;
  DeviceIdentity device;

  bool complete = true;
  Thoroughness thoroughness;  // set by the loader, which knows the description
  std::string finished;       // empty if the format has no date
  std::string driver;
  std::string setting;  // the device's clock and compute units, as text
  NamedValues sizes;
  std::string scalars;  // alpha and beta, where they are not the usual ones

  bool is_part = false;     // it tunes one of the family's kernels, and leaves the other's values
  bool has_scores = false;  // percentages of error in place of times

  std::vector<std::string> parameter_names;  // sorted
  std::vector<std::int64_t> values;          // the configurations that worked, one after another
  std::vector<double> times;                 // one for each; the first of the least is the winner
  std::vector<Configuration> failed;
  std::vector<ProblemTimes> problems;        // empty unless a list was tuned
  std::optional<Requirements> requirements;  // of a family that is not built in

  Configuration configuration(std::size_t index) const;
};

struct Inputs {
  std::vector<Run> runs;
  Remarks remarks;
};

// Times are scaled by how the finalists raced, so that the result's own winner is the fastest.
Run run_from(const Result& result, std::string origin);

}  // namespace hone
