#pragma once

#include <array>
#include <filesystem>

#include "family/capture/captured_program.hpp"
#include "family/run_plan.hpp"

namespace hone {

// Of a launch's buffers and images together. Its folder holds outputs twice.
inline constexpr std::size_t kMaxCapturedBytes = std::size_t{1} << 30;

struct CapturedBuffer {
  std::string name;
  ElementType type;
  std::vector<std::size_t> image = {};  // its sides
  bool is_normalized = false;
  std::string before = {};
  std::string after = {};

  bool is_changed() const { return before != after; }
};

// One launch of a running application.
struct CapturedLaunch {
  std::string kernel;
  CapturedProgram program;
  std::vector<std::pair<std::string, PlannedArgument>> arguments;  // with their names
  std::vector<CapturedBuffer> buffers;
  std::array<std::size_t, 3> offset{};
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;  // empty if the driver chose
  std::string remark;              // on how it differs from what the application did
};

// Writes family.json with its source and data. Its defaults repeat the launch.
void write_family(const CapturedLaunch& launch, const std::filesystem::path& folder);

}  // namespace hone
