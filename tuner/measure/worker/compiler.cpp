#include "tuner/measure/worker/compiler.hpp"

#include <algorithm>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "family/program_text.hpp"

namespace hone {
namespace {

constexpr std::size_t kProgramsKept = 64;

NamedValues defines_for(const Workload& workload, const Configuration& candidate) {
  NamedValues defines = name_values(workload.family.parameter_names(), candidate);
  defines.insert(workload.borrowed.begin(), workload.borrowed.end());
  return defines;
}

// From the first error on, and without the folders of the driver's temporary files, which would
// put a user's name into a result.
std::string shorten_log(const std::string& log) {
  constexpr std::size_t kMostLines = 8;
  constexpr std::size_t kLongestLine = 200;
  std::vector<std::string> lines;
  const bool names_an_error = lower_case(log).find("error") != std::string::npos;
  for (std::string line : split(log, '\n')) {
    if (lines.empty() && names_an_error && lower_case(line).find("error") == std::string::npos)
      continue;
    std::vector<std::string> words = split(line, ' ');
    for (std::string& word : words) {
      const std::size_t slash = word.find_last_of("/\\");
      if (slash != std::string::npos && word.find_first_of("/\\") != slash)
        word.erase(0, slash + 1);
    }
    line = printable(trim(join(words, " ")).substr(0, kLongestLine));
    if (!line.empty() && lines.size() < kMostLines) lines.push_back(line);
  }
  return lines.empty() ? "the compiler gave no reason" : join(lines, "\n");
}

}  // namespace

Program compile(const OpenDevice& device, const std::string& source, const std::string& options) {
  const Stopwatch compiling;
  Program program;
  const cl::Program handle(device.context, source);
  const cl_int status =
      clBuildProgram(handle(), 1, &device.device(), options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) {
    program.handle = handle;
  } else if (status == CL_INVALID_BUILD_OPTIONS) {
    program.log = "the driver refuses the build options " + options;
  } else if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY) {
    program.log = shorten_log(handle.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device.device));
  } else {
    throw cl::Error(status, "clBuildProgram");
  }
  program.seconds = compiling.seconds();
  return program;
}

std::vector<Program> Compiler::programs_for(const Job& job) {
  const Workload& workload = *job.workload;
  std::vector<Program> programs(job.candidates.size());
  std::vector<std::vector<std::size_t>> batches;
  for (std::size_t i = 0; i < programs.size(); ++i) {
    const auto kept = std::ranges::find(recent_, Key(&workload, job.candidates[i]),
                                        &std::pair<Key, Program>::first);
    if (kept != recent_.end()) {
      programs[i] = kept->second;
      continue;
    }
    if (batches.empty() || batches.back().size() == workload.family.variants_per_program) {
      batches.emplace_back();
    }
    batches.back().push_back(i);
  }
  for (const std::vector<std::size_t>& batch : batches) {
    const bool shared = batch.size() > 1 && compile_together(job, batch, programs);
    for (const std::size_t i : batch) {
      if (!shared) {
        supervisor_.begin(Step::kCompile, i);
        const std::string defines = define_lines(defines_for(workload, job.candidates[i]));
        programs[i] =
            compile(device_, workload.preamble + defines + workload.body, workload.build_options);
      }
      recent_.emplace_back(Key(&workload, job.candidates[i]), programs[i]);
      if (recent_.size() > kProgramsKept) recent_.pop_front();
    }
  }
  return programs;
}

bool Compiler::compile_together(const Job& job, const std::vector<std::size_t>& which,
                                std::vector<Program>& programs) {
  const Workload& workload = *job.workload;
  std::vector<NamedValues> variants;
  variants.reserve(which.size());
  for (const std::size_t i : which) variants.push_back(defines_for(workload, job.candidates[i]));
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
