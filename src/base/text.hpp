#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hone {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// The whole text as a number, or nothing. Never NaN or infinite.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

// How many letters, digits and underscores the text starts with.
std::size_t word_length(std::string_view text);
// Only those, and no digit first.
bool is_identifier(std::string_view text);

// With control characters replaced, so that foreign text cannot steer a terminal.
std::string printable(std::string_view text);

// With each of the map's characters replaced by its text.
std::string with_escapes(std::string_view text, const std::map<char, std::string_view>& escapes);

// The name that `text` is most likely a misspelling of.
std::optional<std::string> nearest_name(std::string_view text,
                                        const std::vector<std::string>& names);

// "unknown family 'pda'; did you mean 'pad'?", or with all names where none is near.
std::string unknown_name(std::string_view kind, std::string_view text,
                         const std::vector<std::string>& names);

// A file name that every system accepts and that stays inside its folder.
std::string file_name_for(std::string_view text);

// 16 hex digits that tell texts apart. Not for security.
std::string fingerprint(std::string_view text);

// "1 file", "2 files"
std::string counted(std::size_t count, std::string_view noun);

// As one word of a POSIX shell, for commands that are printed.
std::string shell_word(const std::string& text);

// In a fitting unit, such as "7.61 us".
std::string format_time(double milliseconds);

// Columns padded to line up, one line per row.
std::string format_table(const std::vector<std::vector<std::string>>& rows);

}  // namespace hone
