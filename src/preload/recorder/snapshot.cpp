#include "preload/recorder/snapshot.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "runtime/compile.hpp"

namespace hone::preload {
namespace {

using runtime::query_string;
using runtime::query_value;
using runtime::require_success;

// Returns the image's bytes.
std::size_t describe_image(cl_mem image, CapturedBuffer& buffer) {
  using enum Component;
  static const std::map<cl_uint, Component> kChannels = {
      {CL_SNORM_INT8, kChar},     {CL_UNORM_INT8, kUchar},      {CL_SNORM_INT16, kShort},
      {CL_UNORM_INT16, kUshort},  {CL_SIGNED_INT8, kChar},      {CL_UNSIGNED_INT8, kUchar},
      {CL_SIGNED_INT16, kShort},  {CL_UNSIGNED_INT16, kUshort}, {CL_SIGNED_INT32, kInt},
      {CL_UNSIGNED_INT32, kUint}, {CL_HALF_FLOAT, kHalf},       {CL_FLOAT, kFloat}};
  static const std::map<cl_uint, std::size_t> kOrders = {{CL_R, 1}, {CL_RG, 2}, {CL_RGBA, 4}};
  const auto shape = query_value<cl_uint>(clGetMemObjectInfo, CL_MEM_TYPE, image);
  if (shape != CL_MEM_OBJECT_IMAGE2D && shape != CL_MEM_OBJECT_IMAGE3D)
    throw Error("{} is a pipe, an array of images or an image of one dimension", buffer.name);
  const auto [order, channel] =
      query_value<cl_image_format>(clGetImageInfo, CL_IMAGE_FORMAT, image);
  if (!kOrders.contains(order) || !kChannels.contains(channel))
    throw Error("the image {} has packed channels, or others than R, RG or RGBA", buffer.name);
  buffer.type = {kChannels.at(channel), kOrders.at(order)};
  buffer.is_normalized = channel <= CL_UNORM_INT16;
  std::size_t bytes = buffer.type.bytes();
  for (const int side : {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH}) {
    if (side != CL_IMAGE_DEPTH || shape == CL_MEM_OBJECT_IMAGE3D)
      bytes *= buffer.image.emplace_back(
          query_value<std::size_t>(clGetImageInfo, static_cast<cl_uint>(side), image));
  }
  return bytes;
}

template <typename Handle>
Handle handle_in(const std::string& bytes) {
  Handle handle = nullptr;
  bytes.copy(reinterpret_cast<char*>(&handle), sizeof(void*));
  return handle;
}

}  // namespace

std::vector<Declaration> read_signature(cl_command_queue queue, const CapturedProgram& program,
                                        const std::string& kernel) {
  const runtime::QueueInfo info = runtime::inspect_queue(queue);
  const auto build = [&](const std::string& source) {
    return runtime::build_source(info.context, info.device, source,
                                 program.options + " -w -cl-kernel-arg-info");
  };
  runtime::Owned<cl_program> copy;
  for (const std::string& source : {with_typedefs_as_macros(program.source), program.source}) {
    try {
      if (!copy) copy = build(source);
    } catch (const runtime::Error& error) {
      if (source == program.source)
        throw Error("its source does not build alone: {}", error.what());
    }
  }
  cl_int status = CL_SUCCESS;
  const runtime::Owned<cl_kernel> function(clCreateKernel(copy.get(), kernel.c_str(), &status));
  require_success(status, "clCreateKernel");
  std::vector<Declaration> signature(
      query_value<cl_uint>(clGetKernelInfo, CL_KERNEL_NUM_ARGS, function.get()));
  for (cl_uint i = 0; i < signature.size(); ++i) {
    const auto ask = [&]<typename Value>(cl_uint what, Value) {
      return query_value<Value>(clGetKernelArgInfo, what, function.get(), i);
    };
    std::string name = query_string(clGetKernelArgInfo, CL_KERNEL_ARG_NAME, function.get(), i);
    // PoCL renames whatever is called like a built-in function.
    if (name.starts_with("_cl_")) name.erase(0, 4);
    signature[i] = {
        name, query_string(clGetKernelArgInfo, CL_KERNEL_ARG_TYPE_NAME, function.get(), i),
        ask(CL_KERNEL_ARG_ADDRESS_QUALIFIER, cl_uint{}),
        (ask(CL_KERNEL_ARG_TYPE_QUALIFIER, cl_bitfield{}) & CL_KERNEL_ARG_TYPE_CONST) != 0 ||
            ask(CL_KERNEL_ARG_ACCESS_QUALIFIER, cl_uint{}) == CL_KERNEL_ARG_ACCESS_READ_ONLY};
    if (signature[i].address_space == 0) throw Error("the driver does not tell its arguments");
  }
  return signature;
}

Snapshot::Snapshot(const KernelCall& call, const CapturedProgram& program,
                   const std::vector<Declaration>& signature, const GivenArguments& given) {
  launch_.kernel = query_string(clGetKernelInfo, CL_KERNEL_FUNCTION_NAME, call.kernel);
  launch_.program = program;
  const auto required = query_value<std::array<std::size_t, 3>>(
      clGetKernelWorkGroupInfo, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, call.kernel,
      runtime::inspect_queue(call.queue).device);
  const std::size_t* local = required[0] > 0 ? required.data() : call.local;
  for (cl_uint i = 0; i < call.dimensions; ++i) {
    launch_.global.push_back(call.global[i]);
    if (call.offset != nullptr) launch_.offset.at(i) = call.offset[i];
    if (local == nullptr) continue;
    if (local[i] == 0 || call.global[i] % local[i] != 0)
      throw Error("its work-groups are not all of one size");
    launch_.local.push_back(local[i]);
  }
  for (cl_uint i = 0; i < signature.size(); ++i) {
    if (!given.values.contains(i))
      throw Error("{} was set through an extension, as for unified shared memory",
                  signature[i].name);
    launch_.arguments.emplace_back(signature[i].name,
                                   argument_of(signature[i], given.values.at(i)));
  }
  std::size_t bytes = 0;
  for (const Region& region : regions_) bytes += region.size;
  if (bytes > kMaxCapturedBytes) {
    throw Error(
        "its buffers and images hold {} MiB, and the limit is {} MiB; record a smaller input",
        (bytes - 1) / kMebibyte + 1, kMaxCapturedBytes / kMebibyte);
  }
  if (call.wait_count > 0)
    require_success(clWaitForEvents(call.wait_count, call.waits), "clWaitForEvents");
  require_success(clFinish(call.queue), "clFinish");
  for (std::size_t i = 0; i < regions_.size(); ++i) launch_.buffers[i].before = read(call.queue, i);
}

const CapturedLaunch& Snapshot::finish(const KernelCall& call) {
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    CapturedBuffer& buffer = launch_.buffers[i];
    buffer.after = read(call.queue, i);
    // In a family each has memory of its own, which is the same while nothing shared changes.
    for (std::size_t other = 0; other < i; ++other) {
      const Region& a = regions_[i];
      const Region& b = regions_[other];
      const std::size_t from = std::max(a.start, b.start) - a.start;
      const std::size_t end = std::min(a.start + a.size, b.start + b.size);
      if (a.whole != b.whole || a.start + from >= end) continue;
      const std::size_t length = end - a.start - from;
      if (buffer.before.compare(from, length, buffer.after, from, length) != 0)
        throw Error("it writes where {} and {} overlap", launch_.buffers[other].name, buffer.name);
    }
  }
  const auto is_changed = [&] {
    return std::ranges::any_of(launch_.buffers, &CapturedBuffer::is_changed);
  };
  if (!is_changed()) clear_output();
  if (!is_changed())
    throw Error("it changed no buffer or image, so there would be nothing to check");
  return launch_;
}

