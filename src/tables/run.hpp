#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/remarks.hpp"
#include "family/kernel_source.hpp"
#include "results/result.hpp"
#include "results/thoroughness.hpp"

namespace hone {

// Far more than any kernel has; it bounds the work that one file can ask for.
inline constexpr std::size_t kMaxTableParameters = 1000;

// Distinct configurations with their times, in the order of their file.
using Timings = std::vector<std::pair<Configuration, double>>;

// What was measured at one problem.
struct ProblemTimes {
  NamedValues sizes;
  Timings timings;  // the first of the least is its winner
  std::vector<Configuration> failed;
};

// The kernel set whose sources are at hand.
struct SourcesAtHand {
  std::string kernel_set = kBuiltinSet;
  SourceReader read = read_family_sources;
};

// A result as every command sees it, whichever format it came in.
struct Run {
  // A section of another tuner's database, a file of another tuner, or a result of ours. A later
  // kind is taken to be newer.
  enum class Source { kDatabase, kImported, kHone };

  std::string origin;  // for messages
  Source source = Source::kHone;
  std::string order;  // settles ties between runs; it follows from the content, never the path

  // Its file, unless the reader was told to keep none.
  std::filesystem::path path;  // below that of its archive, if it is in one
  std::string text;
  std::optional<Result> result;  // if it is in our format

  std::string family;
  Precision precision = Precision::kSingle;
  std::string kernel_set;
  DeviceIdentity device;
  const Family* description = nullptr;       // if there is one
  std::optional<Requirements> requirements;  // of a family that is not built in

  bool complete = true;
  Thoroughness thoroughness;  // set by the reader, which knows the description
  std::string finished;       // empty if the format has no date
  std::string source_hash;    // likewise
  std::string driver;
  std::string setting;  // the device's clock and compute units, as text
  NamedValues sizes;
  std::string scalars;  // alpha and beta, where they are not the usual ones

  bool is_part = false;     // it tunes one of the family's kernels, and leaves the other's values
  bool has_scores = false;  // percentages of error in place of times

  std::vector<std::string> parameter_names;  // sorted
  std::vector<std::int64_t> values;          // the configurations that worked, one after another
  std::vector<double> times;                 // one for each; the first of the least is the winner
  std::vector<Configuration> failed;         // in any way, at any size
  std::vector<ProblemTimes> problems;        // empty unless a list was tuned
  // By sizes, the configurations whose output was right, and those that were wrong or crashed.
  std::map<NamedValues, std::set<Configuration>> passed;
  std::map<NamedValues, std::set<Configuration>> wrong;

  Configuration configuration(std::size_t index) const;
  NamedValues winner() const;
  // Whether it has the description's own sizes, as far as that is known.
  bool has_usual_sizes() const;
  // Whether it is known to have been measured with other sources than these.
  bool is_stale(const SourcesAtHand& sources = {}) const;
  // The name of its file, safe on every system and ending in .json.
  std::string file_name() const;
  // "xgemm 32"
  std::string table_name() const;
};

using RunList = std::vector<const Run*>;

// Times are scaled by how the finalists raced, so that the result's own winner is the fastest.
Run run_from(const Result& result, std::string origin);

}  // namespace hone
