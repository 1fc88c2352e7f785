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
  std::string kernel_set;
  RowKey key;
  std::optional<NamedValues> before = {};    // nothing for an added row
  std::optional<NamedValues> after = {};     // nothing for a removed one
  std::optional<DefaultEffect> effect = {};  // of a default that timings chose
  NamedValues sizes = {};                    // of a row by problem
  std::optional<NamedValues> above = {};     // of an added default: the one that its devices had
};

// Appends how the overall rows and the rows by problem of one table differ from before.
void add_row_changes(const Table& before, const Table& after, std::vector<RowChange>& rows,
                     std::vector<RowChange>& problem_rows);

// A default that new timings could not move, since some of its devices have none.
struct KeptDefault {
  RowKey key;
  std::size_t untimed = 0;
};

}  // namespace hone
