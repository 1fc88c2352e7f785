#pragma once

#include <string>
#include <vector>

#include "tables/run_files.hpp"

// What the page says about a result, whichever format it came in.
namespace hone {

struct Entry {
  std::string label;  // the family, and the parameters where it is one part of it
  Result result;
  bool has_scores = false;  // in place of times
  std::string why_slight;
  const Family* description = nullptr;

  bool is_threshold() const { return description != nullptr && description->is_threshold; }
};

// The stages of one run of CLBlast's tuner make one entry. Sorted by precision and label.
std::vector<Entry> entries_of(const std::vector<Run>& runs);

// Of the candidates that worked.
std::vector<double> working_times(const Result& result);

// "950 GFLOPS" or "310 GB/s", or empty where the family's work is not known.
std::string rate_text(const Entry& entry);

// For each parameter that varied, the share of the variance of log time that its value explains
// alone, less what chance would (omega squared). Largest first; none for too few candidates.
std::vector<std::pair<std::string, double>> parameter_effects(const Result& result);

}  // namespace hone
