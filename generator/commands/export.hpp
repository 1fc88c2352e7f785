#pragma once

#include <string>
#include <vector>

namespace hone {

struct ExportArguments {
  std::vector<std::string> results;
  std::string format = "clblast";
  std::string out;
  bool mix_kernel_sets = false;
  bool gemm_only = false;
};

int export_command(const ExportArguments& arguments);

}  // namespace hone
