// Makes each kind of product in each precision, through the C interface and the C++ one, and prints
// how many elements are wrong. All numbers are small and whole, so every result is exact.
#include <clblast.h>
#include <clblast_c.h>
#include <clblast_half.h>

#include <array>
#include <complex>
#include <cstdio>
#include <cstring>
#include <type_traits>
#include <vector>

namespace {

using Number = std::complex<double>;
constexpr size_t kRows = 4;
constexpr size_t kColumns = 3;
constexpr size_t kDepth = 2;
constexpr size_t kStep = 16;

template <typename T>
T element(Number number) {
  if constexpr (std::is_same_v<T, cl_half>) {
    return FloatToHalf(static_cast<float>(number.real()));
  } else if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<T>(number.real());
  } else {
    return T(number);
  }
}

template <typename T>
Number number_of(T value) {
  if constexpr (std::is_same_v<T, cl_half>) {
    return HalfToFloat(value);
  } else {
    return Number(value);
  }
}

// c = alpha * conj(a') * b + beta * c, where `call` computes `batch` of them.
template <typename T, typename Call>
int count_wrong(cl_context context, cl_command_queue queue, size_t batch, Call call) {
  std::vector<T> given(3 * kStep);
  for (size_t i = 0; i < given.size(); ++i) {
    given[i] = element<T>({static_cast<double>(i * i % 5), static_cast<double>(i % 3)});
  }
  const size_t bytes = given.size() * sizeof(T);
  cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, given.data(), nullptr);
  cl_mem c = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, given.data(), nullptr);
  const T alpha = element<T>({2, 1});
  const T beta = element<T>({3, -1});
  if (static_cast<int>(call(alpha, beta, in, c)) != 0) return 1000;

  std::vector<T> found(given.size());
  clEnqueueReadBuffer(queue, c, CL_TRUE, 0, bytes, found.data(), 0, nullptr, nullptr);
  int wrong = 0;
  for (size_t at = 0; at < found.size(); ++at) {
    const size_t start = at / kStep * kStep;
    const size_t row = at % kStep % kRows;
    const size_t column = at % kStep / kRows;
    Number expected = number_of(given[at]);
    if (at / kStep < batch && column < kColumns) {
      expected *= number_of(beta);
      for (size_t i = 0; i < kDepth; ++i) {
        expected += number_of(alpha) * std::conj(number_of(given[start + row * kDepth + i])) *
                    number_of(given[start + 1 + column * kDepth + i]);
      }
    }
    wrong += number_of(found[at]) != expected ? 1 : 0;
  }
  return wrong;
}

template <typename T, typename CType>
void check(const char* name, cl_context context, cl_command_queue queue, auto c_gemm) {
  const auto columns = clblast::Layout::kColMajor;
  const auto turned = clblast::Transpose::kConjugate;
  const auto plain = clblast::Transpose::kNo;
  int wrong = count_wrong<T>(context, queue, 1, [&](T alpha, T beta, cl_mem in, cl_mem c) {
    std::array<CType, 2> scalars{};
    std::memcpy(scalars.data(), std::array{alpha, beta}.data(), sizeof scalars);
    return c_gemm(CLBlastLayoutColMajor, CLBlastTransposeConjugate, CLBlastTransposeNo, kRows,
                  kColumns, kDepth, scalars[0], in, 0, kDepth, in, 1, kDepth, scalars[1], c, 0,
                  kRows, &queue, nullptr);
  });
  wrong += count_wrong<T>(context, queue, 1, [&](T alpha, T beta, cl_mem in, cl_mem c) {
    return clblast::Gemm<T>(columns, turned, plain, kRows, kColumns, kDepth, alpha, in, 0, kDepth,
                            in, 1, kDepth, beta, c, 0, kRows, &queue);
  });
  wrong += count_wrong<T>(context, queue, 2, [&](T alpha, T beta, cl_mem in, cl_mem c) {
    return clblast::GemmStridedBatched<T>(columns, turned, plain, kRows, kColumns, kDepth, alpha,
                                          in, 0, kDepth, kStep, in, 1, kDepth, kStep, beta, c, 0,
                                          kRows, kStep, 2, &queue);
  });
  wrong += count_wrong<T>(context, queue, 2, [&](T alpha, T beta, cl_mem in, cl_mem c) {
    const std::array<size_t, 2> at = {0, kStep};
    const std::array<size_t, 2> b_at = {1, 1 + kStep};
    return clblast::GemmBatched<T>(columns, turned, plain, kRows, kColumns, kDepth,
                                   std::array{alpha, alpha}.data(), in, at.data(), kDepth, in,
                                   b_at.data(), kDepth, std::array{beta, beta}.data(), c, at.data(),
                                   kRows, 2, &queue);
  });
  std::printf("%s%d ", name, wrong);
}

}  // namespace

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  check<cl_half, cl_half>("H", context, queue, CLBlastHgemm);
  check<float, float>("S", context, queue, CLBlastSgemm);
  check<double, double>("D", context, queue, CLBlastDgemm);
  check<std::complex<float>, cl_float2>("C", context, queue, CLBlastCgemm);
  check<std::complex<double>, cl_double2>("Z", context, queue, CLBlastZgemm);
}
