#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/remarks.hpp"

// Finds the files that may be results, in the forms that people send them.
namespace hone {

struct Document {
  std::filesystem::path path;        // below that of its archive, if it is in one
  std::optional<std::string> bytes;  // of a file in an archive
  bool was_named = false;            // by the user, and not only found

  std::string origin() const;
  std::string text() const;
  // Its name without the folder, safe on every system and ending in .json.
  std::string json_name() const;
};

// The files named, and the .json and .json.txt files in the folders and archives named or found;
// sorted. Whatever else looks like a result gets a warning.
std::vector<Document> find_documents(const std::vector<std::filesystem::path>& paths,
                                     Remarks& remarks);

// Whether the name is one that Hone or CLBlast gives a result.
bool has_result_name(const std::filesystem::path& file);

// Whether the text has a key that only results in that format have.
bool has_clblast_keys(std::string_view text);
bool has_result_keys(std::string_view text);

}  // namespace hone
