#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "family/family.hpp"

// What differs between CLBlast's releases.
namespace hone {

// Whether the checkout around this database folder gives an Adreno an architecture, as from 1.6.0.
bool names_adreno_architectures(const std::filesystem::path& folder);

// Why the family cannot be tuned for this checkout, if its kernels or tables are not those that the
// description knows.
std::optional<std::string> why_checkout_is_unsuitable(const std::filesystem::path& checkout,
                                                      const Family& family);

}  // namespace hone
