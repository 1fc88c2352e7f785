#include "tuner/clblast/sample_product.hpp"

#include <utility>

#include "base/error.hpp"
#include "family/family_reader.hpp"
#include "family/run_plan.hpp"
#include "preload/servings.hpp"

namespace hone {

SampleProduct::SampleProduct(cl::CommandQueue queue, Precision precision, const NamedValues& sizes)
    : queue_(std::move(queue)), precision_(precision), arguments_{{"alpha", 1.0}, {"beta", 0.0}} {
  const Family& family = *find_builtin_family(preload::kProductFamily);
  const Problem problem{precision, sizes, {}};
  sizes_ = family.all_sizes(problem);
  for (const auto& [name, size] : sizes_) arguments_.emplace_back(name, size);
  const std::vector<std::size_t> bytes = buffer_bytes(family, problem);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (family.buffers[i].role == BufferSpec::Role::kScratch) continue;
    const std::string& name = family.buffers[i].name;
    const cl::Buffer& buffer = buffers_[name] =
        cl::Buffer(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, bytes[i]);
    // An ordinary number in every precision.
    queue_.enqueueFillBuffer(buffer, cl_ushort{0x3c3c}, 0, bytes[i]);
    arguments_.emplace_back(name, buffer());
  }
}

void SampleProduct::enqueue_in(Library& library) const {
  const auto size = [&](const char* name) { return static_cast<std::size_t>(sizes_.at(name)); };
  const auto buffer = [&](const char* name) { return buffers_.at(name)(); };
  const auto transpose = [&](const char* name) {
    return static_cast<blas::Transpose>(static_cast<int>(blas::Transpose::kNo) + sizes_.at(name));
  };
  const auto call = [&](const char* routine, const auto&... matrices) {
    const int status = library.call(queue_(), precision_, routine, blas::Layout::kColumnMajor,
                                    transpose("transpose_a"), transpose("transpose_b"), size("m"),
                                    size("n"), size("k"), blas::Value(1), matrices...);
    if (status != 0) throw Error("CLBlast fails with {}", blas::describe_status(status));
  };
  if (size("batch") == 1) {
    call("gemm", buffer("a"), size("a_offset"), size("lda"), buffer("b"), size("b_offset"),
         size("ldb"), blas::Value(0), buffer("c"), size("c_offset"), size("ldc"));
  } else {
    call("gemmStridedBatched", buffer("a"), size("a_offset"), size("lda"), size("a_stride"),
         buffer("b"), size("b_offset"), size("ldb"), size("b_stride"), blas::Value(0), buffer("c"),
         size("c_offset"), size("ldc"), size("c_stride"), size("batch"));
  }
}

}  // namespace hone
