#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "tables/header.hpp"

namespace hone {
namespace {

// Builds the table as a compiler would.
class HoneTableReader {
 public:
  explicit HoneTableReader(const BraceReader& reader) : reader_(reader) {}

  Table read(const BraceItem& value) {
    const std::vector<BraceItem>& fields = reader_.list(value);
    const bool is_nested = fields[0].kind == BraceItem::Kind::kText;
    is_nested ? read_nested_form(value) : read_lines(value);
    table_.rows = std::move(lines_.rows);
    sort_parameters(reader_, fields[3], table_);
    // The first headers stated no requirements.
    if (is_nested && fields.size() == 6) require_as_built_in(table_);
    return std::move(table_);
  }

 private:
  // A string with a zero byte is written with its length.
  const std::string& bytes(const BraceItem& item) const {
    if (item.kind != BraceItem::Kind::kList) return reader_.text(item);
    const auto& parts = reader_.list(item, 2, 2, "a string and its length");
    if (reader_.number(parts[1]) != std::ssize(reader_.text(parts[0]))) {
      reader_.fail(item, "the length is not that of the string");
    }
    return parts[0].text;
  }

  std::int64_t value(const BraceItem& item) const {
    if (item.kind == BraceItem::Kind::kNumber || item.kind == BraceItem::Kind::kWord)
      return reader_.number(item);
    std::string text = item.text;
    if (item.kind == BraceItem::Kind::kList) {
      // The nested form has Spelled{"text"} and Spelled{"0.5", kNotText}.
      text = reader_.text(reader_.list(item, 1, 2, "a value's spelling")[0]);
      if (item.items.size() == 1) text = '\'' + text + '\'';
    }
    try {
      const std::int64_t code = database::Cell(text.c_str()).value();
      return kind_of(code) == ValueKind::kText ? text_value(value_text(code)) : code;
    } catch (const Error& error) {
      reader_.fail(item, error.what());
    }
  }

  Configuration values(const BraceItem& list, bool may_be_empty = false) const {
    Configuration all;
    for (const BraceItem& item : reader_.list(list)) all.push_back(value(item));
    if (all.size() != table_.parameter_names.size() && !(may_be_empty && all.empty())) {
      reader_.fail(list, fmt::format("{} values for {} parameters", all.size(),
                                     table_.parameter_names.size()));
    }
    return all;
  }

  void add(const std::string& word, const std::string& text, const BraceItem& list,
           const std::string& marks = "") {
    const std::size_t count = lines_.rows.size();
    if (!lines_.add(word, text, values(list, word != "device"), marks)) {
      reader_.fail(list,
                   fmt::format("this line of the kind '{}' has no meaning here", printable(word)));
    }
    if (lines_.rows.size() > count && !places_.emplace(lines_.rows.back().key, count).second) {
      reader_.fail(list, describe(lines_.rows.back().key) + " has two rows");
    }
  }

  void read_lines(const BraceItem& list) {
    const auto& all =
        reader_.list(list, 4, kMaxBraceItems, "family, precision, kernel set and parameters");
    const auto stated = [&](std::size_t place, const char* word) {
      const auto& parts = reader_.list(all[place], 2, 2, "a word and a text");
      if (parts[0].text != word) reader_.fail(parts[0], fmt::format("expected the {}", word));
      return parts[1];
    };
    const auto precision = find_precision(stated(1, "precision").text);
    if (!precision) reader_.fail(all[1], "expected 16, 32, 64, 3232 or 6464");
    table_ = {reader_.identifier(stated(0, "family")),
              *precision,
              reader_.identifier(stated(2, "kernel set")),
              database::detail::words_in(stated(3, "parameters").text),
              {}};
    if (!std::ranges::all_of(table_.parameter_names, is_identifier))
      reader_.fail(all[3], "expected names between single blanks");
    for (const BraceItem& line : std::span(all).subspan(4)) {
      const auto& parts = reader_.list(line, 2, 4, "a word, a text, values and marks");
      const BraceItem none{BraceItem::Kind::kList, line.line, {}, {}};
      add(reader_.text(parts[0]), bytes(parts[1]), parts.size() > 2 ? parts[2] : none,
          parts.size() > 3 ? reader_.text(parts[3]) : "");
    }
    table_.requirements = Requirements(lines_.requirements);
  }

  // Older headers nest devices in architectures and those in vendors, and may end with details.
  void read_nested_form(const BraceItem& list) {
    const auto& fields = reader_.list(
        list, 6, 7, "family, precision, kernel set, parameter names, default and vendors");
    table_ = {reader_.identifier(fields[0]),
              read_precision(reader_, fields[1]),
              reader_.identifier(fields[2]),
              {},
              {}};
    for (const BraceItem& name : reader_.list(fields[3]))
      table_.parameter_names.push_back(reader_.identifier(name));
    add("default", "", fields[4]);
    for (const BraceItem& item : reader_.list(fields[5])) {
      const auto& vendor = reader_.list(item, 4, 4, "vendor, type, default and architectures");
      add("vendor", bytes(vendor[0]) + ' ' + bytes(vendor[1]), vendor[2]);
      for (const BraceItem& block : reader_.list(vendor[3])) {
        const auto& group = reader_.list(block, 3, 3, "architecture, default and devices");
        add("architecture", bytes(group[0]), group[1]);
        for (const BraceItem& line : reader_.list(group[2])) {
          const auto& row = reader_.list(line, 2, 3, "a device's name and values");
          add("device", bytes(row[0]), row[1], row.size() == 3 ? "partial" : "");
        }
      }
    }
    if (fields.size() == 7) read_details(fields[6]);
  }