// An earlier launch may have left the same answer, and then a kernel that does nothing would pass.
void Snapshot::clear_output() {
  if (regions_.size() < 2 || std::ranges::count(regions_, true, &Region::is_writable) != 1) return;
  const auto index = std::ranges::find(regions_, true, &Region::is_writable) - regions_.begin();
  CapturedBuffer& output = launch_.buffers[static_cast<std::size_t>(index)];
  std::ranges::fill(output.before, '\0');
  launch_.remark = output.name + " held the answer before the launch, so it starts as zeros here";
}

PlannedArgument Snapshot::argument_of(const Declaration& declared,
                                      const GivenArguments::Value& value) {
  const std::string_view name = trim(declared.type);
  const auto type = ElementType::find(trim(name.substr(0, name.find('*'))));
  if (declared.address_space == CL_KERNEL_ARG_ADDRESS_LOCAL) return LocalBytes{value.size};
  if (name == "queue_t") throw Error("{} is a queue on the device", declared.name);
  if (name == "sampler_t") {
    const auto ask = [&](cl_uint what) {
      return query_value<cl_uint>(clGetSamplerInfo, what, handle_in<cl_sampler>(value.bytes));
    };
    return Sampler{ask(CL_SAMPLER_NORMALIZED_COORDS) != 0,
                   Sampler::Addressing(ask(CL_SAMPLER_ADDRESSING_MODE) - CL_ADDRESS_NONE),
                   ask(CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR};
  }
  const bool is_image = name.ends_with("image2d_t") || name.ends_with("image3d_t");
  if (declared.address_space == CL_KERNEL_ARG_ADDRESS_PRIVATE && !is_image)
    return ValueBytes{value.bytes, type};
  cl_mem memory = handle_in<cl_mem>(value.bytes);
  if (memory == nullptr) return ValueBytes{std::string(sizeof(void*), '\0'), std::nullopt};
  return add_memory(declared, type.value_or(ElementType{Component::kUchar}), memory);
}

BufferArgument Snapshot::add_memory(const Declaration& declared, ElementType type, cl_mem memory) {
  CapturedBuffer buffer{declared.name, type};
  const auto flags = query_value<cl_mem_flags>(clGetMemObjectInfo, CL_MEM_FLAGS, memory);
  Region region{memory, memory, 0, runtime::size_of(memory),
                !declared.is_const && (flags & CL_MEM_READ_ONLY) == 0};
  if (query_value<cl_uint>(clGetMemObjectInfo, CL_MEM_TYPE, memory) != CL_MEM_OBJECT_BUFFER) {
    region.size = describe_image(memory, buffer);
  } else if (cl_mem whole =
                 query_value<cl_mem>(clGetMemObjectInfo, CL_MEM_ASSOCIATED_MEMOBJECT, memory)) {
    region.whole = whole;
    region.start = query_value<std::size_t>(clGetMemObjectInfo, CL_MEM_OFFSET, memory);
  }
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    const Region& known = regions_[i];
    if (known.whole != region.whole || known.start != region.start || known.size != region.size)
      continue;
    // A pointer to bytes takes a buffer of any type.
    if (launch_.buffers[i].type.bytes() == 1) launch_.buffers[i].type = buffer.type;
    regions_[i].is_writable |= region.is_writable;
    return {i};
  }
  regions_.push_back(region);
  launch_.buffers.push_back(buffer);
  return {regions_.size() - 1};
}

