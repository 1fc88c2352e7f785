#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/values.hpp"

namespace hone {

// What every command that uses a device takes.
struct DeviceOptions {
  std::string device;  // an index, part of a name, "all", or empty
  std::optional<std::size_t> platform;
  std::optional<std::size_t> jobs;
  double compile_timeout_s = 60;
  double run_timeout_s = 10;
};

// Those of `hone tune`. docs/tuning.md explains them.
struct TuneOptions {
  DeviceOptions devices;
  std::vector<std::string> families;
  std::string precisions = "all";
  NamedValues sizes;

  std::filesystem::path clblast;
  std::filesystem::path spec;
  std::filesystem::path tree;
  std::filesystem::path library;
  std::filesystem::path out = "results";

  std::string search = "auto";
  std::optional<double> budget_s;
  std::optional<std::size_t> evaluations;
  std::optional<double> fraction;  // replaces that of each of CLBlast's stages
  std::int64_t least_samples = 0;  // for each candidate of the search
  bool single_size = false;        // race a threshold's two methods at `sizes` alone
  std::int64_t seed = 1;

  bool fresh = false;
  bool gemm_only = false;
  bool no_verify = false;
  bool json = false;
};

}  // namespace hone
