#include <algorithm>

#include "base/error.hpp"
#include "family/embedded.hpp"
#include "family/family_reader.hpp"

namespace hone {

const std::vector<Family>& builtin_families() {
  // Never destroyed, so that exit handlers may use them.
  static const auto& families = *new std::vector<Family>([] {
    std::vector<Family> read;
    for (const auto& [path, text] : embedded_files()) {
      if (!path.ends_with("/family.json")) continue;
      read.push_back(parse_family(text, "kernels/" + path));
      if (path != read.back().name + "/family.json") {
        throw Error("kernels/{}: the name must be that of its folder", path);
      }
    }
    std::ranges::sort(read, {}, &Family::name);
    return read;
  }());
  return families;
}

std::map<std::string, std::vector<std::string>> builtin_choices() {
  std::map<std::string, std::vector<std::string>> choices;
  for (const Family& family : builtin_families()) choices["family"].push_back(family.name);
  for (const Precision precision : kPrecisions) {
    choices["precision"].push_back(std::to_string(number_of(precision)));
  }
  return choices;
}

const Family* find_builtin_family(std::string_view name) {
  const auto found = std::ranges::find(builtin_families(), name, &Family::name);
  return found == builtin_families().end() ? nullptr : &*found;
}

}  // namespace hone
