#include "tuner/measure/worker/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "family/program_text.hpp"
#include "runtime/driver.hpp"
#include "tuner/measure/worker/runner.hpp"

namespace hone {
namespace {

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

}  // namespace

ArgumentCheck::Declared ArgumentCheck::declared(cl_kernel kernel, cl_uint index) {
  using Kind = Declared::Kind;
  Declared found;
  if (!tells_signatures(device_)) return found;
  const auto space = runtime::query_value<cl_uint>(clGetKernelArgInfo,
                                                   CL_KERNEL_ARG_ADDRESS_QUALIFIER, kernel, index);
  if (space == 0) return found;
  found.name =
      printable(runtime::query_string(clGetKernelArgInfo, CL_KERNEL_ARG_NAME, kernel, index));
  found.type_name =
      printable(runtime::query_string(clGetKernelArgInfo, CL_KERNEL_ARG_TYPE_NAME, kernel, index));
  const std::string& type = found.type_name;
  if (code_.empty()) {
    code_ = bare_code('\n' + workload_.preamble + workload_.body + workload_.reference_source +
                      workload_.setup_source);
  }
  const std::size_t end = std::min(type.find('*'), type.find(kVariantMark));
  found.types = meanings_of(std::string(trim(type.substr(0, end))), code_, 4);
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

bool ArgumentCheck::fits(const Declared& declared, const PlannedArgument& argument) const {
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
  if (const auto value = value_bytes(argument, workload_.precision)) {
    return declared.kind == Kind::kValue && may_be([&](ElementType type) {
             return type.bytes() == value->bytes.size() &&
                    have_same_components(type, value->type.value_or(type));
           });
  }
  const BufferSpec& buffer = workload_.family.buffers[std::get<BufferArgument>(argument).index];
  if (!buffer.image.empty()) {
    return declared.kind == (buffer.image.size() == 2 ? Kind::kImage2d : Kind::kImage3d);
  }
  // Scratch memory is for whatever a kernel keeps there.
  const bool is_raw = buffer.role == BufferSpec::Role::kScratch;
  return declared.kind == Kind::kBuffer && may_be([&](ElementType type) {
           return is_raw || may_point_to(type, buffer.type_in(workload_.precision));
         });
}

void ArgumentCheck::reject(const PlannedLaunch& launch, std::size_t index) const {
  const PlannedArgument& argument = launch.arguments[index];
  std::string given = std::holds_alternative<Sampler>(argument) ? "a sampler" : "local memory";
  if (const auto value = value_bytes(argument, workload_.precision)) {
    given = value->type ? "a value of type " + value->type->name()
                        : fmt::format("a struct of {} bytes", value->bytes.size());
  } else if (const auto* which = std::get_if<BufferArgument>(&argument)) {
    const BufferSpec& buffer = workload_.family.buffers[which->index];
    given = fmt::format(
        "the {} {}, of {}",
        buffer.image.empty() ? "buffer" : fmt::format("{}-D image", buffer.image.size()),
        buffer.name, buffer.type_in(workload_.precision).name());
  }
  const Declared& wanted = signatures_.at(launch.kernel)[index];
  throw Rejection{
      Status::kCompileError,
      wanted.type_name.empty()
          ? fmt::format("argument {} of the kernel {} does not take {}", index + 1, launch.kernel,
                        given)
          : fmt::format(
                "argument {} of the kernel {}, {}, has the type {}, but the description gives {}",
                index + 1, launch.kernel, wanted.name, wanted.type_name, given)};
}

void ArgumentCheck::check(cl_kernel kernel, const PlannedLaunch& launch) {
  const auto [entry, is_new] = signatures_.try_emplace(launch.kernel);
  std::vector<Declared>& signature = entry->second;
  if (is_new) {
    const auto count = runtime::query_value<cl_uint>(clGetKernelInfo, CL_KERNEL_NUM_ARGS, kernel);
    for (cl_uint i = 0; i < count; ++i) signature.push_back(declared(kernel, i));
  }
  if (signature.size() != launch.arguments.size()) {
    throw Rejection{Status::kCompileError,
                    fmt::format("{} takes {} arguments, and the description gives {}",
                                launch.kernel, signature.size(), launch.arguments.size())};
  }
  for (std::size_t i = 0; i < signature.size(); ++i) {
    if (!fits(signature[i], launch.arguments[i])) reject(launch, i);
  }
}

}  // namespace hone