  Row& row_at(const RowKey& key) {
    return places_.contains(key) ? lines_.rows[places_.at(key)] : unreachable_;
  }

  Device device(const BraceItem& item) const {
    const auto& parts = reader_.list(item, 4, 4, "vendor, type, architecture and name");
    return {bytes(parts[0]), bytes(parts[1]), bytes(parts[2]), bytes(parts[3])};
  }

  void read_details(const BraceItem& item) {
    const auto& fields =
        reader_.list(item, 5, 5, "requirements, rows by problem, neighbours, spares and spellings");
    for (const BraceItem& more : reader_.list(fields[1])) {
      const auto& parts = reader_.list(more, 3, 4, "level, device and rows by problem");
      Level level = Level::kDevice;
      for (const Level other : {Level::kArchitecture, Level::kVendor, Level::kGlobal}) {
        if (lower_case(parts[0].text).ends_with(name_of(other))) level = other;
      }
      Row& row = row_at({device(parts[1]), level});
      row.slight = parts.size() == 4;
      for (const BraceItem& problem : reader_.list(parts[2])) {
        const auto& sides = reader_.list(problem, 2, 2, "sizes and values");
        row.problems[database::detail::sizes_in(reader_.text(sides[0]))] = values(sides[1]);
      }
    }
    for (const BraceItem& neighbour : reader_.list(fields[2])) {
      const auto& parts = reader_.list(neighbour, 2, 2, "an architecture and values");
      row_at({device(parts[0]), Level::kArchitecture}).shortlist.push_back(values(parts[1]));
    }
    for (const BraceItem& spare : reader_.list(fields[3])) {
      row_at({{}, Level::kGlobal}).shortlist.push_back(values(spare));
    }
    const auto& needs =
        reader_.list(fields[0], 4, 4, "defaults, constraints, work-group and local memory");
    Requirements::Lines defaults;
    for (const BraceItem& pair : reader_.list(needs[0])) {
      const auto& parts = reader_.list(pair, 2, 2, "a name and a formula");
      defaults.emplace_back(reader_.text(parts[0]), reader_.text(parts[1]));
    }
    std::vector<std::string> constraints;
    for (const BraceItem& formula : reader_.list(needs[1]))
      constraints.push_back(reader_.text(formula));
    table_.requirements = upgraded_requirements(defaults, constraints, reader_.text(needs[2]),
                                                reader_.text(needs[3]));
  }

  const BraceReader& reader_;
  Table table_;
  database::detail::LineReader lines_;
  std::map<RowKey, std::size_t> places_;
  Row unreachable_;  // takes the details of rows that a person has removed
};

Header read_hone_table(const BraceReader& reader, const BraceItem& value) {
  Header header;
  header.table = HoneTableReader(reader).read(value);
  return header;
}

void drop_hone_comments(std::vector<std::string_view>& comments) {
  constexpr std::string_view kGenerated[] = {
      "// Generated by hone-db", "#include \"../../lookup.hpp\"",
      "// namespace ",           "/* defaults */",
      "/* constraints */",       "/* work-group */",
      "/* local memory */",      "/* rows by problem */",
      "/* neighbours */",        "/* spares */",
      "/* spellings */",         "#ifdef HONE_DATABASE_HAS_DETAILS"};
  std::vector<bool> are_ours;  // the open conditions
  std::erase_if(comments, [&](std::string_view text) {
    bool is_ours =
        std::ranges::any_of(kGenerated, [&](auto start) { return text.starts_with(start); }) ||
        ((text.starts_with("#ifndef") || text.starts_with("#define")) && text.ends_with("_HPP"));
    const bool closes = text.find("#endif") != std::string_view::npos && text.starts_with('#');
    if (text.starts_with("#if") && !closes) are_ours.push_back(is_ours);
    if (!text.starts_with("#if") && closes && !are_ours.empty()) {
      is_ours = are_ours.back();
      are_ours.pop_back();
    }
    return is_ours;
  });
}

}  // namespace

const Dialect kHoneDialect = {"Hone", false, std::string::npos, read_hone_table, drop_hone_comments,
                              nullptr};

void require_as_built_in(Table& table) {
  const Family* family = find_builtin_family(table.family);
  const auto global = std::ranges::find(table.rows, RowKey{{}, Level::kGlobal}, &Row::key);
  if (family == nullptr || !family->kernel_sets.contains(table.kernel_set) ||
      family->parameter_names() != table.parameter_names) {
    return;
  }
  table.requirements = requirements_of(*family, table.kernel_set, table.precision);
  if (global != table.rows.end()) global->shortlist.push_back(family->fallback());
}

}  // namespace hone
