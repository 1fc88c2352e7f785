#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "space/space.hpp"

namespace hone {

inline constexpr std::size_t kMaxRecordedBytes = 128 * kMebibyte;
inline constexpr std::size_t kMaxRecordedRows = 1'000'000;
inline constexpr std::size_t kMaxRecordedColumns = 64;

// Every member of a space with its time, as measured on some device.
struct RecordedSpace {
  std::vector<std::string> names;  // sorted
  // Empty for a parameter of whole numbers. Any other's values are places in its list of labels.
  std::vector<std::vector<std::string>> labels;
  std::map<Configuration, std::optional<double>> time_ms;  // none if it failed

  Space space() const;
  // None if everything failed.
  std::optional<double> best_time_ms() const;
};

// CSV with one column for each parameter, and time_ms, which is empty for a failure. `origin` names
// the text in errors.
RecordedSpace parse_recorded_space(std::string_view text, const std::string& origin);
RecordedSpace read_recorded_space(const std::filesystem::path& path);

}  // namespace hone
