#include "tuner/measure/worker/device/compiler.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "family/program_text.hpp"
#include "runtime/compile.hpp"

namespace hone {

bool tells_signatures(const OpenDevice& device) {
  const std::string& version = device.info.details.platform_version;
  return !version.starts_with("OpenCL 1.0") && !version.starts_with("OpenCL 1.1");
}

Program compile(const OpenDevice& device, const std::string& source, const std::string& options) {
  const Stopwatch compiling;
  Program program;
  program.source_hash = fingerprint(source);
  // This option changes no code.
  const std::string all(trim(options + (tells_signatures(device) ? " -cl-kernel-arg-info" : "")));
  try {
    program.handle =
        runtime::build_source(device.context(), device.device(), source, all).release();
  } catch (const runtime::Error& error) {
    if (error.status() != CL_BUILD_PROGRAM_FAILURE) throw;
    program.log = error.what();
  }
  program.seconds = compiling.seconds();
  return program;
}

std::vector<Program> Compiler::programs_for(const Job& job, const NamedValues& sizes) {
  constexpr std::size_t kProgramsKept = 128;
  const Workload& workload = *job.workload;
  std::vector<Program> programs(job.candidates.size());
  std::vector<std::optional<Key>> keys(programs.size());
  std::vector<std::vector<std::size_t>> batches;
  const auto first_with_key = [&](std::size_t i) {
    return static_cast<std::size_t>(std::ranges::find(keys, keys[i]) - keys.begin());
  };
  for (std::size_t i = 0; i < programs.size(); ++i) {
    try {
      keys[i] = Key(&workload, workload.program_key(job.candidates[i], sizes));
    } catch (const Error& error) {
      programs[i].log = error.what();
      continue;
    }
    const auto kept = std::ranges::find(recent_, *keys[i], &std::pair<Key, Program>::first);
    if (kept != recent_.end()) programs[i] = kept->second;
    if (kept != recent_.end() || first_with_key(i) < i) continue;
    if (batches.empty() || batches.back().size() == workload.family.variants_per_program) {
      batches.emplace_back();
    }
    batches.back().push_back(i);
  }
  // The races at a family's sizes start together and need the same programs. In different orders,
  // each finds most of them in the driver's cache.
  Random(std::hash<std::string>()(to_text(sizes))).shuffle(batches);
  for (const std::vector<std::size_t>& batch : batches) {
    const bool shared = batch.size() > 1 && compile_together(job, sizes, batch, programs);
    for (const std::size_t i : batch) {
      if (!shared) {
        supervisor_.begin(Step::kCompile, i);
        programs[i] = compile(device_, workload.candidate_text(job.candidates[i], sizes),
                              workload.build_options);
      }
      recent_.emplace_back(keys[i].value(), programs[i]);
      if (recent_.size() > kProgramsKept) recent_.pop_front();
    }
  }
  for (std::size_t i = 0; i < programs.size(); ++i) {
    if (keys[i]) programs[i] = programs[first_with_key(i)];
  }
  return programs;
}

bool Compiler::compile_together(const Job& job, const NamedValues& sizes,
                                const std::vector<std::size_t>& which,
                                std::vector<Program>& programs) {
  const Workload& workload = *job.workload;
  std::vector<NamedValues> variants;
  variants.reserve(which.size());
  for (const std::size_t i : which) variants.push_back(workload.defines(job.candidates[i], sizes));
  const auto source = shared_program(workload.preamble, workload.body, variants);
  if (!source) return false;
  supervisor_.begin(Step::kCompile);
  const Program program = compile(device_, *source, workload.build_options);
  if (program.handle() == nullptr) return false;
  for (std::size_t i = 0; i < which.size(); ++i) {
    programs[which[i]] = {program.handle, variant_suffix(i), "",
                          program.seconds / static_cast<double>(which.size())};
  }
  return true;
}

}  // namespace hone
