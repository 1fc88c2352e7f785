#include "tuner/measure/workload.hpp"

#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/sources.hpp"
#include "family/family_reader.hpp"
#include "family/kernel_source.hpp"
#include "family/program_text.hpp"

namespace hone {
namespace {

namespace fs = std::filesystem;

// What CLBlast's library defines for a device.
NamedValues clblast_defines(const DeviceInfo& device, Precision precision) {
  const std::string& vendor = device.details.reported_vendor;
  const bool amd = device.identity.vendor == "AMD" || vendor == "AuthenticAMD";
  const bool nvidia = device.identity.vendor == "NVIDIA";
  const bool arm = vendor == "ARM";
  const bool qualcomm = vendor == "QUALCOMM";
  const bool gpu = device.identity.type == "GPU";
  const bool single = precision == Precision::kSingle;
  NamedValues defines;
  if (nvidia || arm || qualcomm) defines["USE_INLINE_KEYWORD"] = 1;
  if (gpu && (amd || qualcomm)) defines["USE_CL_MAD"] = 1;
  if (gpu && amd) defines["USE_STAGGERED_INDICES"] = 1;
  if (gpu && (arm || qualcomm)) defines["GLOBAL_MEM_FENCE"] = 1;
  if (qualcomm) defines["RELAX_WORKGROUP_SIZE"] = 1;
  if (gpu && device.has_extension("cl_intel_subgroups") &&
      (single || precision == Precision::kHalf)) {
    defines["USE_SUBGROUP_SHUFFLING"] = defines["SUBGROUP_SHUFFLING_INTEL"] = 1;
  }
  if (gpu && nvidia && single) {
    const std::string& architecture = device.identity.architecture;
    const bool volta = architecture.starts_with("SM") && parse_real(architecture.substr(2)) >= 7;
    defines["USE_SUBGROUP_SHUFFLING"] = 1;
    defines[volta ? "SUBGROUP_SHUFFLING_NVIDIA_POST_VOLTA"
                  : "SUBGROUP_SHUFFLING_NVIDIA_PRE_VOLTA"] = 1;
  }
  return defines;
}

std::string clblast_options(const DeviceInfo& device) {
  std::string options =
      device.has_extension("cl_intel_subgroups") ? "-cl-std=CL1.2" : "-cl-std=CL1.1";
  const char* extra = std::getenv("CLBLAST_BUILD_OPTIONS");
  if (extra != nullptr && !trim(extra).empty()) options += fmt::format(" {}", trim(extra));
  return options;
}

}  // namespace

Workload assemble_workload(const Family& family, const std::string& kernel_set, Precision precision,
                           const DeviceInfo& device, const fs::path& checkout) {
  Workload workload;
  workload.family = family;
  workload.kernel_set = kernel_set;
  workload.precision = precision;
  const KernelSet& set = workload.set();
  const bool is_clblast = kernel_set == kClblastSet;
  const KernelSource source = read_kernel_source(
      family, kernel_set, is_clblast ? clblast_sources(checkout) : read_family_sources);

  const std::string precision_define = define_lines({{"PRECISION", number_of(precision)}});
  workload.preamble = precision_define + define_lines(set.defines);
  if (is_clblast) {
    workload.preamble += define_lines(clblast_defines(device, precision));
    workload.build_options = clblast_options(device);
  }
  workload.preamble += source.prelude;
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
