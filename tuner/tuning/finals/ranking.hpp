#pragma once

#include <optional>
#include <vector>

#include "results/measurement.hpp"

namespace hone {

struct Standing {
  Configuration values;
  double score_ms = 0;  // the geometric mean of its times
  double error = 0;     // the standard error, as a share of the score
};

// From one measurement for each size, all of them ok. Without weights, they count alike.
Standing standing_of(const Configuration& values, const std::vector<Measurement>& measurements,
                     std::vector<double> weights = {});

struct Ranking {
  Standing winner;
  std::vector<Configuration> ties;
};

// Differences below `least_margin` are ties, however exact the times. The incumbent wins a tie;
// otherwise the smallest values do, so that two runs name the same winner.
Ranking choose_winner(const std::vector<Standing>& standings,
                      const std::optional<Configuration>& incumbent, double least_margin = 0.0025);

struct ProblemStandings {
  std::vector<Standing> standings;
  std::optional<Configuration> incumbent;
};

// A row for each problem, and as few different ones as serve them all within 2% of their best.
// A problem without standings gets an empty row.
std::vector<Configuration> share_rows(const std::vector<ProblemStandings>& problems);

}  // namespace hone
