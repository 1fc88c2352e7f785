#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tables/run.hpp"

// Compilers' logs and build options name folders, users and hosts, which are nobody else's
// business.
namespace hone {

// Of the user and the machine that this program runs on.
std::vector<std::string> local_names();

// With <path> for each absolute path, and <name> for each user@host and each of `names`.
std::string without_private_text(const std::string& text, const std::vector<std::string>& names);

void remove_private_text(Result& result, const std::vector<std::string>& names);

// The first place in the run's file that holds such text. `names` are looked for only in free text,
// since a user may be called like a vendor.
std::optional<std::string> find_private_text(const Run& run, const std::vector<std::string>& names);

}  // namespace hone
