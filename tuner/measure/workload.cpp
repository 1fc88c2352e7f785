#include "tuner/measure/workload.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "family/data/data_file.hpp"
#include "family/family_reader.hpp"
#include "family/program_text.hpp"

namespace hone {
namespace {

void visit_workload(auto& workload, auto visit) {
  visit("kernel_set", workload.kernel_set);
  visit("seed", workload.seed);
  visit("least_samples", workload.least_samples);
  visit("preamble", workload.preamble);
  visit("body", workload.body);
  visit("reference_source", workload.reference_source);
  visit("setup_source", workload.setup_source);
  visit("build_options", workload.build_options);
  visit("library", workload.library);
  visit("scratch", workload.scratch);
  visit("vendor", workload.device.identity.vendor);
  visit("type", workload.device.identity.type);
  visit("architecture", workload.device.identity.architecture);
  visit("extensions", workload.device.extensions);
}

std::vector<std::filesystem::path> data_files(const Family& family) {
  std::vector<std::filesystem::path> files;
  for (const BufferSpec& buffer : family.buffers) {
    for (const Fill& fill : {buffer.fill, buffer.expected.value_or(Fill())}) {
      if (fill.kind == Fill::Kind::kFile) files.push_back(family.file.parent_path() / fill.file);
    }
  }
  return files;
}

}  // namespace

NamedValues Workload::defines(const Configuration& candidate, const NamedValues& sizes) const {
  return candidate_defines(family, set(), family.bind(candidate, problem(sizes)), borrowed);
}

NamedValues Workload::program_key(const Configuration& candidate, const NamedValues& sizes) const {
  NamedValues key = defines(candidate, sizes);
  // Some parameters only shape the launch. Other people's sources may paste a name together.
  if (family.file.empty() && kernel_set == kBuiltinSet) {
    std::erase_if(key, [&](const auto& define) {
      return preamble.find(define.first) == std::string::npos &&
             body.find(define.first) == std::string::npos;
    });
  }
  return key;
}

std::string Workload::candidate_text(const Configuration& candidate,
                                     const NamedValues& sizes) const {
  return text_with(defines(candidate, sizes));
}

std::string Workload::helper_text(const Helper& helper, const Configuration& candidate,
                                  const NamedValues& sizes) const {
  const std::string& source = &helper == &family.setup ? setup_source : reference_source;
  if (!helper.shares_defines) return source;
  Configuration values = family.fallback();
  for (const std::size_t i : helper.shared_parameters) values[i] = candidate[i];
  if (helper.files.sources.empty()) return candidate_text(values, sizes);
  return define_lines(set().defines) + define_lines(defines(values, sizes)) + source;
}

std::string Workload::helper_options(const Helper& helper) const {
  return helper.shares_defines ? build_options + ' ' + helper.build_options : helper.build_options;
}

bool Workload::times_launches_apart() const {
  return std::ranges::any_of(family.stages(),
                             [](const Stage& stage) { return stage.launch.has_value(); });
}

Workload assemble_workload(const Family& family, const std::string& kernel_set, Precision precision,
                           const BuildSetup& setup, const SourceReader& read_helpers) {
  Workload workload;
  static_cast<ProgramSource&>(workload) = assemble_source(family, kernel_set, precision, setup);
  workload.family = family;
  workload.kernel_set = kernel_set;
  workload.precision = precision;
  const auto source_of = [&](const SourceFiles& files) {
    return define_lines({{"PRECISION", number_of(precision)}}) +
           read_helpers(family, files.prelude) + read_helpers(family, files.sources);
  };
  workload.reference_source = source_of(family.reference.files);
  if (!family.setup.files.sources.empty()) workload.setup_source = source_of(family.setup.files);
  std::string hashed =
      family.text + without_line_marks(workload.reference_source + workload.setup_source);
  for (const auto& file : data_files(family)) hashed += fingerprint(read_file(file, kMaxDataBytes));
  workload.description_hash = fingerprint(hashed);
  return workload;
}

bool has_data_files(const Family& family) {
  return !data_files(family).empty();
}

Json to_json(const Workload& workload) {
  Json json = Json::object({{"description", workload.family.text},
                            {"file", workload.family.file.string()},
                            {"precision", number_of(workload.precision)},
                            {"borrowed", workload.borrowed},
                            {"library_setting", workload.library_setting}});
  visit_workload(workload, [&](const char* key, const auto& field) { json.set(key, field); });
  return json;
}

Workload workload_from(const JsonValue& json) {
  Workload workload;
  const std::string file = json["file"].text();
  const std::string origin =
      file.empty() ? "the description" : std::filesystem::path(file).filename().string();
  workload.family = parse_family(json["description"].text(), origin, file);
  read_field(json["precision"], workload.precision);
  workload.borrowed = json["borrowed"].named_values();
  workload.library_setting = json["library_setting"].named_values();
  visit_workload(workload, [&](const char* key, auto& field) { read_field(json[key], field); });
  return workload;
}

}  // namespace hone
