#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "family/family.hpp"
#include "results/result.hpp"

// The files of a results folder, other than journals.
namespace hone {

// Nothing if the file is missing or cannot be read.
std::optional<Result> stored_result(const std::filesystem::path& file);

// Where in the folder the answer to that question belongs: at the usual path, unless the result
// there is for other problems. Throws if that file is in a format newer than this program's.
std::filesystem::path place_for(const Result& question, const std::filesystem::path& folder);

// Stamps the result with the time and writes it. It goes beside `file` if that holds a complete
// result and this one is partial or less thorough. Returns where it went.
std::filesystem::path store_result(Result& result, const Family& family,
                                   const std::filesystem::path& file,
                                   const std::function<void(const std::string&)>& tell);

// Throws unless files can be made in the folder. Leaves the folder, and nothing in it.
void require_writable(const std::filesystem::path& folder);

}  // namespace hone
