#pragma once

#include <map>
#include <string>
#include <vector>

#include "generator/inputs/result_files.hpp"

namespace hone {

struct ExportArguments {
  std::vector<std::string> results;
  std::string format = "clblast";
  std::string out;
  bool mix_kernel_sets = false;
};

// The texts of CLBlast's result files by relative path, in a folder for each device if there are
// several. An empty text stands for a stage without results.
std::map<std::string, std::string> clblast_files(const std::vector<ResultFile>& files,
                                                 Remarks& remarks);

int export_command(const ExportArguments& arguments);

}  // namespace hone
