#include "tuner/clblast/library.hpp"

#include <map>
#include <string_view>

#include "base/error.hpp"
#include "clblast/naming.hpp"

namespace hone {
namespace {

constexpr const char* kOverrideFunction = "CLBlastOverrideParameters";

os::SharedLibrary load_clblast(const std::filesystem::path& path) {
  // A bare file name would be searched for in the system's folders.
  const auto names = path.empty() ? os::SharedLibrary::file_names("clblast")
                                  : std::vector{std::filesystem::absolute(path).string()};
  std::string reason;
  for (const std::string& name : names) {
    try {
      return os::SharedLibrary(name);
    } catch (const Error& error) {
      if (reason.empty()) reason = error.what();
    }
  }
  throw Error("cannot load the CLBlast library ({}){}", reason,
              path.empty() ? "; install it, or name its file with --library" : "");
}

std::string clblast_function_name(const std::string& routine, Precision precision) {
  const bool complex = is_complex(precision);
  const bool wide = component_bytes(precision) == 8;
  std::string prefix = complex ? (wide ? "Z" : "C") : (wide ? "D" : "S");
  if (precision == Precision::kHalf) prefix = "H";
  if (complex && (routine == "nrm2" || routine.ends_with("sum"))) prefix = wide ? "Dz" : "Sc";
  if (routine.ends_with("max") || routine.ends_with("min")) prefix = "i" + prefix;
  return "CLBlast" + prefix + routine;
}

}  // namespace

std::string blas::describe_status(int status) {
  static const std::map<int, std::string_view> kMeanings = {
      {CL_COMPILER_NOT_AVAILABLE, "the device has no compiler"},
      {CL_MEM_OBJECT_ALLOCATION_FAILURE, "out of device memory"},
      {CL_OUT_OF_RESOURCES, "the device is out of resources"},
      {CL_OUT_OF_HOST_MEMORY, "out of host memory"},
      {CL_BUILD_PROGRAM_FAILURE, "the kernels do not compile"},
      {CL_INVALID_COMMAND_QUEUE, "the queue is no longer valid"},
      {CL_INVALID_MEM_OBJECT, "a buffer is not valid"},
      {CL_INVALID_BUILD_OPTIONS, "bad build options; CLBLAST_BUILD_OPTIONS must end in a blank"},
      {CL_INVALID_KERNEL_NAME, "the row leaves a kernel out of the program"},
      {CL_INVALID_WORK_GROUP_SIZE, "a work-group is too large for the device or the kernel"},
      {CL_INVALID_WORK_ITEM_SIZE, "a work-group does not divide the launch, or is too long"},
      {CL_INVALID_BUFFER_SIZE, "a buffer is too large"},
      {-1007, "the buffer of y is too small"},
      {-1008, "the buffer of x is too small"},
      {-1009, "the buffer of C is too small"},
      {-1010, "the buffer of B is too small"},
      {-1011, "the buffer of A is too small"},
      {-1017, "a size is zero"},
      {-1018, "y is not a valid buffer"},
      {-1019, "x is not a valid buffer"},
      {-1020, "C is not a valid buffer"},
      {-1021, "B is not a valid buffer"},
      {-1022, "A is not a valid buffer"},
      {-1024, "not implemented for these parameters or this device"},
      {-2039, "the library met a case that it does not expect"},
      {-2040, "the library gives no cause"},
      {-2041, "the library's database has no such family or device"},
      {-2044, "the device lacks double precision"},
      {-2045, "the device lacks half precision"},
      {-2046, "the kernel needs more local memory than the device has"},
      {-2047, "the row lacks a parameter of the family"},
      {-2048, "the library has no such family"},
  };
  const auto meaning = kMeanings.find(status);
  if (meaning == kMeanings.end()) return fmt::format("status {}", status);
  return fmt::format("status {} ({})", status, meaning->second);
}

Library::Library(const std::filesystem::path& path) : library_(load_clblast(path)) {
  if (library_.symbol(kOverrideFunction) == nullptr) {
    throw Error("{} is not the CLBlast library: it has no function {}",
                path.empty() ? "the installed clblast" : path.string(), kOverrideFunction);
  }
}

std::string Library::name() const {
  return library_fingerprint(os::file_of_code(library_.symbol(kOverrideFunction)));
}

void Library::override_parameters(cl_device_id device, const std::string& family,
                                  Precision precision, const NamedValues& row) {
  std::vector<const char*> names;
  std::vector<std::size_t> values;
  for (const auto& [name, value] : row) {
    if (value < 0) throw Error("CLBlast takes no negative parameter, such as {}={}", name, value);
    names.push_back(name.c_str());
    values.push_back(static_cast<std::size_t>(value));
  }
  using Override = int(cl_device_id, const char*, int, std::size_t, const char**, std::size_t*);
  const int status = reinterpret_cast<Override*>(library_.symbol(kOverrideFunction))(
      device, camel_case(family).c_str(), number_of(precision), names.size(), names.data(),
      values.data());
  if (status != 0) {
    throw Error("CLBlast refuses the {} row '{}' with {}", family, to_text(row),
                blas::describe_status(status));
  }
}

void Library::gemm(cl_command_queue queue, Precision precision, std::size_t m, std::size_t n,
                   std::size_t k, std::complex<double> alpha, cl_mem a, cl_mem b,
                   std::complex<double> beta, cl_mem c) {
  const std::size_t offset = 0;
  const int status =
      call(queue, precision, "gemm", blas::Layout::kRowMajor, blas::Transpose::kNo,
           blas::Transpose::kNo, m, n, k, alpha, a, offset, k, b, offset, n, beta, c, offset, n);
  if (status != 0) throw Error("CLBlast's GEMM fails with {}", blas::describe_status(status));
}

void Library::trsv(cl_command_queue queue, Precision precision, std::size_t n, cl_mem a, cl_mem x) {
  const std::size_t offset = 0;
  const std::size_t increment = 1;
  const int status =
      call(queue, precision, "trsv", blas::Layout::kRowMajor, blas::Triangle::kLower,
           blas::Transpose::kNo, blas::Diagonal::kNonUnit, n, a, offset, n, x, offset, increment);
  if (status != 0) throw Error("CLBlast's TRSV fails with {}", blas::describe_status(status));
}

void Library::compile_gemm(cl_command_queue queue, Precision precision) {
  try {
    gemm(queue, precision, 0, 0, 0, 0, nullptr, nullptr, 0, nullptr);
  } catch (const Error&) {
    // If more is wrong than the sizes, the first real call will say so.
  }
}

void Library::compile_gemv(cl_command_queue queue, Precision precision) {
  const std::size_t zero = 0;
  cl_mem none = nullptr;
  call(queue, precision, "gemv", blas::Layout::kRowMajor, blas::Transpose::kNo, zero, zero,
       blas::Value(), none, zero, zero, none, zero, zero, blas::Value(), none, zero, zero);
}

void* Library::find_routine(const std::string& routine, Precision precision) const {
  const std::string name = clblast_function_name(routine, precision);
  void* function = library_.symbol(name);
  if (function == nullptr) throw Error("the CLBlast library has no function {}", name);
  return function;
}

}  // namespace hone
