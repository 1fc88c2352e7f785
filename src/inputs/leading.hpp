#pragma once

#include <vector>

#include "inputs/result_files.hpp"

// Which of a device's results for one table count.
namespace hone {

// The row that `generate` gives a device.
struct LeadingRow {
  NamedValues values;                    // fewer than the family has, if the results lack some
  std::vector<const ResultFile*> files;  // that make it: one, or the stages of a tuner

  const Run& run() const { return files.front()->run; }
};

// Sorted by kernel set, device, family and precision. A note names each result that is passed over.
std::vector<LeadingRow> leading_rows(const std::vector<ResultFile>& files, Remarks& remarks);

// Whether both are for one device's row of one table.
bool is_same_row(const Run& a, const Run& b);

// Whether `a` could take the place of `b`: it is for that row and the same problems, or for a list
// that includes those of `b`. Both are in Hone's format.
bool can_replace(const ResultFile& a, const ResultFile& b);

// Complete where the other is partial, else more thorough, else newer.
bool is_better_run(const Run& a, const Run& b);

// Drops those of Hone's results that a better one can replace. Sorts all as the rows are.
void keep_best_answers(std::vector<ResultFile>& files, Remarks& remarks);

}  // namespace hone
