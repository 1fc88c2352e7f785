#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "tuner/search/recorded_space.hpp"

namespace hone::bench {

// Each kernel's space, as recorded on several devices.
using Kernels = std::map<std::string, std::vector<RecordedSpace>>;

// From files named KERNEL-DEVICE.csv.
inline Kernels read_kernels(const std::filesystem::path& folder) {
  if (!std::filesystem::is_directory(folder)) throw Error("{}: not a folder", folder.string());
  const std::set<std::filesystem::path> files(std::filesystem::directory_iterator(folder), {});
  Kernels kernels;
  for (const std::filesystem::path& file : files) {
    if (file.extension() != ".csv") continue;
    kernels[split(file.stem().string(), '-').front()].push_back(read_recorded_space(file));
  }
  return kernels;
}

inline std::uint64_t seed_count(const std::string& text) {
  const std::int64_t count = parse_integer(text).value_or(0);
  if (count < 1) throw UsageError("'{}' is not a number of seeds", text);
  return static_cast<std::uint64_t>(count);
}

class Mean {
 public:
  void add(double value) {
    sum_ += value;
    ++count_;
  }
  std::string text(int decimals = 3) const {
    return fmt::format("{:.{}f}", sum_ / count_, decimals);
  }

 private:
  double sum_ = 0;
  double count_ = 0;
};

}  // namespace hone::bench
