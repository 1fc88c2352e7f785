#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/csv.hpp"
#include "base/files.hpp"
#include "space/space.hpp"

namespace hone {

inline constexpr std::size_t kMaxRecordedBytes = 128 * kMebibyte;
inline constexpr std::size_t kMaxRecordedRows = 1'000'000;
inline constexpr std::size_t kMaxRecordedValues = 20'000'000;  // of JSON

// Every member of a space with its time, as measured on some device.
struct RecordedSpace {
  std::vector<std::string> names;                          // sorted
  std::map<Configuration, std::optional<double>> time_ms;  // none if it failed

  Space space() const;
  // None if everything failed.
  std::optional<double> best_time_ms() const;
};

// CSV with one column for each parameter, and time_ms, which is empty for a failure. `origin` names
// the text in errors.
RecordedSpace parse_recorded_space(std::string_view text, const std::string& origin);
// T4 results, a cache file of Kernel Tuner, or the results of KTT.
RecordedSpace parse_recorded_json(std::string_view text, const std::string& origin);
// Any of those.
RecordedSpace parse_recorded(std::string_view text, const std::string& origin);
RecordedSpace read_recorded_space(const std::filesystem::path& path);

}  // namespace hone
