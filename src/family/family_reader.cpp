#include "family/family_reader.hpp"

#include <set>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "family/reading/description_reader.hpp"
#include "family/t1/t1.hpp"

namespace hone {
namespace {

constexpr int kFamilyVersion = 1;
constexpr std::size_t kMaxFamilyBytes = kMebibyte;
constexpr const char* kOwnSet = "own";  // of a description that names no kernel set

}  // namespace

Family DescriptionReader::read(const JsonValue& json, const std::filesystem::path& file) {
  if (const auto version = json.find("version")) {
    if (version->integer() > kFamilyVersion) {
      version->fail("the description is newer than this Hone reads; upgrade Hone");
    }
    version->integer(1, kFamilyVersion);
  }
  // clang-format off
  json.allow_keys({"$schema", "version", "name", "summary", "precisions", "parameters",
                   "constraints", "definitions", "sizes", "race_sizes", "problems", "scalars",
                   "buffers", "launches", "repeat", "local_memory", "work", "cost", "setup",
                   "reference", "kernel_sets", "prelude", "sources", "defines", "build_options",
                   "local_memory_limit", "variants_per_program", "borrows", "threshold", kForeignTunerKey});
  // clang-format on
  family_.file = file;
  read_identity(json);
  read_variables(json);
  read_problems(json);
  read_scalars(json);
  read_buffers(json["buffers"]);
  family_.constraints = constraints(json);
  read_work(json);
  read_helpers(json);
  read_kernel_sets(json);
  read_foreign_tuner(json);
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
  family_.precisions = {Precision::kSingle};
  if (!json.find("precisions")) return;
  std::set<Precision> precisions;
  for (const JsonValue& item : json["precisions"].items()) {
    const auto precision = find_precision(std::to_string(item.integer()));
    if (!precision) item.fail("expected 16, 32, 64, 3232 or 6464");
    precisions.insert(*precision);
  }
  if (precisions.empty()) json["precisions"].fail("the list is empty");
  family_.precisions.assign(precisions.begin(), precisions.end());
}

void DescriptionReader::read_kernel_sets(const JsonValue& json) {
  const auto sets = json.find("kernel_sets");
  if (!sets) {
    family_.kernel_sets[kOwnSet] = kernel_set(json, json);
    return;
  }
  for (const char* key : {"prelude", "sources", "defines", "build_options"}) {
    if (json.find(key)) json[key].fail("where there are kernel_sets, this belongs in each of them");
  }
  for (const auto& [name, set] : sets->members()) {
    if (!is_identifier(name)) set.fail("a set's name is letters, digits and underscores");
    set.allow_keys({"prelude", "sources", "defines", "build_options", "constraints", "local_memory",
                    "local_memory_limit", "launches", "repeat", "hazards", "calls_library"});
    family_.kernel_sets[name] = kernel_set(set, json);
  }
  if (family_.kernel_sets.empty()) sets->fail("expected at least one kernel set");
}

Family parse_family(std::string_view text, const std::string& origin,
                    const std::filesystem::path& file) {
  JsonValue json = JsonValue::parse(text, origin);
  T1Translation t1;
  if (is_t1(json)) {
    t1 = translate_t1(json);
    json = JsonValue::parse(t1.description, origin + ", as a Hone description");
  }
  Family family = DescriptionReader().read(json, file);
  family.budget_s = t1.budget_s;
  family.budget_evaluations = t1.budget_evaluations;
  family.notes = t1.notes;
  family.text = text;
  return family;
}

Family read_family(const std::filesystem::path& file) {
  return parse_family(read_text(file, kMaxFamilyBytes), file.string(), file);
}

}  // namespace hone
