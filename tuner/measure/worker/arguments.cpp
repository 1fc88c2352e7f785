#include "tuner/measure/worker/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "family/program_text.hpp"
#include "runtime/driver.hpp"
#include "tuner/measure/worker/runner.hpp"

namespace hone {
namespace {

// An argument as the kernel declares it.
struct Declared {
  enum class Kind { kUnknown, kValue, kBuffer, kLocal, kImage2d, kImage3d, kSampler };

  Kind kind = Kind::kUnknown;
  std::string name;
  std::string type_name;
  std::vector<ElementType> types;  // that it may be, or point to; empty if that is not known
};

// Drivers tell a typedef's name, not its meaning. Conditionals may give it several.
std::vector<ElementType> meanings_of(const std::string& name, std::string_view code, int depth) {
  if (const auto type = ElementType::find(name)) return {*type};
  std::vector<ElementType> types;
  if (depth == 0 || !is_identifier(name)) return types;
  for (std::size_t at = 0; (at = code.find(name, at + 1)) != std::string_view::npos;) {
    if (is_identifier(std::string{'_', code[at - 1]})) continue;
    if (!trim(code.substr(at + name.size())).starts_with(';')) continue;
    const std::size_t start = code.find_last_of(";{}\n", at) + 1;
    const std::string_view before = trim(code.substr(start, at - start));
    if (!before.starts_with("typedef ")) return {};
    const auto more = meanings_of(std::string(trim(before.substr(8))), code, depth - 1);
    if (more.empty()) return {};
    types.insert(types.end(), more.begin(), more.end());
  }
  return types;
}

// The sign does not count, as it does not in C.
bool have_same_components(ElementType a, ElementType b) {
  return a.is_integer() == b.is_integer() && a.component_bytes() == b.component_bytes();
}

// Any memory may be read as bytes, and halves are often moved as shorts.
bool may_point_to(ElementType declared, ElementType stored) {
  return have_same_components(declared, stored) || declared.component_bytes() == 1 ||
         (stored.component == Component::kHalf && declared.component_bytes() == 2);
}

Declared declaration_of(cl_kernel kernel, cl_uint index, std::string_view code) {
  using Kind = Declared::Kind;
  Declared found;
  const auto space = runtime::query_value<cl_uint>(clGetKernelArgInfo,
                                                   CL_KERNEL_ARG_ADDRESS_QUALIFIER, kernel, index);
  if (space == 0) return found;
  found.name =
      printable(runtime::query_string(clGetKernelArgInfo, CL_KERNEL_ARG_NAME, kernel, index));
  found.type_name =
      printable(runtime::query_string(clGetKernelArgInfo, CL_KERNEL_ARG_TYPE_NAME, kernel, index));
  const std::string& type = found.type_name;
  const std::size_t end = std::min(type.find('*'), type.find(kVariantMark));
  found.types = meanings_of(std::string(trim(type.substr(0, end))), code, 4);
  if (type.ends_with("image2d_t")) {
    found.kind = Kind::kImage2d;
  } else if (type.ends_with("image3d_t")) {
    found.kind = Kind::kImage3d;
  } else if (type == "sampler_t") {
    found.kind = Kind::kSampler;
  } else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
    found.kind = Kind::kLocal;
    found.type_name = "local " + type;
  } else if (type.ends_with('*') || (type.starts_with("image") && type.ends_with("_t"))) {
    // No description can give the other kinds of image.
    found.kind = type.ends_with('*') ? Kind::kBuffer : Kind::kSampler;
  } else if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    found.kind = Kind::kValue;
  }
  return found;
}

bool fits(const Declared& declared, const PlannedArgument& argument, const Workload& workload) {
  using Kind = Declared::Kind;
  if (declared.kind == Kind::kUnknown) return true;
  if (std::holds_alternative<LocalBytes>(argument)) return declared.kind == Kind::kLocal;
  if (std::holds_alternative<Sampler>(argument)) {
    // A sampler behind a typedef looks like a struct.
    return declared.kind == Kind::kSampler ||
           (declared.kind == Kind::kValue && declared.types.empty());
  }
  const auto may_be = [&](auto is_right) {
    return declared.types.empty() || std::ranges::any_of(declared.types, is_right);
  };
  if (const auto value = value_bytes(argument, workload.precision)) {
    const bool is_null = !value->type && value->bytes == std::string(sizeof(cl_mem), '\0');
    if (declared.kind == Kind::kBuffer) return is_null;
    return declared.kind == Kind::kValue && may_be([&](ElementType type) {
             return type.bytes() == value->bytes.size() &&
                    have_same_components(type, value->type.value_or(type));
           });
  }
  const BufferSpec& buffer = workload.family.buffers[std::get<BufferArgument>(argument).index];
  if (!buffer.image.empty()) {
    return declared.kind == (buffer.image.size() == 2 ? Kind::kImage2d : Kind::kImage3d);
  }
  // Scratch memory is for whatever a kernel keeps there.
  const bool is_raw = buffer.role == BufferSpec::Role::kScratch;
  return declared.kind == Kind::kBuffer && may_be([&](ElementType type) {
           return is_raw || may_point_to(type, buffer.type_in(workload.precision));
         });
}

std::string describe_argument(const PlannedArgument& argument, const Workload& workload) {
  if (const auto value = value_bytes(argument, workload.precision)) {
    return value->type ? "a value of type " + value->type->name()
                       : fmt::format("a struct of {} bytes", value->bytes.size());
  }
  const auto* which = std::get_if<BufferArgument>(&argument);
  if (which == nullptr)
    return std::holds_alternative<Sampler>(argument) ? "a sampler" : "local memory";
  const BufferSpec& buffer = workload.family.buffers[which->index];
  return fmt::format(
      "the {} {}, of {}",
      buffer.image.empty() ? "buffer" : fmt::format("{}-D image", buffer.image.size()), buffer.name,
      buffer.type_in(workload.precision).name());
}

}  // namespace

void check_arguments(const OpenDevice& device, const Workload& workload, cl_kernel kernel,
                     const PlannedLaunch& launch, std::optional<cl_uint> refused) {
  const auto count = runtime::query_value<cl_uint>(clGetKernelInfo, CL_KERNEL_NUM_ARGS, kernel);
  if (count != launch.arguments.size()) {
    throw Rejection{Status::kCompileError,
                    fmt::format("{} takes {} arguments, and the description gives {}",
                                launch.kernel, count, launch.arguments.size())};
  }
  const std::string code = bare_code('\n' + workload.preamble + workload.body +
                                     workload.reference_source + workload.setup_source);
  for (cl_uint i = 0; i < count; ++i) {
    const Declared wanted = tells_signatures(device) ? declaration_of(kernel, i, code) : Declared();
    if (i != refused && fits(wanted, launch.arguments[i], workload)) continue;
    const std::string fault = wanted.type_name.empty()
                                  ? " does not take"
                                  : fmt::format(", {}, has the type {}, but the description gives",
                                                wanted.name, wanted.type_name);
    throw Rejection{Status::kCompileError,
                    fmt::format("argument {} of the kernel {}{} {}", i + 1, launch.kernel, fault,
                                describe_argument(launch.arguments[i], workload))};
  }
}

}  // namespace hone
