#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "family/data/data_spec.hpp"

namespace hone {

inline constexpr std::size_t kMaxDataBytes = 2048 * kMebibyte;

// The numbers of a NumPy array, converted to the type's components. `origin` names it in errors.
std::string parse_npy(std::string_view bytes, ElementType type, const std::string& origin);

// A .npy file, or else raw little-endian bytes.
std::string read_data_file(const std::filesystem::path& file, ElementType type);

// A .npy file that lists the components.
std::string to_npy(std::string_view bytes, ElementType type);

}  // namespace hone
