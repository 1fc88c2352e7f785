// CLBlast and cuBLAS through their C interfaces. Both are loaded at run time, so that the benchmark
// builds without them.
#include "base/error.hpp"
#include "base/os/system.hpp"
#include "bench/calls/contenders.hpp"

namespace hone::bench {
namespace {

os::SharedLibrary load_first(const std::vector<std::string>& files) {
  for (std::size_t i = 0;; ++i) {
    try {
      return os::SharedLibrary(files[i]);
    } catch (const Error&) {
      if (i + 1 == files.size()) throw;
    }
  }
}

// A function that returns 0 for success. Its parameters have the types of the arguments.
class Function {
 public:
  Function(const os::SharedLibrary& library, std::string name)
      : name_(std::move(name)), address_(library.symbol(name_)) {
    if (address_ == nullptr) throw Error("the library lacks {}", name_);
  }

  template <typename... Arguments>
  void operator()(Arguments... arguments) const {
    const int status = reinterpret_cast<int (*)(Arguments...)>(address_)(arguments...);
    if (status != 0) throw Error("{} returned {}", name_, status);
  }

 private:
  std::string name_;
  void* address_;
};

// One matrix's sizes, in a library's type.
template <typename Size>
struct Layout {
  Layout(const NamedValues& sizes, const std::string& matrix)
      : offset(static_cast<Size>(sizes.at(matrix + "_offset"))),
        ld(static_cast<Size>(sizes.at("ld" + matrix))),
        stride(sizes.at(matrix + "_stride")) {}

  Size offset;
  Size ld;
  std::int64_t stride;
};

template <typename Size>
struct Product {
  Product(const NamedValues& sizes, int not_transposed)
      : m(static_cast<Size>(sizes.at("m"))),
        n(static_cast<Size>(sizes.at("n"))),
        k(static_cast<Size>(sizes.at("k"))),
        batch(static_cast<Size>(sizes.at("batch"))),
        transpose_a(not_transposed + (sizes.at("transpose_a") != 0 ? 1 : 0)),
        transpose_b(not_transposed + (sizes.at("transpose_b") != 0 ? 1 : 0)),
        a(sizes, "a"),
        b(sizes, "b"),
        c(sizes, "c") {}

  Size m, n, k, batch;
  int transpose_a, transpose_b;
  Layout<Size> a, b, c;
};

class Clblast : public OpenclContender {
 public:
  using OpenclContender::OpenclContender;

  std::string name() const override { return "CLBlast"; }

  void multiply(const NamedValues& sizes, std::size_t count) override {
    constexpr int kColumnMajor = 102;
    constexpr int kNotTransposed = 111;
    const Product<std::size_t> p(sizes, kNotTransposed);
    cl_event* const no_event = nullptr;
    for (std::size_t i = 0; i < count; ++i) {
      if (p.batch == 1) {
        gemm_(kColumnMajor, p.transpose_a, p.transpose_b, p.m, p.n, p.k, 1.0F, a_(), p.a.offset,
              p.a.ld, b_(), p.b.offset, p.b.ld, 0.0F, c_(), p.c.offset, p.c.ld, &queue_(),
              no_event);
      } else {
        batched_(kColumnMajor, p.transpose_a, p.transpose_b, p.m, p.n, p.k, 1.0F, a_(), p.a.offset,
                 p.a.ld, p.a.stride, b_(), p.b.offset, p.b.ld, p.b.stride, 0.0F, c_(), p.c.offset,
                 p.c.ld, p.c.stride, p.batch, &queue_(), no_event);
      }
    }
    queue_.finish();
  }

 private:
  os::SharedLibrary library_ = load_first(os::SharedLibrary::file_names("clblast"));
  Function gemm_{library_, "CLBlastSgemm"};
  Function batched_{library_, "CLBlastSgemmStridedBatched"};
};

// In its default mode, which computes in full single precision and never in TF32. The handle and
// the memory last until the process ends.
class Cublas : public Contender {
 public:
  Cublas(int device, const Matrices& matrices) {
    Function(cuda_, "cudaSetDevice")(device);
    Function(library_, "cublasCreate_v2")(&handle_);
    a_ = upload(matrices.a);
    b_ = upload(matrices.b);
    c_ = upload(matrices.c);
  }

  std::string name() const override { return "cuBLAS"; }

  void multiply(const NamedValues& sizes, std::size_t count) override {
    const Product<int> p(sizes, 0);
    const float alpha = 1;
    const float beta = 0;
    for (std::size_t i = 0; i < count; ++i) {
      if (p.batch == 1) {
        gemm_(handle_, p.transpose_a, p.transpose_b, p.m, p.n, p.k, &alpha, a_ + p.a.offset, p.a.ld,
              b_ + p.b.offset, p.b.ld, &beta, c_ + p.c.offset, p.c.ld);
      } else {
        batched_(handle_, p.transpose_a, p.transpose_b, p.m, p.n, p.k, &alpha, a_ + p.a.offset,
                 p.a.ld, p.a.stride, b_ + p.b.offset, p.b.ld, p.b.stride, &beta, c_ + p.c.offset,
                 p.c.ld, p.c.stride, p.batch);
      }
    }
    finish_();
  }

  std::vector<float> read_c(std::size_t elements) override {
    std::vector<float> c(elements);
    copy_(c.data(), c_, elements * sizeof(float), kToHost);
    return c;
  }

 private:
  static constexpr int kToDevice = 1;
  static constexpr int kToHost = 2;

  float* upload(const std::vector<float>& values) const {
    float* memory = nullptr;
    Function(cuda_, "cudaMalloc")(&memory, values.size() * sizeof(float));
    copy_(memory, values.data(), values.size() * sizeof(float), kToDevice);
    return memory;
  }

  os::SharedLibrary cuda_ = load_first({"libcudart.so.13", "libcudart.so.12", "libcudart.so"});
  os::SharedLibrary library_ = load_first({"libcublas.so.13", "libcublas.so.12", "libcublas.so"});
  Function copy_{cuda_, "cudaMemcpy"};
  Function finish_{cuda_, "cudaDeviceSynchronize"};
  Function gemm_{library_, "cublasSgemm_v2"};
  Function batched_{library_, "cublasSgemmStridedBatched"};
  void* handle_ = nullptr;
  float* a_ = nullptr;
  float* b_ = nullptr;
  float* c_ = nullptr;
};

}  // namespace

std::unique_ptr<Contender> load_clblast(const OpenDevice& device, const Matrices& matrices) {
  return std::make_unique<Clblast>(device, matrices);
}

std::unique_ptr<Contender> load_cublas(const OpenDevice& device, const Matrices& matrices) {
  if (device.info.identity.vendor != "NVIDIA") throw Error("the device is not NVIDIA's");
  return std::make_unique<Cublas>(static_cast<int>(device.info.index_in_platform), matrices);
}

}  // namespace hone::bench
