#include "tuner/clblast/sample_product.hpp"

#include <utility>

#include "base/error.hpp"
#include "family/family_reader.hpp"
#include "family/run_plan.hpp"
#include "preload/servings.hpp"

namespace hone {

SampleProduct::SampleProduct(cl::CommandQueue queue, Precision precision, const NamedValues& sizes,
                             Buffers& shared)
    : queue_(std::move(queue)), precision_(precision) {
  const Family& family = *find_builtin_family(preload::kProductFamily);
  const Problem problem{precision, sizes, {}};
  sizes_ = family.all_sizes(problem);
  const std::vector<std::size_t> bytes = buffer_bytes(family, problem);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (family.buffers[i].role == BufferSpec::Role::kScratch) continue;
    cl::Buffer& buffer = shared[family.buffers[i].name];
    if (buffer() != nullptr && buffer.getInfo<CL_MEM_SIZE>() >= bytes[i]) continue;
    buffer = cl::Buffer(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, bytes[i]);
    // An ordinary number in every precision.
    queue_.enqueueFillBuffer(buffer, cl_ushort{0x3c3c}, 0, bytes[i]);
  }
  buffers_ = shared;
}

std::vector<runtime::Argument> SampleProduct::arguments() const {
  std::vector<runtime::Argument> arguments = {{"alpha", 1.0}, {"beta", 0.0}};
  for (const auto& [name, size] : sizes_) arguments.emplace_back(name, size);
  for (const auto& [name, buffer] : buffers_) arguments.emplace_back(name, buffer());
  return arguments;
}

void SampleProduct::enqueue_in(Library& library, bool row_major) const {
  const std::string a = row_major ? "b" : "a";
  const std::string b = row_major ? "a" : "b";
  const auto size = [&](const std::string& name) {
    return static_cast<std::size_t>(sizes_.at(name));
  };
  const auto buffer = [&](const std::string& name) { return buffers_.at(name)(); };
  const auto transpose = [&](const std::string& name) {
    return static_cast<blas::Transpose>(static_cast<int>(blas::Transpose::kNo) +
                                        sizes_.at("transpose_" + name));
  };
  const auto call = [&](const char* routine, const auto&... matrices) {
    const int status =
        library.call(queue_(), precision_, routine,
                     row_major ? blas::Layout::kRowMajor : blas::Layout::kColumnMajor, transpose(a),
                     transpose(b), size(row_major ? "n" : "m"), size(row_major ? "m" : "n"),
                     size("k"), blas::Value(1), matrices...);
    if (status != 0) throw Error("CLBlast fails with {}", blas::describe_status(status));
  };
  if (size("batch") == 1) {
    call("gemm", buffer(a), size(a + "_offset"), size("ld" + a), buffer(b), size(b + "_offset"),
         size("ld" + b), blas::Value(0), buffer("c"), size("c_offset"), size("ldc"));
  } else {
    call("gemmStridedBatched", buffer(a), size(a + "_offset"), size("ld" + a), size(a + "_stride"),
         buffer(b), size(b + "_offset"), size("ld" + b), size(b + "_stride"), blas::Value(0),
         buffer("c"), size("c_offset"), size("ldc"), size("c_stride"), size("batch"));
  }
}

}  // namespace hone
