#pragma once

#include <filesystem>
#include <map>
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

// The kernel set whose sources are at hand.
struct SourcesAtHand {
  std::string kernel_set = kBuiltinSet;
  SourceReader read = read_family_sources;
};

// A result that has been read, whichever format it came in, with what tables need to know of it.
// Another tuner's file fills only the fields that it has. Its times are only in `times`.
struct Run : Result {
  // A section of another tuner's database, a file of another tuner, or a result of ours. A later
  // kind is taken to be newer.
  enum class Source { kDatabase, kImported, kHone };

  std::string origin;          // for messages
  std::filesystem::path path;  // below that of its archive, if it is in one
  std::string text;            // of its file
  Source source = Source::kHone;
  std::string order;  // settles ties between runs; it follows from the content, never the path

  const Family* description = nullptr;  // if there is one
  Thoroughness thoroughness;            // set by the reader, which knows the description
  std::string scalars;                  // alpha and beta, where they are not the usual ones
  bool is_part = false;     // it tunes one of the family's kernels, and leaves the other's values
  bool has_scores = false;  // percentages of error in place of times

  std::vector<std::int64_t> values;   // the configurations that worked, one after another
  std::vector<double> times;          // one for each; the first of the least is the winner
  std::vector<Configuration> failed;  // in any way, at any size, or are suspected to
  // By sizes, the configurations whose output was right, and those that were wrong or crashed.
  std::map<NamedValues, std::set<Configuration>> passed;
  std::map<NamedValues, std::set<Configuration>> wrong;

  bool is_ours() const { return source == Source::kHone; }
  bool is_threshold() const { return description != nullptr && description->is_threshold; }
  Configuration configuration(std::size_t index) const;
  NamedValues named(const Configuration& row) const { return name_values(parameter_names, row); }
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
Run run_from(Result result, std::string origin);

// At one problem of its list. That problem's winner comes first, and none has a lesser time.
Timings timings_at(const TunedProblem& problem, const Result& result);

}  // namespace hone
