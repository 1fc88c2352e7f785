#pragma once

#include <optional>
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
  std::vector<std::string> added_parameters;  // "family:NAME=VALUE"
  std::vector<std::string> specs;
  bool check = false;
  bool compat = false;
  GenerateOptions options;  // those that a flag gives directly
};
int generate_command(const GenerateArguments& arguments);

struct LookupArguments {
  std::string tree;
  std::string clblast;
  std::string results;
  std::string family;
  std::string precision;
  Device device;
  std::vector<std::string> sizes;  // "m=4096,n=16"
  Request request;                 // without the sizes
  std::optional<std::size_t> choices;
  bool json = false;
};
int lookup_command(const LookupArguments& arguments);

struct ExportArguments {
  std::vector<std::string> results;
  std::string format = "clblast";
  std::string out;
  bool mix_kernel_sets = false;
  Barred barred = Barred::kEveryHazard;
};
int export_command(const ExportArguments& arguments);

// Writes a header whose files() holds the descriptions and their sources, for Hone::runtime. A
// header that would not change keeps its time stamp.
int embed_command(const std::vector<std::string>& specs, const std::string& name_space,
                  const std::string& out);

int migrate_command(const std::vector<std::string>& headers, const std::string& out);
int architecture_command(const std::string& model);

}  // namespace hone
