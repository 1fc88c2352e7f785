#include "runtime/compile.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace hone::runtime {
namespace {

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

Owned<cl_program> built(Owned<cl_program> program, cl_device_id device,
                        const std::string& options) {
  const cl_int status =
      clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
  if (status == CL_INVALID_BUILD_OPTIONS) {
    throw Error("the driver refuses the build options " + options, CL_BUILD_PROGRAM_FAILURE);
  }
  if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY) {
    throw Error(shorten_log(query_string(clGetProgramBuildInfo, CL_PROGRAM_BUILD_LOG, program.get(),
                                         device)),
                CL_BUILD_PROGRAM_FAILURE);
  }
  require_success(status, "clBuildProgram");
  return program;
}

// Some of NVIDIA's instructions, such as wgmma, need a target like sm_90a, which no option of its
// OpenCL compiler selects. So a kernel writes them as comments:
// asm("//@wgmma.fence.sync.aligned;"). The compiler's binary is PTX text. It is built again without
// the marks, and for that target.
constexpr std::string_view kPtxMark = "//@";

// Empty if it has no marks.
std::string with_marked_instructions(std::string ptx) {
  constexpr std::string_view kTarget = ".target sm_";
  const std::size_t target = ptx.find(kTarget);
  if (target == std::string::npos || ptx.find(kPtxMark) == std::string::npos) return {};
  const std::size_t suffix =
      std::min(ptx.find_first_not_of("0123456789", target + kTarget.size()), ptx.size());
  if (ptx[suffix] != 'a') ptx.insert(suffix, "a");
  for (std::size_t at = 0; (at = ptx.find(kPtxMark, at)) != std::string::npos;) {
    ptx.replace(at, kPtxMark.size(), kPtxMark.size(), ' ');
  }
  return ptx;
}

}  // namespace

Owned<cl_program> build_source(cl_context context, cl_device_id device, const std::string& source,
                               const std::string& options) {
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  Owned<cl_program> program(clCreateProgramWithSource(context, 1, &text, nullptr, &status));
  require_success(status, "clCreateProgramWithSource");
  program = built(std::move(program), device, options);
  if (source.find(kPtxMark) == std::string::npos || identity_of(device).vendor != "NVIDIA") {
    return program;
  }
  const std::string ptx = with_marked_instructions(binary_of(program.get(), device));
  return ptx.empty() ? std::move(program) : build_binary(context, device, ptx, options);
}

Owned<cl_program> build_binary(cl_context context, cl_device_id device, std::string_view binary,
                               const std::string& options) {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  Owned<cl_program> program(
      clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr));
  if (!program) throw Error("the driver refuses the program's binary", CL_BUILD_PROGRAM_FAILURE);
  return built(std::move(program), device, options);
}

std::string binary_of(cl_program program, cl_device_id device) {
  const auto devices = query_list<cl_device_id>(clGetProgramInfo, CL_PROGRAM_DEVICES, program);
  const auto sizes = query_list<std::size_t>(clGetProgramInfo, CL_PROGRAM_BINARY_SIZES, program);
  const auto index = static_cast<std::size_t>(std::ranges::find(devices, device) - devices.begin());
  if (index >= devices.size() || index >= sizes.size() || sizes[index] == 0) return {};
  std::vector<std::string> binaries(sizes.size());
  std::vector<char*> places;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    binaries[i].resize(sizes[i]);
    places.push_back(binaries[i].data());
  }
  const cl_int status = clGetProgramInfo(program, CL_PROGRAM_BINARIES,
                                         places.size() * sizeof(char*), places.data(), nullptr);
  return status == CL_SUCCESS ? binaries[index] : "";
}

}  // namespace hone::runtime
