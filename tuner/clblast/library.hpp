#pragma once

#include <CL/cl.h>
#include <CL/cl_half.h>

#include <complex>
#include <cstddef>
#include <filesystem>
#include <string>
#include <type_traits>
#include <vector>

#include "base/os/system.hpp"
#include "base/values.hpp"
#include "family/precision.hpp"

namespace hone {
namespace blas {

using Value = std::complex<double>;

// The values of CLBlast's C interface.
enum class Layout { kRowMajor = 101, kColumnMajor };
enum class Transpose { kNo = 111, kYes, kConjugate };
enum class Triangle { kUpper = 121, kLower };
enum class Diagonal { kNonUnit = 131, kUnit };
enum class Side { kLeft = 141, kRight };
enum class KernelMode { kCrossCorrelation = 151, kConvolution };

// An argument as the C function for elements of type Number takes it. A Value becomes a Number, a
// double its real type, and a list of Values an array of Numbers.
template <typename Number, typename Argument>
auto convert(const Argument& argument) {
  constexpr bool kComplex = !std::is_arithmetic_v<Number>;
  if constexpr (std::is_same_v<Argument, double>) {
    if constexpr (std::is_same_v<Number, cl_half>) {
      return cl_half_from_double(argument, CL_HALF_RTE);
    } else if constexpr (sizeof(Number) == sizeof(float) * (kComplex ? 2 : 1)) {
      return static_cast<float>(argument);
    } else {
      return argument;
    }
  } else if constexpr (std::is_same_v<Argument, Value>) {
    if constexpr (kComplex) {
      return Number{{convert<Number>(argument.real()), convert<Number>(argument.imag())}};
    } else {
      return convert<Number>(argument.real());
    }
  } else if constexpr (std::is_same_v<Argument, std::vector<Value>>) {
    std::vector<Number> numbers;
    numbers.reserve(argument.size());
    for (const Value& value : argument) numbers.push_back(convert<Number>(value));
    return numbers;
  } else {
    return argument;
  }
}

template <typename Argument>
auto pass(const Argument& argument) {
  if constexpr (requires { argument.data(); }) {
    return argument.data();
  } else {
    return argument;
  }
}

template <typename... Arguments>
int invoke(void* function, cl_command_queue queue, Arguments... arguments) {
  using Function = int(Arguments..., cl_command_queue*, cl_event*);
  return reinterpret_cast<Function*>(function)(arguments..., &queue, nullptr);
}

// "status -55 (a work-group does not fit the launch or the device)"
std::string describe_status(int status);

}  // namespace blas

// The real CLBlast, 1.5.3 or newer, loaded at run time. Failures throw an Error.
class Library {
 public:
  // Without a path, the system's.
  explicit Library(const std::filesystem::path& path = {});

  // It changes with the content of the library's file.
  std::string name() const;

  // Holds for this process until the next override. CLBlast keys its compiled programs by the
  // parameters' values, so the next call uses the new row and no cache needs clearing.
  void override_parameters(cl_device_id device, const std::string& family, Precision precision,
                           const NamedValues& row);

  // Enqueues c = alpha * a * b + beta * c, all row-major and without gaps.
  void gemm(cl_command_queue queue, Precision precision, std::size_t m, std::size_t n,
            std::size_t k, std::complex<double> alpha, cl_mem a, cl_mem b,
            std::complex<double> beta, cl_mem c);

  // Enqueues x = inverse(a) * x, with a row-major, lower and non-unit. CLBlast has none for half.
  void trsv(cl_command_queue queue, Precision precision, std::size_t n, cl_mem a, cl_mem x);

  // By a call with no sizes, which the library refuses only after compiling.
  void compile_gemm(cl_command_queue queue, Precision precision);
  void compile_gemv(cl_command_queue queue, Precision precision);

  // Enqueues any routine, named as in C less the prefix ("gemmBatched"), and returns its status.
  // The arguments must have the C function's types, except as blas::convert says.
  template <typename... Arguments>
  int call(cl_command_queue queue, Precision precision, const std::string& routine,
           const Arguments&... arguments) {
    void* function = find_routine(routine, precision);
    const auto call_as = [&]<typename Number>(Number) {
      return blas::invoke(function, queue, blas::pass(blas::convert<Number>(arguments))...);
    };
    if (precision == Precision::kHalf) return call_as(cl_half{});
    if (precision == Precision::kSingle) return call_as(cl_float{});
    if (precision == Precision::kDouble) return call_as(cl_double{});
    return precision == Precision::kComplexSingle ? call_as(cl_float2{}) : call_as(cl_double2{});
  }

 private:
  void* find_routine(const std::string& routine, Precision precision) const;

  os::SharedLibrary library_;
};

}  // namespace hone
