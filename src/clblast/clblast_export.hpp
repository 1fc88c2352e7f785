#pragma once

#include <string>
#include <vector>

#include "family/family.hpp"
#include "results/result.hpp"

// A result as the files that CLBlast's tuner would have left. docs/submitting.md has the rules.
namespace hone {

struct ClblastFile {
  std::string name;  // "clblast_xgemm_1_32.json"
  std::string text;  // empty if the result has nothing for this stage
};

struct ClblastExport {
  std::vector<ClblastFile> files;
  // Configurations that were as fast as the winner, and that CLBlast's script might pick instead.
  std::size_t left_out = 0;
};

// The family is the result's, and has a CLBlast tuner.
ClblastExport export_for_clblast(const Result& result, const Family& family);

// A file of CLBlast's tuner without the entries that its script might pick over `winner`, which
// took `time`. Empty if none is left.
std::string without_rivals(std::string_view text, const NamedValues& winner, double time);

// The two methods of a threshold family, from a result that raced them at one size.
ClblastFile export_single_size(const Result& result, const Family& family);

}  // namespace hone
