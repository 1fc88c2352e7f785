#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "database/lookup_values.hpp"

namespace hone {

using Configuration = database::Values;
using NamedValues = database::Sizes;  // parameters or problem sizes

using database::boolean_value, database::kFirstCode, database::kind_of, database::value_number,
    database::value_text, database::ValueKind;

inline constexpr std::size_t kMaxTextValue = 1024;

// These throw an Error for a text that a #define line could not hold, or a number out of range.
std::int64_t text_value(std::string_view text);
std::int64_t number_value(double number);
std::int64_t parse_value(std::string_view text);

NamedValues name_values(const std::vector<std::string>& names, const Configuration& values);

std::int64_t largest_of(const NamedValues& values);

NamedValues with_replaced(NamedValues values, std::int64_t old_value, std::int64_t new_value);

bool have_same_names(const NamedValues& a, const NamedValues& b);

// Reads a flag's "A=1,B=2". With `most`, the values must be whole numbers from 0 to that.
NamedValues parse_assignments(std::string_view text, std::optional<std::int64_t> most = {});

// "A=1 B=2"
std::string to_text(const NamedValues& values);

}  // namespace hone
