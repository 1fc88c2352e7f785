// A table, and the form in which a generated header lists it, in C++17. See lookup.hpp.
#ifndef HONE_DATABASE_LOOKUP_TABLE_HPP
#define HONE_DATABASE_LOOKUP_TABLE_HPP

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "lookup_device.hpp"
#include "lookup_problem.hpp"
#include "precision.hpp"

namespace hone::database {
inline namespace v3 {

enum class Level { kDevice, kArchitecture, kVendor, kGlobal };

// A device, or a group of devices. The fields that its level does not look at are empty. A global
// key may have a type, and is then for all devices of that type.
struct RowKey {
  Device device;
  Level level = Level::kDevice;

#ifdef __cpp_impl_three_way_comparison
  auto operator<=>(const RowKey&) const = default;
#endif
};

struct Row {
  RowKey key;
  Values values;
  bool partial = false;    // its tuning was stopped early
  std::size_t repeat = 0;  // blocks of the same name that hide it, in a header that others write
  bool slight = false;     // it is from a toy size or a few evaluations
  std::map<Sizes, Values> problems = {};  // rows by problem; `values` is the overall row
  // The configurations that gave a wrong answer on this device, with the sizes where each passed.
  std::map<Values, std::set<Sizes>> wrong = {};
  std::vector<Values> shortlist = {};  // the rows to try after `values`
  // On this device nothing was right at a size that one of these does not divide.
  std::set<Sizes> divisors = {};

#ifdef __cpp_impl_three_way_comparison
  bool operator==(const Row&) const = default;
#endif
};

// One family in one precision.
struct Table {
  std::string family;
  Precision precision = Precision::kSingle;
  std::string kernel_set;
  std::vector<std::string> parameter_names;  // sorted
  std::vector<Row> rows;                     // in the order of the file
  Requirements requirements = {};

#ifdef __cpp_impl_three_way_comparison
  bool operator==(const Table&) const = default;
#endif
};

using Tables = std::vector<const Table*>;

// A value in a header: a whole number, or a string such as "0.5", "true" or "float4". A text that
// looks like another kind stands in single quotes.
struct Cell {
  template <typename Whole, std::enable_if_t<std::is_integral_v<Whole>, int> = 0>
  constexpr Cell(Whole number) : whole(static_cast<std::int64_t>(number)) {}
  constexpr Cell(const char* spelling) : text(spelling) {}

  std::int64_t value() const {
    if (text == nullptr) return whole;
    const std::string_view all = text;
    const bool is_quoted = all.size() > 1 && all.front() == '\'' && all.back() == '\'';
    return is_quoted ? detail::text_code(all.substr(1, all.size() - 2)) : value_in(all);
  }

  std::int64_t whole = 0;
  const char* text = nullptr;
};

// Constant data, which compiles many times faster than vectors and strings do.
struct Line {
  std::string_view word;
  std::string_view text;
  std::initializer_list<Cell> values = {};
  std::string_view marks = {};  // "partial", "slight" or both
};

namespace detail {

inline std::vector<std::string> words_in(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) {
    words.emplace_back(text.substr(0, text.find(' ')));
    text.remove_prefix(std::min(words.back().size() + 1, text.size()));
  }
  return words;
}

// From "k=64 m=4096".
inline Sizes sizes_in(std::string_view text) {
  Sizes sizes;
  for (const std::string& pair : words_in(text)) {
    sizes[pair.substr(0, pair.find('='))] = whole_in(pair.substr(pair.find('=') + 1)).value_or(0);
  }
  return sizes;
}

// Takes a header's lines in order. Each belongs to the vendor, architecture and row above it.
struct LineReader {
  std::vector<Row> rows;
  Requirements::Lines requirements;
  Device place;

  // False if the line has no meaning here.
  bool add(std::string_view word, std::string_view text, Values values, std::string_view marks) {
    const auto has_mark = [&](const char* mark) {
      return marks.find(mark) != std::string_view::npos;
    };
    const auto add_row = [&](Level level) {
      if (values.empty()) return level != Level::kDevice;
      rows.push_back(
          {{place, level}, std::move(values), has_mark("partial"), 0, has_mark("slight")});
      return true;
    };
    const std::size_t blank = std::min(text.rfind(' '), text.size());
    if (word == "default") {
      place = {"", std::string(text), "", ""};
      return add_row(Level::kGlobal);
    }
    if (word == "vendor" && blank < text.size()) {
      place = {std::string(text.substr(0, blank)), std::string(text.substr(blank + 1)), "", ""};
      return add_row(Level::kVendor);
    }
    if (word == "architecture" || word == "device") {
      place.name.clear();
      (word == "device" ? place.name : place.architecture) = text;
      return add_row(word == "device" ? Level::kDevice : Level::kArchitecture);
    }
    if (word == "only multiples of" && !rows.empty()) {
      rows.back().divisors.insert(sizes_in(text));
      return values.empty();
    }
    if (values.empty()) {
      requirements.emplace_back(word, text);
      return std::count(std::begin(Requirements::kWords), std::end(Requirements::kWords), word) > 0;
    }
    if (rows.empty()) return false;
    if (word == "problem") return rows.back().problems.emplace(sizes_in(text), values).second;
    if (word == "shortlist") rows.back().shortlist.push_back(values);
    if (word == "wrong") rows.back().wrong[values];
    if (word == "wrong except at") rows.back().wrong[values].insert(sizes_in(text));
    return word == "shortlist" || word == "wrong" || word == "wrong except at";
  }
};

}  // namespace detail

// Its first four lines are the family, the precision, the kernel set and the parameters. It is
// never destroyed, so that exit handlers may look up.
inline const Table& lasting_table(const Line* lines, const Line* end) {
  const auto precision = static_cast<Precision>(detail::whole_in(lines[1].text).value_or(0));
  std::vector<std::string> names = detail::words_in(lines[3].text);
  detail::LineReader reader;
  for (const Line* line = lines + 4; line != end; ++line) {
    Values values;
    for (const Cell& cell : line->values) values.push_back(cell.value());
    if (!values.empty()) values.resize(names.size());
    reader.add(line->word, line->text, std::move(values), line->marks);
  }
  return *new Table{std::string(lines[0].text), precision,
                    std::string(lines[2].text), std::move(names),
                    std::move(reader.rows),     Requirements(std::move(reader.requirements))};
}

// Every table of an older tree starts with Default{...}, and so stops the compiler here.
template <bool is_readable = false>
struct Default {
  static_assert(is_readable, "This tree is from an older Hone. Run `hone-db generate` on it.");
};
template <typename... Any>
Default(Any...) -> Default<>;
inline constexpr bool kPartial = true;  // such a table may name this even earlier

}  // namespace v3
}  // namespace hone::database

#endif
