#include "family/family_reader.hpp"

#include <set>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "family/reading/description_reader.hpp"

namespace hone {
namespace {

constexpr int kFamilyVersion = 1;
constexpr std::size_t kMaxFamilyBytes = kMebibyte;

}  // namespace

Family DescriptionReader::read(const JsonValue& json) {
  if (json["version"].integer() > kFamilyVersion) {
    json["version"].fail("the description is newer than this Hone reads; upgrade Hone");
  }
  json["version"].integer(1, kFamilyVersion);
  json.allow_keys({"$schema",
                   "version",
                   "name",
                   "summary",
                   "precisions",
                   "parameters",
                   "constraints",
                   "definitions",
                   "sizes",
                   "race_sizes",
                   "scalars",
                   "buffers",
                   "launches",
                   "repeat",
                   "local_memory",
                   "work",
                   "reference",
                   "kernel_sets",
                   "variants_per_program",
                   "borrows",
                   "threshold",
                   "clblast_tuner"});
  read_identity(json);
  read_variables(json);
  read_data(json);
  family_.constraints = constraints(json);
  read_work(json["work"]);
  read_reference(json["reference"]);
  for (const auto& [name, set] : json["kernel_sets"].members()) {
    if (!is_identifier(name)) set.fail("a set's name is letters, digits and underscores");
    family_.kernel_sets[name] = kernel_set(set, json);
  }
  if (family_.kernel_sets.empty()) json["kernel_sets"].fail("expected at least one kernel set");
  if (const auto tuner = json.find("clblast_tuner")) read_clblast_tuner(*tuner);
  if (const auto variants = json.find("variants_per_program")) {
    family_.variants_per_program = static_cast<std::size_t>(variants->integer(1, 64));
  }
  family_.is_threshold = flag_of(json, "threshold");
  if (family_.is_threshold && family_.parameters.size() != 1) {
    json["threshold"].fail("a threshold family has exactly one parameter");
  }
  return std::move(family_);
}

void DescriptionReader::read_identity(const JsonValue& json) {
  family_.name = json["name"].text();
  if (!is_identifier(family_.name) || lower_case(family_.name) != family_.name ||
      family_.name.size() > 64) {
    json["name"].fail("expected up to 64 lower-case letters, digits and underscores");
  }
  family_.summary = json.text_or("summary");
  std::set<Precision> precisions;
  for (const JsonValue& item : json["precisions"].items()) {
    const auto precision = find_precision(std::to_string(item.integer()));
    if (!precision) item.fail("expected 16, 32, 64, 3232 or 6464");
    precisions.insert(*precision);
  }
  if (precisions.empty()) json["precisions"].fail("the list is empty");
  family_.precisions.assign(precisions.begin(), precisions.end());
}

Family parse_family(std::string_view text, const std::string& origin) {
  Family family = DescriptionReader().read(JsonValue::parse(text, origin));
  family.text = text;
  return family;
}

Family read_family(const std::filesystem::path& file) {
  Family family = parse_family(read_text(file, kMaxFamilyBytes), file.string());
  family.file = file;
  return family;
}

}  // namespace hone
