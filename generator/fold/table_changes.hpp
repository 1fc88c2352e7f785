#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tables/table.hpp"

namespace hone {

// Geometric means over a group's devices, each against its own best.
struct DefaultEffect {
  std::optional<double> slowdown_before;
  double slowdown_after = 1;
  std::size_t devices = 0;
};

struct RowChange {
  std::string family;
  Precision precision = Precision::kSingle;
  RowKey key;
  std::optional<NamedValues> before;    // nothing for an added row
  std::optional<NamedValues> after;     // nothing for a removed one
  std::optional<DefaultEffect> effect;  // of a default that timings chose
  NamedValues sizes = {};               // of a row by problem
};

// A default that new timings could not move, since some of its devices have none.
struct KeptDefault {
  std::string family;
  Precision precision = Precision::kSingle;
  RowKey key;
  std::size_t untimed = 0;
};

}  // namespace hone
