#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "tables/braces.hpp"
#include "tables/table.hpp"

namespace hone {

inline constexpr std::size_t kMaxHeaderBytes = 16 * kMebibyte;

struct Header;

// A form in which headers hold tables, with the lookup that programs search them by.
struct Dialect {
  std::string_view name;   // of the project, for messages
  bool is_exact;           // its lookup takes two spellings of a device for two devices
  std::size_t name_bytes;  // how much of a device's name a row holds
  Header (*read)(const BraceReader& reader, const BraceItem& table);
  std::optional<database::Match> (*find_row)(const Table& table, const DeviceIdentity& device);
};

extern const Dialect kHoneDialect;

// A table, and what it takes to write it back as it was found.
struct Header {
  Table table;
  const Dialect* dialect = &kHoneDialect;
  std::string name_space;

  // For dialects whose headers are also written by others.
  bool needs_migration = false;  // it is in an old form of its dialect
  std::size_t slots = 0;         // the number of values that each row is padded to
  std::string head;              // the text around the table, if the file has only one
  std::string tail;
  std::vector<std::pair<RowKey, NamedValues>> filled_in;  // the values that old rows lacked

  std::optional<database::Match> find_row(const DeviceIdentity& device) const {
    return dialect->find_row(table, device);
  }
};

// Every table of a header. One that is not in our dialect is read as `other`. Errors name `origin`
// and the line.
std::vector<Header> parse_headers(std::string_view text, const std::string& origin,
                                  const Dialect& other = kHoneDialect);

// "Single", "ComplexDouble", ...
std::string_view precision_word(Precision precision);

Precision read_precision(const BraceReader& reader, const BraceItem& item);

// Sorts the parameter names, and moves every row's values with them.
void sort_parameters(const BraceReader& reader, const BraceItem& names, Table& table);

// <folder>/kernels/<family>/<family>_<precision>.hpp
std::filesystem::path header_path(const std::filesystem::path& folder, const std::string& family,
                                  Precision precision);

// Nothing if the database folder has no such file.
std::optional<Header> read_header(const std::filesystem::path& folder, const std::string& family,
                                  Precision precision, const Dialect& other = kHoneDialect);

// The folders below <folder>/kernels that hold a table, sorted.
std::vector<std::string> families_in(const std::filesystem::path& folder);

}  // namespace hone
