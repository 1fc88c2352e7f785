// CLBlast, cuBLAS and OpenBLAS through their C interfaces. They are loaded at run time, so that the
// benchmark builds without them.
#include <map>

#include "base/error.hpp"
#include "base/os/system.hpp"
#include "bench/calls/contenders.hpp"
#include "family/data/elements.hpp"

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

// A function whose parameters have the types of the arguments.
class Function {
 public:
  Function(const os::SharedLibrary& library, std::string name)
      : name_(std::move(name)), address_(library.symbol(name_)) {
    if (address_ == nullptr) throw Error("the library lacks {}", name_);
  }

  template <typename... Arguments>
  void without_status(Arguments... arguments) const {
    reinterpret_cast<void (*)(Arguments...)>(address_)(arguments...);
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

constexpr int kColumnMajor = 102;
constexpr int kNotTransposed = 111;

// With which BLAS names its routines.
char letter_of(Precision precision) {
  if (precision == Precision::kHalf) return 'h';
  if (is_complex(precision)) return component_bytes(precision) == 4 ? 'c' : 'z';
  return precision == Precision::kSingle ? 's' : 'd';
}

// Calls `action` with 1 and 0 in the precision's type.
template <typename Action>
void with_one_and_zero(Precision precision, Action action) {
  const char letter = letter_of(precision);
  if (letter == 'h') action(Half(1.0F).bits, Half(0.0F).bits);
  if (letter == 's') action(1.0F, 0.0F);
  if (letter == 'd') action(1.0, 0.0);
  if (letter == 'c') action(cl_float2{{1, 0}}, cl_float2{{0, 0}});
  if (letter == 'z') action(cl_double2{{1, 0}}, cl_double2{{0, 0}});
}

// Where a matrix of a batch starts in its buffer.
char* start_of(char* buffer, const Layout<int>& layout, Precision precision, int index = 0) {
  return buffer +
         static_cast<std::size_t>(layout.offset + index * layout.stride) * element_bytes(precision);
}

class Clblast : public OpenclContender {
 public:
  Clblast(const OpenDevice& device, const Matrices& matrices)
      : OpenclContender(device, matrices), precision_(matrices.precision) {}

  std::string name() const override { return "CLBlast"; }

  void multiply(const NamedValues& sizes, std::size_t count) override {
    const Product<std::size_t> p(sizes, kNotTransposed);
    cl_event* const no_event = nullptr;
    with_one_and_zero(precision_, [&](auto one, auto zero) {
      for (std::size_t i = 0; i < count; ++i) {
        if (p.batch == 1) {
          gemm_(kColumnMajor, p.transpose_a, p.transpose_b, p.m, p.n, p.k, one, a_(), p.a.offset,
                p.a.ld, b_(), p.b.offset, p.b.ld, zero, c_(), p.c.offset, p.c.ld, &queue_(),
                no_event);
        } else {
          batched_(kColumnMajor, p.transpose_a, p.transpose_b, p.m, p.n, p.k, one, a_(), p.a.offset,
                   p.a.ld, p.a.stride, b_(), p.b.offset, p.b.ld, p.b.stride, zero, c_(), p.c.offset,
                   p.c.ld, p.c.stride, p.batch, &queue_(), no_event);
        }
      }
    });
    queue_.finish();
  }

 private:
  Precision precision_;
  os::SharedLibrary library_ = load_first(os::SharedLibrary::file_names("clblast"));
  std::string routine_ =
      fmt::format("CLBlast{}gemm", static_cast<char>(letter_of(precision_) - 'a' + 'A'));
  Function gemm_{library_, routine_};
  Function batched_{library_, routine_ + "StridedBatched"};
};

// It sums halves in single precision, and never uses TF32. The handle and the memory last until the
// process ends.
class Cublas : public Contender {
 public:
  Cublas(int device, const Matrices& matrices) : precision_(matrices.precision) {
    Function(cuda_, "cudaSetDevice")(device);
    Function(library_, "cublasCreate_v2")(&handle_);
    a_ = upload(matrices.a);
    b_ = upload(matrices.b);
    c_ = upload(matrices.c);
  }

  std::string name() const override { return "cuBLAS"; }

  void multiply(const NamedValues& sizes, std::size_t count) override {
    constexpr int kDefaultAlgorithm = -1;
    // CUDA's numbers for the types.
    const int type = std::map<char, int>{{'s', 0}, {'d', 1}, {'h', 2}, {'c', 4}, {'z', 5}}.at(
        letter_of(precision_));
    const int sums = component_bytes(precision_) == 8 ? kSumsInDouble : kSumsInSingle;
    const std::string one = scalar_bytes(1, precision_);
    const std::string zero = scalar_bytes(0, precision_);
    const Product<int> p(sizes, 0);
    const char* a = start_of(a_, p.a, precision_);
    const char* b = start_of(b_, p.b, precision_);
    char* c = start_of(c_, p.c, precision_);
    for (std::size_t i = 0; i < count; ++i) {
      if (p.batch == 1) {
        gemm_(handle_, p.transpose_a, p.transpose_b, p.m, p.n, p.k, one.data(), a, type, p.a.ld, b,
              type, p.b.ld, zero.data(), c, type, p.c.ld, sums, kDefaultAlgorithm);
      } else {
        batched_(handle_, p.transpose_a, p.transpose_b, p.m, p.n, p.k, one.data(), a, type, p.a.ld,
                 p.a.stride, b, type, p.b.ld, p.b.stride, zero.data(), c, type, p.c.ld, p.c.stride,
                 p.batch, sums, kDefaultAlgorithm);
      }
    }
    finish_();
  }

  std::string read_c(std::size_t bytes) override {
    std::string c(bytes, '\0');
    copy_(c.data(), c_, bytes, kToHost);
    return c;
  }

 private:
  static constexpr int kToDevice = 1;
  static constexpr int kToHost = 2;
  static constexpr int kSumsInSingle = 68;
  static constexpr int kSumsInDouble = 70;

  char* upload(const std::string& bytes) const {
    char* memory = nullptr;
    Function(cuda_, "cudaMalloc")(&memory, bytes.size());
    copy_(memory, bytes.data(), bytes.size(), kToDevice);
    return memory;
  }

  Precision precision_;
  os::SharedLibrary cuda_ = load_first({"libcudart.so.13", "libcudart.so.12", "libcudart.so"});
  os::SharedLibrary library_ = load_first({"libcublas.so.13", "libcublas.so.12", "libcublas.so"});
  Function copy_{cuda_, "cudaMemcpy"};
  Function finish_{cuda_, "cudaDeviceSynchronize"};
  Function gemm_{library_, "cublasGemmEx"};
  Function batched_{library_, "cublasGemmStridedBatchedEx"};
  void* handle_ = nullptr;
  char* a_ = nullptr;
  char* b_ = nullptr;
  char* c_ = nullptr;
};

class Openblas : public Contender {
 public:
  explicit Openblas(Matrices matrices) : matrices_(std::move(matrices)) {}

  std::string name() const override { return "OpenBLAS"; }

  void multiply(const NamedValues& sizes, std::size_t count) override {
    const Product<int> p(sizes, kNotTransposed);
    const Precision precision = matrices_.precision;
    const auto call = [&](auto one, auto zero) {
      for (std::size_t i = 0; i < count; ++i) {
        for (int index = 0; index < p.batch; ++index) {
          gemm_.without_status(kColumnMajor, p.transpose_a, p.transpose_b, p.m, p.n, p.k, one,
                               start_of(matrices_.a.data(), p.a, precision, index), p.a.ld,
                               start_of(matrices_.b.data(), p.b, precision, index), p.b.ld, zero,
                               start_of(matrices_.c.data(), p.c, precision, index), p.c.ld);
        }
      }
    };
    // CBLAS takes complex numbers by their address.
    with_one_and_zero(precision, [&](auto one, auto zero) {
      is_complex(precision) ? call(&one, &zero) : call(one, zero);
    });
  }

  std::string read_c(std::size_t bytes) override { return matrices_.c.substr(0, bytes); }

 private:
  Matrices matrices_;
  os::SharedLibrary library_ = load_first({"libopenblas.so.0", "libopenblas.so"});
  Function gemm_{library_, fmt::format("cblas_{}gemm", letter_of(matrices_.precision))};
};

}  // namespace

std::unique_ptr<Contender> load_clblast(const OpenDevice& device, const Matrices& matrices) {
  if (matrices.precision == Precision::kHalf &&
      device.info.details.extensions.find("cl_khr_fp16") == std::string::npos) {
    throw Error("it needs cl_khr_fp16, which the device lacks");
  }
  return std::make_unique<Clblast>(device, matrices);
}

std::unique_ptr<Contender> load_cublas(const OpenDevice& device, const Matrices& matrices) {
  if (device.info.identity.vendor != "NVIDIA") throw Error("the device is not NVIDIA's");
  return std::make_unique<Cublas>(static_cast<int>(device.info.index_in_platform), matrices);
}

std::unique_ptr<Contender> load_openblas(const OpenDevice& device, const Matrices& matrices) {
  if (device.info.identity.type != "CPU") throw Error("the device is no processor");
  return std::make_unique<Openblas>(matrices);
}

}  // namespace hone::bench
