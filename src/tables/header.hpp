#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "tables/table.hpp"

namespace hone {

inline constexpr std::size_t kMaxHeaderBytes = 16 * kMebibyte;
inline constexpr std::size_t kClblastSlots = 16;

// A table, and what it takes to write it back as it was found.
struct Header {
  Table table;
  Dialect dialect = Dialect::kHone;
  std::string name_space;

  // CLBlast's dialect only.
  bool needs_migration = false;  // it is from before Name{} and Params{}
  std::size_t slots = kClblastSlots;
  std::string head;  // the text around the table, if the file has only one
  std::string tail;
  std::vector<std::pair<RowKey, NamedValues>> filled_in;  // what old rows of pairs lacked
};

// Every table of a header in our dialect or in any generation of CLBlast's. Errors name `origin`
// and the line.
std::vector<Header> parse_headers(std::string_view text, const std::string& origin);

// "Single", "ComplexDouble", ...
std::string_view precision_word(Precision precision);

// "Xgemv_Fast_Rot" for xgemv_fast_rot.
std::string title_case(std::string_view family);
// "XgemvFastRot"
std::string camel_case(std::string_view family);

// <folder>/kernels/<family>/<family>_<precision>.hpp
std::filesystem::path header_path(const std::filesystem::path& folder, const std::string& family,
                                  Precision precision);

// Nothing if the database folder has no such file.
std::optional<Header> read_header(const std::filesystem::path& folder, const std::string& family,
                                  Precision precision);

// The folders below <folder>/kernels that hold a table, sorted.
std::vector<std::string> families_in(const std::filesystem::path& folder);

// The database folder of a CLBlast checkout. Throws an Error if it is not one.
std::filesystem::path clblast_database_folder(const std::filesystem::path& checkout);

}  // namespace hone
