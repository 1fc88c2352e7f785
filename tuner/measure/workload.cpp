#include "tuner/measure/workload.hpp"

#include <algorithm>

#include "family/family_reader.hpp"
#include "family/program_text.hpp"

namespace hone {

bool Workload::times_launches_apart() const {
  return family.clblast_tuner &&
         std::ranges::any_of(family.clblast_tuner->stages,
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
  workload.build_options = setup.options;
  std::set<std::string> launched;
  for (const Launch& launch : set.procedure.launches) launched.insert(launch.kernel);
  workload.body = with_only_kernels(source.body, launched);
  workload.source_hash = source.hash;
  workload.reference_source = precision_define +
                              read_family_sources(family, family.reference.files.prelude) +
                              read_family_sources(family, family.reference.files.sources);
  return workload;
}

Json to_json(const Workload& workload) {
  return Json::object({{"description", workload.family.text},
                       {"kernel_set", workload.kernel_set},
                       {"precision", number_of(workload.precision)},
                       {"borrowed", workload.borrowed},
                       {"seed", workload.seed},
                       {"least_samples", workload.least_samples},
                       {"preamble", workload.preamble},
                       {"body", workload.body},
                       {"reference_source", workload.reference_source},
                       {"build_options", workload.build_options},
                       {"library", workload.library},
                       {"scratch", workload.scratch}});
}

Workload workload_from(const JsonValue& json) {
  Workload workload;
  workload.family = parse_family(json["description"].text(), "the description");
  workload.kernel_set = json["kernel_set"].text();
  workload.precision = static_cast<Precision>(json["precision"].integer());
  workload.borrowed = json["borrowed"].named_integers();
  workload.seed = json["seed"].integer();
  workload.least_samples = json["least_samples"].integer();
  workload.preamble = json["preamble"].text();
  workload.body = json["body"].text();
  workload.reference_source = json["reference_source"].text();
  workload.build_options = json["build_options"].text();
  workload.library = json["library"].text();
  workload.scratch = json["scratch"].text();
  return workload;
}

}  // namespace hone
