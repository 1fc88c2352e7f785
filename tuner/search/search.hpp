#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "space/space.hpp"

namespace hone {

struct Observation {
  std::optional<double> time_ms;  // none if the configuration failed
  double cost_s = 1;              // what trying it took, nearly all of it compiling
  double error = 0;               // the time's standard error, as a share of it
};

// Chooses what to try next. It knows nothing of devices or families, and never repeats itself.
class Search {
 public:
  virtual ~Search() = default;

  // May be called again before earlier proposals are observed, once for each idle worker. Nothing
  // means that every member has been proposed or observed.
  virtual std::optional<Configuration> propose() = 0;

  // Also takes what was never proposed: a journal's records, or a row outside the value lists.
  virtual void observe(const Configuration& configuration, const Observation& observation) = 0;

  // Keeps a configuration that the caller is trying of its own accord from being proposed.
  virtual void reserve(const Configuration& configuration) = 0;
};

enum class SearchMode {
  kAuto,
  kExhaustive,
  kRandom,
  kListed,  // a list that the caller supplies
};

// Whether it goes through its candidates in order, so that neighbours are alike.
constexpr bool is_sweep(SearchMode mode) {
  return mode == SearchMode::kExhaustive || mode == SearchMode::kListed;
}

// For any mode but kListed.
std::unique_ptr<Search> make_search(SearchMode mode, Space space, std::uint64_t seed);

std::unique_ptr<Search> make_exhaustive_search(Space space);
std::unique_ptr<Search> make_random_search(Space space, std::uint64_t seed);
// Proposes these, in order.
std::unique_ptr<Search> make_list_search(std::vector<Configuration> configurations);
// Guided by a model of the times so far.
std::unique_ptr<Search> make_model_search(Space space, std::uint64_t seed);

}  // namespace hone
