#pragma once

#include <string>
#include <vector>

#include "generator/fold/plan.hpp"

// The commands of hone-db. Each prints its outcome and returns the exit status.
namespace hone {

struct GenerateArguments {
  std::vector<std::string> results;
  std::string out = "src/database";
  std::string clblast;
  std::string database;
  std::optional<std::string> name_space;
  std::vector<std::string> remove_devices;
  std::vector<std::string> added_parameters;  // "family:NAME=VALUE"
  std::vector<std::string> specs;
  bool check = false;
  bool compat = false;
  bool gemm_only = false;
  bool accept_partial = false;
  bool mix_kernel_sets = false;
};

int generate_command(const GenerateArguments& arguments);
int migrate_command(const std::vector<std::string>& headers, const std::string& out);
int architecture_command(const std::string& model);

}  // namespace hone
