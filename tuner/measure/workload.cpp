#include "tuner/measure/workload.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "family/data/data_file.hpp"
#include "family/family_reader.hpp"
#include "family/program_text.hpp"

namespace hone {
namespace {

std::string joined_options(const std::string& first, const std::string& second) {
  return std::string(trim(first + ' ' + second));
}

std::string data_hashes(const Family& family) {
  std::string hashes;
  for (const BufferSpec& buffer : family.buffers) {
    for (const Fill& fill : {buffer.fill, buffer.expected.value_or(Fill())}) {
      if (fill.kind != Fill::Kind::kFile) continue;
      hashes += fingerprint(read_file(family.file.parent_path() / fill.file, kMaxDataBytes));
    }
  }
  return hashes;
}

}  // namespace

NamedValues Workload::defines(const Configuration& candidate, const NamedValues& sizes) const {
  return candidate_defines(family, set(), candidate, problem(sizes));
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
  return preamble + define_lines(defines(candidate, sizes)) + body;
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
  return joined_options(helper.shares_defines ? build_options : "", helper.build_options);
}

bool Workload::times_launches_apart() const {
  return std::ranges::any_of(family.stages(),
                             [](const Stage& stage) { return stage.launch.has_value(); });
}

Workload assemble_workload(const Family& family, const std::string& kernel_set, Precision precision,
                           const BuildSetup& setup) {
  Workload workload;
  workload.family = family;
  workload.kernel_set = kernel_set;
  workload.precision = precision;
  const KernelSet& set = workload.set();
  const KernelSource source = read_kernel_source(family, kernel_set, setup.read);
  const std::string precision_define = define_lines({{"PRECISION", number_of(precision)}});
  workload.preamble =
      precision_define + define_lines(set.defines) + define_lines(setup.defines) + source.prelude;
  workload.build_options = joined_options(setup.options, set.build_options);
  std::set<std::string> launched;
  for (const Launch& launch : set.procedure.launches) launched.insert(launch.kernel);
  for (const Helper* helper :
       std::initializer_list<const Helper*>{&family.setup, &family.reference}) {
    if (!helper->files.sources.empty()) continue;
    for (const Launch& launch : helper->procedure.launches) launched.insert(launch.kernel);
  }
  workload.body = with_only_kernels(source.body, launched);
  workload.source_hash = source.hash;
  const auto source_of = [&](const SourceFiles& files) {
    return precision_define + read_family_sources(family, files.prelude) +
           read_family_sources(family, files.sources);
  };
  workload.reference_source = source_of(family.reference.files);
  if (!family.setup.files.sources.empty()) workload.setup_source = source_of(family.setup.files);
  workload.description_hash = fingerprint(
      family.text + without_line_marks(workload.reference_source + workload.setup_source) +
      data_hashes(family));
  return workload;
}

Json to_json(const Workload& workload) {
  return Json::object({{"description", workload.family.text},
                       {"file", workload.family.file.string()},
                       {"kernel_set", workload.kernel_set},
                       {"precision", number_of(workload.precision)},
                       {"borrowed", workload.borrowed},
                       {"seed", workload.seed},
                       {"least_samples", workload.least_samples},
                       {"preamble", workload.preamble},
                       {"body", workload.body},
                       {"reference_source", workload.reference_source},
                       {"setup_source", workload.setup_source},
                       {"build_options", workload.build_options},
                       {"library", workload.library},
                       {"scratch", workload.scratch}});
}

Workload workload_from(const JsonValue& json) {
  Workload workload;
  const std::string file = json["file"].text();
  const std::string origin =
      file.empty() ? "the description" : std::filesystem::path(file).filename().string();
  workload.family = parse_family(json["description"].text(), origin, file);
  workload.kernel_set = json["kernel_set"].text();
  workload.precision = static_cast<Precision>(json["precision"].integer());
  workload.borrowed = json["borrowed"].named_values();
  workload.seed = json["seed"].integer();
  workload.least_samples = json["least_samples"].integer();
  workload.preamble = json["preamble"].text();
  workload.body = json["body"].text();
  workload.reference_source = json["reference_source"].text();
  workload.setup_source = json["setup_source"].text();
  workload.build_options = json["build_options"].text();
  workload.library = json["library"].text();
  workload.scratch = json["scratch"].text();
  return workload;
}

}  // namespace hone
