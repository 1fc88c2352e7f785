#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "tables/braces.hpp"
#include "tables/comments.hpp"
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
  void (*drop_generated)(std::vector<std::string_view>& comments);  // leaves what people wrote
  // The row that its own lookup gives, if any. Null where that lookup is ours.
  const Row* (*own_lookup)(const Table& table, const Device& device);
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
  std::string table_name;  // as written, as is the name of the C++ variable
  std::string variable;

  std::vector<CommentedLine> comments;  // but for those in `head` and `tail`

  // The lookup's choices, in the order to try them.
  std::vector<FoundRow> find_rows(const Device& device, const Request& request,
                                  std::size_t most) const;
  std::optional<FoundRow> find_row(const Device& device, const Request& request = {}) const;
};

// Every table of a header. One that is not in our dialect is read as `other`. Errors name `origin`
// and the line.
std::vector<Header> parse_headers(std::string_view text, const std::string& origin,
                                  const Dialect& other = kHoneDialect);

// For a header whose form holds no requirements: takes those and the default values of the built-in
// family of that name and parameters, if there is one.
void require_as_built_in(Table& table);

// "Single", "ComplexDouble", ...
std::string_view precision_word(Precision precision);

Precision read_precision(const BraceReader& reader, const BraceItem& item);

// Sorts the parameter names, and moves every row's values with them.
void sort_parameters(const BraceReader& reader, const BraceItem& names, Table& table);

// <folder>/kernels/<family>/<family>_<precision>.hpp
std::filesystem::path header_path(const std::filesystem::path& folder, const std::string& family,
                                  Precision precision);

// The one table of the file at header_path, from its text.
Header parse_header(std::string_view text, const std::filesystem::path& folder,
                    const std::string& family, Precision precision,
                    const Dialect& other = kHoneDialect);

// Nothing if the database folder has no such file.
std::optional<Header> read_header(const std::filesystem::path& folder, const std::string& family,
                                  Precision precision, const Dialect& other = kHoneDialect);

// Whether a table of this name belongs to the family: only letter case and underscores differ.
bool is_name_of_family(std::string name, std::string family);

// The folders below <folder>/kernels that hold a table, sorted.
std::vector<std::string> families_in(const std::filesystem::path& folder);

}  // namespace hone
