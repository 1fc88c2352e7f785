#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "family/family.hpp"

namespace hone {

// Takes a description or a T1 file. Errors name `origin`, the place in it and the cause. `file` is
// where the text came from, if it has files beside it.
Family parse_family(std::string_view text, const std::string& origin,
                    const std::filesystem::path& file = {});

Family read_family(const std::filesystem::path& file);

// The families of kernels/, sorted by name.
const std::vector<Family>& builtin_families();

// The values of the options "family" and "precision", for shell completion.
std::map<std::string, std::vector<std::string>> builtin_choices();

// Null if there is none of that name.
const Family* find_builtin_family(std::string_view name);

}  // namespace hone
