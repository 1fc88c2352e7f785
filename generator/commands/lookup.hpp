#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/device.hpp"

namespace hone {

struct LookupArguments {
  std::string tree;
  std::string clblast;
  std::string results;
  std::string family;
  std::string precision;
  Device device;
  std::vector<std::string> sizes;  // "m=4096,n=16"
  std::optional<std::int64_t> max_work_group;
  std::optional<std::int64_t> compute_units;
  std::optional<std::int64_t> local_memory;
  std::optional<std::string> extensions;
  std::optional<std::size_t> choices;
  bool json = false;
};

int lookup_command(const LookupArguments& arguments);

}  // namespace hone
