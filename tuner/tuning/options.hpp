#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/values.hpp"
#include "tuner/measure/workload.hpp"
#include "tuner/search/search.hpp"

namespace hone {

// Those options of `hone tune` that say how to tune. docs/tuning.md explains them.
struct TuneOptions {
  NamedValues sizes;
  std::filesystem::path problems;
  bool skips_unsuited_sizes = false;  // sizes given to all families cannot suit each one
  std::filesystem::path out = "results";
  SearchMode search = SearchMode::kAuto;
  std::string search_name = "auto";  // as on the command line and in results
  // The candidates of SearchMode::kListed, among those that meet the rules.
  std::function<std::vector<Configuration>(const Family&, const Problem&, const std::vector<Rule>&)>
      list;
  std::optional<double> budget_s;
  std::optional<double> search_budget_s;  // ends the searches alone, and the races follow
  std::optional<std::size_t> evaluations;
  std::int64_t least_samples = 0;  // for each candidate of the search
  bool single_size = false;        // race a threshold's two methods at `sizes` alone
  double compile_timeout_s = 60;
  double run_timeout_s = 10;
  std::int64_t seed = 1;
  std::size_t starting_points = 24;  // of the database's rows, before the search's own proposals
  bool can_kill_workers = true;      // else giving up a job saves no time
  bool fresh = false;
  bool waives_hazards = false;  // those that can be waived
};

}  // namespace hone
