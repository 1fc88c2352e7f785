#include "tables/header.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone {

namespace fs = std::filesystem;

std::vector<FoundRow> Header::find_rows(const Device& device, const Request& request,
                                        std::size_t most) const {
  std::vector<FoundRow> rows;
  // Another project's lookup knows no sizes or limits. Where its row does not suit, ours goes on.
  const Row* first = dialect->own_lookup != nullptr ? dialect->own_lookup(table, device) : nullptr;
  if (dialect->own_lookup != nullptr && first == nullptr) return rows;
  if (first != nullptr && RowTest(table, {device}, request, true).suits(first->values)) {
    rows.push_back({{name_values(table.parameter_names, first->values), first->key.level}});
  }
  for (const database::Choice& one : choices(table, device, request, most)) {
    if (rows.size() == most || (first != nullptr && one.values == first->values)) continue;
    rows.push_back(
        {{name_values(table.parameter_names, one.values), one.level}, one.tuned_for, one.slight});
  }
  return rows;
}

std::optional<FoundRow> Header::find_row(const Device& device, const Request& request) const {
  const std::vector<FoundRow> rows = find_rows(device, request, 1);
  return rows.empty() ? std::nullopt : std::optional(rows[0]);
}

std::vector<Header> parse_headers(std::string_view text, const std::string& origin,
                                  const Dialect& other) {
  const BraceReader reader(origin);
  std::vector<std::string_view> all_comments;
  const std::vector<Definition> definitions = parse_definitions(text, origin, all_comments);
  std::vector<Header> headers;
  for (const Definition& definition : definitions) {
    const auto& fields = reader.list(definition.value, 3, kMaxBraceItems, "a table");
    // Only ours starts with a line, or in its older form names a kernel set after the precision.
    const bool is_ours =
        fields[0].kind == BraceItem::Kind::kList || fields[2].kind == BraceItem::Kind::kText;
    const Dialect& dialect = is_ours ? kHoneDialect : other;
    Header& header = headers.emplace_back(dialect.read(reader, definition.value));
    header.dialect = &dialect;
    header.name_space = definition.name_space;
    header.table_name = fields[0].text;
    header.variable = definition.name;
    const std::string_view part =
        is_ours ? text : text.substr(definition.begin, definition.end - definition.begin);
    std::vector<std::string_view> comments = all_comments;
    std::erase_if(comments, [&](std::string_view one) {
      return one.data() < part.data() || one.data() >= part.data() + part.size();
    });
    dialect.drop_generated(comments);
    header.comments = commented_lines(part, comments);
    if (!is_ours && definitions.size() == 1) {
      header.head = text.substr(0, definition.begin);
      header.tail = text.substr(definition.end);
    }
  }
  return headers;
}

std::string_view precision_word(Precision precision) {
  constexpr std::string_view kWords[] = {"Half", "Single", "Double", "ComplexSingle",
                                         "ComplexDouble"};
  return kWords[std::ranges::find(kPrecisions, precision) - kPrecisions.begin()];
}

Precision read_precision(const BraceReader& reader, const BraceItem& item) {
  for (const Precision precision : kPrecisions) {
    if (item.text == fmt::format("Precision::k{}", precision_word(precision))) return precision;
  }
  reader.fail(item, "expected a precision such as Precision::kSingle");
}

void sort_parameters(const BraceReader& reader, const BraceItem& names, Table& table) {
  std::map<std::string, std::size_t> columns;
  for (const std::string& name : table.parameter_names) {
    if (!columns.emplace(name, columns.size()).second) {
      reader.fail(names, fmt::format("the parameter {} is named twice", name));
    }
  }
  if (columns.empty()) reader.fail(names, "the table has no parameters");
  table.parameter_names.clear();
  for (const auto& column : columns) table.parameter_names.push_back(column.first);
  change_values(table, [&](const Configuration& values) {
    Configuration sorted;
    sorted.reserve(columns.size());
    for (const auto& column : columns) sorted.push_back(values[column.second]);
    return sorted;
  });
}

bool is_name_of_family(std::string name, std::string family) {
  std::erase(name, '_');
  std::erase(family, '_');
  return lower_case(name) == lower_case(family);
}

fs::path header_path(const fs::path& folder, const std::string& family, Precision precision) {
  return folder / "kernels" / family / fmt::format("{}_{}.hpp", family, number_of(precision));
}

Header parse_header(std::string_view text, const fs::path& folder, const std::string& family,
                    Precision precision, const Dialect& other) {
  const fs::path file = header_path(folder, family, precision);
  std::vector<Header> headers = parse_headers(text, file.string(), other);
  Table& table = headers.front().table;
  if (headers.size() > 1 || table.precision != precision ||
      !is_name_of_family(table.family, family)) {
    throw Error("{}: expected just the table of {} in precision {}, as the file's name says",
                file.string(), family, number_of(precision));
  }
  table.family = family;
  return std::move(headers.front());
}

std::optional<Header> read_header(const fs::path& folder, const std::string& family,
                                  Precision precision, const Dialect& other) {
  const fs::path file = header_path(folder, family, precision);
  if (!fs::exists(file)) return std::nullopt;
  return parse_header(read_text(file, kMaxHeaderBytes), folder, family, precision, other);
}

std::vector<std::string> families_in(const fs::path& folder) {
  std::vector<std::string> families;
  if (!fs::is_directory(folder / "kernels")) return families;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder / "kernels")) {
    const std::string family = entry.path().filename().string();
    const auto is_there = [&](Precision precision) {
      return fs::exists(header_path(folder, family, precision));
    };
    if (is_identifier(family) && std::ranges::any_of(kPrecisions, is_there)) {
      families.push_back(family);
    }
  }
  std::ranges::sort(families);
  return families;
}

}  // namespace hone
