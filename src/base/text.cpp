#include "base/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "database/lookup_values.hpp"

namespace hone {
namespace {

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// Swapping two neighbours counts as one edit, being the commonest slip.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

bool is_reserved_on_windows(std::string_view name) {
  const bool is_port =
      name.size() == 4 && is_digit(name[3]) && (name.starts_with("com") || name.starts_with("lpt"));
  return is_port || name == "con" || name == "prn" || name == "aux" || name == "nul";
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.emplace_back(text);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return database::detail::whole_in(text);
}

std::optional<double> parse_real(std::string_view text) {
  // Not from_chars, which Apple's and Android's standard libraries lack for doubles.
  const std::string copy(text);
  char* end = nullptr;
  const double value = std::strtod(copy.c_str(), &end);
  if (copy.empty() || end != copy.c_str() + copy.size() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

std::size_t word_length(std::string_view text) {
  const auto is_in_word = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_in_word) - text.begin());
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && word_length(text) == text.size();
}

std::string printable(std::string_view text) {
  std::string shown(text);
  for (char& c : shown) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') c = '?';
  }
  return shown;
}

std::string with_escapes(std::string_view text, const std::map<char, std::string_view>& escapes) {
  std::string escaped;
  for (const char& c : text)
    escaped += escapes.contains(c) ? escapes.at(c) : std::string_view(&c, 1);
  return escaped;
}

std::optional<std::string> nearest_name(std::string_view text,
                                        const std::vector<std::string>& names) {
  constexpr std::size_t kLongestName = 100;
  const std::string wanted = lower_case(text.substr(0, kLongestName));
  std::optional<std::string> nearest;
  std::size_t least = wanted.size() / 3 + 2;
  for (const std::string& name : names) {
    const std::size_t distance = edit_distance(wanted, lower_case(name.substr(0, kLongestName)));
    if (distance < least && distance < wanted.size()) {
      least = distance;
      nearest = name;
    }
  }
  return nearest;
}

std::string unknown_name(std::string_view kind, std::string_view text,
                         const std::vector<std::string>& names) {
  const std::string start = fmt::format("unknown {} '{}'", kind, printable(text.substr(0, 100)));
  if (const auto nearest = nearest_name(text, names)) {
    return fmt::format("{}; did you mean '{}'?", start, *nearest);
  }
  return names.empty() ? start : fmt::format("{}; choose from {}", start, join(names, ", "));
}

std::string file_name_for(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  std::string name;
  bool lossy = false;
  for (const char c : lower_case(text)) {
    if (is_letter(c) || is_digit(c)) {
      name += c;
      continue;
    }
    lossy = lossy || static_cast<unsigned char>(c) > 127;
    if (!name.empty() && name.back() != '-') name += '-';
  }
  if (name.ends_with('-')) name.pop_back();
  if (lossy || name.empty() || name.size() > kLongest || is_reserved_on_windows(name)) {
    name = name.substr(0, kLongest) + (name.empty() ? "" : "-") + fingerprint(text).substr(8);
  }
  return name;
}

std::string fingerprint(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string shell_word(const std::string& text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@+";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string::npos) return text;
  return fmt::format("'{}'", with_escapes(text, {{'\'', R"('\'')"}}));
}

std::string format_time(double milliseconds) {
  const auto in_unit = [](double value, std::string_view unit) {
    return fmt::format("{:.{}f} {}", value, value < 10 ? 2 : (value < 100 ? 1 : 0), unit);
  };
  if (milliseconds < 1) return in_unit(milliseconds * 1e3, "us");
  return milliseconds < 1e3 ? in_unit(milliseconds, "ms") : in_unit(milliseconds / 1e3, "s");
}

std::string format_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i)
      line += fmt::format("{:{}}", row[i], widths[i] + 2);
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace hone