// Through a copy, since the host may have no right to read the original.
std::string Snapshot::read(cl_command_queue queue, std::size_t index) const {
  const Region& region = regions_[index];
  cl_int status = CL_SUCCESS;
  const runtime::Owned<cl_mem> copy(clCreateBuffer(
      runtime::inspect_queue(queue).context, CL_MEM_READ_WRITE, region.size, nullptr, &status));
  require_success(status, "clCreateBuffer");
  const std::array<std::size_t, 3> origin{};
  std::vector<std::size_t> sides = launch_.buffers[index].image;
  const bool is_image = !sides.empty();
  sides.resize(3, 1);
  cl_event copied = nullptr;
  require_success(is_image
                      ? clEnqueueCopyImageToBuffer(queue, region.memory, copy.get(), origin.data(),
                                                   sides.data(), 0, 0, nullptr, &copied)
                      : clEnqueueCopyBuffer(queue, region.memory, copy.get(), 0, 0, region.size, 0,
                                            nullptr, &copied),
                  "copying its memory");
  const runtime::Owned<cl_event> owner(copied);
  std::string bytes(region.size, '\0');
  require_success(clEnqueueReadBuffer(queue, copy.get(), CL_TRUE, 0, bytes.size(), bytes.data(), 1,
                                      &copied, nullptr),
                  "clEnqueueReadBuffer");
  return bytes;
}

}  // namespace hone::preload
