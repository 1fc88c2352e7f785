#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/device.hpp"
#include "family/family.hpp"

// How CLBlast names devices and families, and how Hone names a build of CLBlast.
namespace hone {

inline constexpr const char* kClblastSet = "clblast";
inline constexpr std::size_t kClblastNameBytes = 50;

// The name as CLBlast's lookup reads it back from a row.
std::string clblast_stored_name(std::string_view name);

// "Xgemv_Fast_Rot" for xgemv_fast_rot.
std::string title_case(std::string_view family);
// "XgemvFastRot"
std::string camel_case(std::string_view family);

// The architecture, if `name` is one of the chip names that AMD's driver reports for a device.
std::optional<std::string> amd_architecture(const std::string& name);

// Whether the AMD driver gave no board name, so that Hone put the chip's name in its place. CLBlast
// looks such a device up under an empty name.
bool has_no_board_name(const Device& device);

// What Result::library says of the library in this file. Any other build of it has another.
std::string library_fingerprint(const std::filesystem::path& file);

}  // namespace hone
