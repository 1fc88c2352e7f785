#include "runtime/extent.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace hone::runtime {
namespace {

std::size_t image_bytes(cl_mem image) {
  std::size_t bytes = 1;
  for (const cl_uint what : std::initializer_list<cl_uint>{CL_IMAGE_ELEMENT_SIZE, CL_IMAGE_WIDTH,
                                                           CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH}) {
    bytes *= std::max<std::size_t>(query_value<std::size_t>(clGetImageInfo, what, image), 1);
  }
  return bytes;
}

void check_buffer(const BufferSpec& spec, cl_mem buffer, std::size_t needed, cl_context context) {
  if (buffer == nullptr) {
    if (needed == 0 || (spec.role == BufferSpec::Role::kScratch && spec.image.empty())) return;
    refuse("the buffer " + spec.name + " is missing");
  }
  if (query_value<cl_context>(clGetMemObjectInfo, CL_MEM_CONTEXT, buffer) != context) {
    refuse(spec.name + " is not a buffer of the queue's context");
  }
  const std::size_t bytes = spec.image.empty() ? size_of(buffer) : image_bytes(buffer);
  if (bytes < needed) {
    refuse(fmt::format("the buffer {} has {} bytes, and these sizes need {}", spec.name, bytes,
                       needed));
  }
}

std::size_t in_bytes(const Expression& elements, const BufferSpec& spec, const Plan& plan,
                     const Call& call) {
  return static_cast<std::size_t>(elements.evaluate(plan.variables)) *
         spec.type_in(call.precision).bytes();
}

bool share_a_byte(const Plan& plan, const Call& call, std::size_t one, std::size_t other) {
  const auto one_origin =
      query_value<std::size_t>(clGetMemObjectInfo, CL_MEM_OFFSET, call.buffers[one]);
  const auto other_origin =
      query_value<std::size_t>(clGetMemObjectInfo, CL_MEM_OFFSET, call.buffers[other]);
  const auto is_before = [&](std::size_t end, std::size_t index, std::size_t start) {
    const BufferSpec& spec = call.family.buffers[index];
    return end <= start + in_bytes(spec.offset, spec, plan, call);
  };
  if (is_before(one_origin + plan.buffer_bytes.at(one), other, other_origin) ||
      is_before(other_origin + plan.buffer_bytes.at(other), one, one_origin)) {
    return false;
  }
  // The columns of two parts of one matrix take turns.
  const std::vector<ByteRange> others = ranges_used(plan, call, other);
  auto next = others.begin();
  for (const auto& [start, end] : ranges_used(plan, call, one)) {
    while (next != others.end() && other_origin + next->second <= one_origin + start) ++next;
    if (next != others.end() && other_origin + next->first < one_origin + end) return true;
  }
  return false;
}

}  // namespace

std::vector<ByteRange> ranges_used(const Plan& plan, const Call& call, std::size_t buffer) {
  const BufferSpec& spec = call.family.buffers[buffer];
  if (spec.sides.empty()) return {{0, plan.buffer_bytes.at(buffer)}};
  const std::size_t offset = in_bytes(spec.offset, spec, plan, call);
  std::vector<ByteRange> ranges = {{offset, offset + in_bytes(spec.sides[0], spec, plan, call)}};
  for (std::size_t side = 1; side < spec.sides.size(); ++side) {
    const std::size_t stride = in_bytes(spec.strides[side - 1], spec, plan, call);
    const std::int64_t count = stride == 0 ? 1 : spec.sides[side].evaluate(plan.variables);
    std::vector<ByteRange> copies;
    for (std::size_t i = 0; std::cmp_less(i, count); ++i) {
      for (const auto& [start, end] : ranges)
        copies.emplace_back(start + i * stride, end + i * stride);
    }
    std::ranges::sort(copies);
    ranges.clear();
    for (const ByteRange& range : copies) {
      if (ranges.empty() || ranges.back().second < range.first) ranges.push_back(range);
      ranges.back().second = std::max(ranges.back().second, range.second);
    }
  }
  return ranges;
}

cl_mem whole_buffer(cl_mem buffer) {
  auto* const parent = query_value<cl_mem>(clGetMemObjectInfo, CL_MEM_ASSOCIATED_MEMOBJECT, buffer);
  return parent != nullptr ? parent : buffer;
}

void check_call(const Plan& plan, const Call& call, cl_context context) {
  for (const PlanStep& step : plan.steps) call.require_scalars_of(*step.launch.source);
  const std::vector<BufferSpec>& specs = call.family.buffers;
  for (const auto& [index, bytes] : plan.buffer_bytes)
    check_buffer(specs[index], call.buffers[index], bytes, context);
  for (const auto& [one, bytes] : plan.buffer_bytes) {
    if (specs[one].role != BufferSpec::Role::kOutput || specs[one].sides.empty() || bytes == 0)
      continue;
    auto* const whole = whole_buffer(call.buffers[one]);
    for (const auto& [other, other_bytes] : plan.buffer_bytes) {
      if (other != one && !specs[other].sides.empty() &&
          whole_buffer(call.buffers[other]) == whole && share_a_byte(plan, call, one, other)) {
        refuse(fmt::format("the output {} overlaps {}", specs[one].name, specs[other].name));
      }
    }
  }
}

}  // namespace hone::runtime
