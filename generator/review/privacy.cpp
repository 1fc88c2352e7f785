#include "generator/review/privacy.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "base/text.hpp"

namespace hone {
namespace {

constexpr std::string_view kPathEnds = " \t\r\n\"'<>,;()";

bool is_word_byte(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
}

std::string_view first_word(std::string_view text) {
  return text.substr(0, text.find_first_of(kPathEnds));
}

bool starts_a_path(std::string_view word) {
  if (word.size() < 3) return false;
  const bool has_drive = std::isalpha(static_cast<unsigned char>(word[0])) != 0 && word[1] == ':' &&
                         (word[2] == '\\' || word[2] == '/');
  const bool is_rooted = word[0] == '/' && (is_word_byte(word[1]) || word[1] == '.') &&
                         word.find('/', 2) != std::string_view::npos;
  return has_drive || is_rooted || word.starts_with("~/") || word.starts_with("\\\\");
}

// The length of the path that the text starts with, or 0.
std::size_t path_length(std::string_view text) {
  std::size_t length = first_word(text).size();
  if (!starts_a_path(text.substr(0, length))) return 0;
  // A folder's name may hold a blank.
  while (text.substr(length).starts_with(' ')) {
    const std::string_view next = first_word(text.substr(length + 1));
    if (next.starts_with('-') || next.find_first_of("/\\") == std::string_view::npos) break;
    length += 1 + next.size();
  }
  return length;
}

std::size_t name_length(std::string_view text, const std::vector<std::string>& names) {
  const auto run_from = [&](std::size_t at) {
    while (at < text.size() && (is_word_byte(text[at]) || text[at] == '.' || text[at] == '-')) ++at;
    return at;
  };
  // Not a processor's "CPU@2.20GHz".
  if (const std::size_t at = run_from(0);
      at > 0 && at + 1 < text.size() && text[at] == '@' &&
      std::isalpha(static_cast<unsigned char>(text[at + 1])) != 0) {
    return run_from(at + 1);
  }
  std::size_t longest = 0;
  for (const std::string& name : names) {
    if (text.starts_with(name) &&
        (text.size() == name.size() || !is_word_byte(text[name.size()]))) {
      longest = std::max(longest, name.size());
    }
  }
  return longest;
}

std::optional<std::string> find_below(const JsonValue& json, const std::vector<std::string>& names,
                                      bool is_free_text) {
  if (json.is_text()) {
    const std::string cleaned =
        without_private_text(json.text(), is_free_text ? names : std::vector<std::string>());
    return cleaned == json.text() ? std::nullopt : std::optional(json.place());
  }
  if (json.is_list()) {
    for (const JsonValue& item : json.items()) {
      if (auto place = find_below(item, names, is_free_text)) return place;
    }
  } else if (json.is_object()) {
    for (const auto& [key, value] : json.members()) {
      const bool is_free = key == "detail" || key == "notes" || key == "build_options";
      if (auto place = find_below(value, names, is_free)) return place;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> local_names() {
  std::vector<std::string> names;
  for (const char* variable : {"USER", "LOGNAME", "USERNAME", "HOSTNAME", "COMPUTERNAME"}) {
    if (const char* value = std::getenv(variable)) names.emplace_back(value);
  }
  for (const char* program : {"whoami", "hostname"}) {
    try {
      const std::string name(trim(os::run({program}, os::Process::Errors::kDiscard).output));
      names.insert(names.end(), {name, split(name, '.')[0]});
    } catch (const Error&) {
      continue;  // A small container may lack the program.
    }
  }
  // Shorter ones are also variables in a compiler's log, or were put there by this file.
  std::erase_if(names, [](const std::string& name) {
    return name.size() < 3 || name == "name" || name == "path";
  });
  return names;
}

std::string without_private_text(const std::string& text, const std::vector<std::string>& names) {
  constexpr std::size_t kLongestLook = 4096;
  std::string cleaned;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = std::string_view(text).substr(at, kLongestLook);
    const bool starts_word = at == 0 || !is_word_byte(text[at - 1]);
    const bool follows_flag = at >= 2 && text[at - 2] == '-' && (at == 2 || text[at - 3] == ' ');
    const bool is_relative = at > 0 && text[at - 1] == '.';
    const std::size_t path = (starts_word && !is_relative) || follows_flag ? path_length(rest) : 0;
    const std::size_t name = starts_word ? name_length(rest, names) : 0;
    if (path == 0 && name == 0) {
      cleaned += text[at++];
    } else {
      cleaned += path > 0 ? "<path>" : "<name>";
      at += path > 0 ? path : name;
    }
  }
  return cleaned;
}

void remove_private_text(Result& result, const std::vector<std::string>& names) {
  const auto clean = [&](std::string& text) { text = without_private_text(text, names); };
  clean(result.build_options);
  std::ranges::for_each(result.notes, clean);
  for (Measurement& measurement : result.measurements) clean(measurement.detail);
  for (std::vector<Race>* races : {&result.races, &result.checks}) {
    for (Race& race : *races) {
      for (Measurement& measurement : race.measurements) clean(measurement.detail);
    }
  }
  // A driver built from source may say where.
  for (std::string* version : {&result.details.driver_version, &result.details.platform_version}) {
    *version = without_private_text(*version, {});
  }
}

std::optional<std::string> find_private_text(const Run& run,
                                             const std::vector<std::string>& names) {
  return find_below(JsonValue::parse(run.text, run.origin), names, false);
}

}  // namespace hone
