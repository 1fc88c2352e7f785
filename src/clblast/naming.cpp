#include "clblast/naming.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"

namespace hone {

std::string clblast_stored_name(std::string_view name) {
  name = name.substr(0, std::min(name.find('\0'), kClblastNameBytes));
  return std::string(name.substr(0, name.find_last_not_of(" \t\n\r\f\v") + 1));
}

std::string title_case(std::string_view family) {
  std::string title = lower_case(family);
  bool in_word = false;
  for (char& c : title) {
    const bool is_lower = c >= 'a' && c <= 'z';
    if (is_lower && !in_word) c = static_cast<char>(c - 'a' + 'A');
    in_word = is_lower;
  }
  return title;
}

std::string camel_case(std::string_view family) {
  std::string camel = title_case(family);
  std::erase(camel, '_');
  return camel;
}

std::optional<std::string> amd_architecture(const std::string& name) {
  constexpr std::string_view kChips[] = {
      "Baffin",  "Barts",   "Bonaire",    "Caicos",    "Capeverde", "Carrizo",  "Cayman",
      "Cedar",   "Cypress", "Devastator", "Ellesmere", "Fiji",      "Hainan",   "Hawaii",
      "Iceland", "Juniper", "Kalindi",    "Mullins",   "Oland",     "Pitcairn", "Redwood",
      "Spectre", "Stoney",  "Tahiti",     "Tonga",     "Turks"};
  if (name == "gfx803") return "Fiji";
  if (name == "gfx900") return "Vega";
  const bool is_chip = name.starts_with("gfx") || std::ranges::count(kChips, name) > 0;
  return is_chip ? std::optional(name) : std::nullopt;
}

bool has_no_board_name(const Device& device) {
  return device.vendor == "AMD" && !device.name.empty() &&
         amd_architecture(device.name).value_or(device.name) == device.architecture;
}

std::string library_fingerprint(const std::filesystem::path& file) {
  return "CLBlast " + fingerprint(read_file(file, 2048 * kMebibyte));
}

}  // namespace hone
