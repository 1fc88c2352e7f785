#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/os/file.hpp"
#include "results/result.hpp"

namespace hone {

inline constexpr int kJournalVersion = 1;
inline constexpr std::size_t kMaxJournalBytes = 256 * kMebibyte;

// What times depend on, by a name for the user: "driver" -> "580.1".
using Conditions = std::map<std::string, std::string>;

struct RaceRecord {
  std::vector<Configuration> entrants;
  Race race;
  std::string warning;
  bool confirms = false;  // as in its RaceRequest
};

struct Verification {
  Configuration values;
  std::string routine;
  std::string library;
  std::string failure;               // empty if it passed
  double timed_out_s = 0;            // the limit that it ran into, if it did
  std::vector<double> call_ms = {};  // if calls were timed: with the row, and the library's own
};

struct JournalContent {
  Conditions conditions;
  std::vector<Measurement> measurements;
  std::vector<RaceRecord> races;
  std::vector<Verification> verifications;
  std::set<std::string> ended_searches;
  // Work that began and never ended, with the machine's start time at each beginning.
  std::map<std::string, std::vector<std::int64_t>> unfinished;
  std::size_t whole_bytes = 0;  // before a torn last line
};

// Errors name `origin` and the line. A torn last line is no error.
JournalContent parse_journal(std::string_view text, const std::string& origin);

// The names under which work is begun.
std::string work_name(const Configuration& values);
std::string work_name(const NamedValues& race_sizes);
std::string work_name(const Configuration& values, const std::string& routine);
// What stands for the routine where whole calls are timed.
std::string timed_calls_name(const NamedValues& sizes);

// Beside the usual place of the question's result, unless that holds another list of problems.
std::filesystem::path journal_for(const Result& question, const Conditions& conditions,
                                  const std::filesystem::path& folder);

// Every outcome of one family and precision, appended as soon as it is known.
class Journal {
 public:
  // Continues the file if it was written under the same conditions, unless `fresh`. Otherwise its
  // records move to <file>.old, and those that were there are continued if they suit. Throws if
  // another run is using it.
  Journal(const std::filesystem::path& file, const Conditions& conditions, bool fresh);

  // Why earlier records were not reused, if that was not asked for.
  const std::string& what_changed() const { return what_changed_; }

  const std::vector<Measurement>& measurements() const { return content_.measurements; }
  const Measurement* find(const Configuration& values) const;
  // The latest in which at least these took part.
  const RaceRecord* find_race(const NamedValues& sizes, const std::vector<Configuration>& entrants,
                              bool confirms = false) const;
  const std::vector<RaceRecord>& races() const { return content_.races; }
  // Grows with every outcome.
  std::size_t outcome_count() const { return outcomes_; }
  const Verification* find_verification(const Configuration& values, const std::string& routine,
                                        const std::string& library) const;
  bool has_ended(const std::string& search) const {
    return content_.ended_searches.contains(search);
  }

  // How often an earlier run died during this work. A restart of the machine counts twice.
  int deaths_during(const std::string& work) const;

  // Passes over these measurements from now on, and returns their configurations.
  std::vector<Configuration> ignore(const std::function<bool(const Measurement&)>& unwanted);
  // The same for all that timed out under limits shorter than these.
  std::vector<Configuration> ignore_timeouts(double compile_limit_s, double run_limit_s);
  // Of all routines whose names start so.
  void ignore_failures_of(const std::string& routine);

  // On disk before it returns, since the work may take the machine down.
  void begin(const std::vector<std::string>& works);
  void drop(const std::string& work);
  // It replaces an earlier one of that configuration, but keeps its times at other problems.
  void add(const Measurement& measurement);
  void add(const RaceRecord& race);
  void add(const Verification& verification);
  void end_search(const std::string& search);

 private:
  void append(const Json& record);
  void take_in(Measurement measurement);

  os::FileLock lock_;
  os::File file_;
  JournalContent content_;
  std::map<Configuration, std::size_t> index_;
  std::string what_changed_;
  std::size_t outcomes_ = 0;
};

}  // namespace hone
