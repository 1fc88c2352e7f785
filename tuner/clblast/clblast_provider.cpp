#include "tuner/clblast/clblast_provider.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/checkout.hpp"
#include "clblast/naming.hpp"
#include "clblast/stage_sample.hpp"
#include "family/problems.hpp"
#include "preload/servings.hpp"
#include "space/family_space.hpp"
#include "tuner/clblast/routines/routine_check.hpp"

namespace hone {
namespace {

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

class ClblastProvider : public KernelProvider {
 public:
  ClblastProvider(ClblastOptions options, KnownRows rows, FoundLibrary library)
      : KernelProvider(kClblastSet, std::move(rows), std::move(library)),
        options_(std::move(options)) {}

  bool needs_half_arithmetic() const override { return true; }

  Workload workload(const Family& family, Precision precision,
                    const DeviceInfo& device) const override {
    if (const auto why = why_checkout_is_unsuitable(options_.checkout, family))
      throw Error("{}", *why);
    Workload assembled =
        assemble_workload(family, set(), precision,
                          {clblast_sources(options_.checkout), clblast_defines(device, precision),
                           clblast_options(device)});
    assembled.library = options_.library.string();
    return assembled;
  }

  std::vector<std::string> routines_to_verify(const Workload& workload) const override {
    if (!verifies()) return {};
    return narrow_routines(routines_sharing(workload.family.name, workload.precision),
                           options_.gemm_only);
  }

  std::optional<std::string> note(Precision /*precision*/) const override {
    if (verifies()) return std::nullopt;
    return "the winner was not verified in the library";
  }

 private:
  bool verifies() const { return !library().empty() && !options_.no_verify; }

  ClblastOptions options_;
};

class BuiltinProvider : public KernelProvider {
 public:
  BuiltinProvider(std::string file, const TuneOptions& options, KnownRows rows,
                  FoundLibrary library)
      : KernelProvider(kBuiltinSet, std::move(rows), std::move(library)),
        file_(std::move(file)),
        options_(options) {}

  bool has_rival(const Family& family) const override {
    return family.name == preload::kProductFamily;
  }

  Workload workload(const Family& family, Precision precision,
                    const DeviceInfo& device) const override {
    Workload assembled = KernelProvider::workload(family, precision, device);
    assembled.library = file_;
    if (!has_rival(family) || library().empty()) return assembled;
    NamedValues& setting = assembled.library_setting;
    if (std::filesystem::exists(options_.out)) {
      const preload::Circumstances now{device.identity, device.details.driver_version, library()};
      setting = preload::setting_of(preload::read_servings(options_.out, now).winners, precision);
    }
    if (const auto layout =
            options_.problems.empty() ? std::nullopt : listed_layout(options_.problems, family))
      setting[kLayoutColumn] = *layout;
    return assembled;
  }

 private:
  std::string file_;
  const TuneOptions& options_;
};

}  // namespace

std::unique_ptr<KernelProvider> make_clblast_provider(const ClblastOptions& options, KnownRows rows,
                                                      FoundLibrary library) {
  return std::make_unique<ClblastProvider>(options, std::move(rows), std::move(library));
}

std::unique_ptr<KernelProvider> make_builtin_provider(const ClblastOptions& clblast,
                                                      const TuneOptions& options, KnownRows rows,
                                                      FoundLibrary library) {
  return std::make_unique<BuiltinProvider>(clblast.library.string(), options, std::move(rows),
                                           std::move(library));
}

void list_clblast_candidates(TuneOptions& options, std::optional<double> fraction) {
  options.list = [fraction](const Family& family, const Problem& problem,
                            const std::vector<Rule>& rules) {
    if (!family.foreign_tuner) throw Error("CLBlast has no tuner for it");
    std::vector<Configuration> candidates;
    for (const Stage& stage : family.foreign_tuner->stages) {
      const Space space = stage_space(family, stage, problem, rules);
      std::vector<Configuration> members;
      for (auto member = space.next(std::nullopt); member; member = space.next(member))
        members.push_back(*member);
      members = sample_stage(family, stage, std::move(members),
                             fraction.value_or(static_cast<double>(stage.fraction)));
      candidates.insert(candidates.end(), members.begin(), members.end());
    }
    return candidates;
  };
}

std::vector<std::string> narrow_routines(std::vector<std::string> routines, bool gemm_only) {
  if (gemm_only && std::ranges::count(routines, "GEMM") > 0) return {"GEMM"};
  return routines;
}

}  // namespace hone
