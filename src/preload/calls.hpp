#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

#include "database/precision.hpp"
#include "runtime/runtime.hpp"

// What passes between the two libraries of this folder. The one in front/ is preloaded into every
// process of an application, and needs only the C library. At the first call of CLBlast it loads
// the one in module/, if it is to serve products.
namespace hone::preload {

inline constexpr const char* kResultsVariable = "HONE_RESULTS";
inline constexpr const char* kServeAllVariable = "HONE_SERVE_ALL";
inline constexpr const char* kLogVariable = "HONE_CALL_LOG";

// A column-major product, by the sizes of the gemm family.
struct Shape {
  database::Precision precision = database::Precision::kSingle;
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batch = 0;
  std::int64_t transpose_a = 0;
  std::int64_t transpose_b = 0;
  bool row_major = false;  // as the program gave it, on which the library's speed depends

  auto operator<=>(const Shape&) const = default;
};

struct Matrix {
  cl_mem buffer = nullptr;
  const std::size_t* offsets = nullptr;
  std::size_t ld = 0;
  std::size_t stride = 0;
};

struct Product {
  Shape shape;
  Matrix a;
  Matrix b;
  Matrix c;
  const void* alphas = nullptr;  // in the precision's element type
  const void* betas = nullptr;
  // Offsets and scalars are lists with one for each product of the batch. Else there is one of
  // each.
  bool has_lists = false;
  cl_command_queue queue = nullptr;
  cl_event* event = nullptr;
  cl_mem temporary = nullptr;       // the caller's scratch buffer for the library, if it gave one
  std::size_t temporary_bytes = 0;  // that the library would ask of it
};

// Whether a product was served, or else why not.
enum class Outcome : std::uint8_t { kNotTimed, kNotFaster, kNotPossible, kServed };

// CLBlastOverrideParameters
using OverrideFunction = int(cl_device_id, const char*, int, std::size_t, const char**,
                             const std::size_t*);

// Any thread may call these.
class Server {
 public:
  // Gives the library the device's winners, unless it has them already.
  virtual void apply_winners(cl_device_id device) noexcept = 0;
  virtual void apply_winners(cl_command_queue queue) noexcept = 0;

  // Sets the call's status if it serves the product.
  virtual Outcome serve(const Product& product, int& status) noexcept = 0;

  // Lets go of all queues, contexts and programs.
  virtual void release() noexcept = 0;

 protected:
  ~Server() = default;
};

class CallLog;

// The module's one export. `library` is CLBlast's file. The log and `apply` may be null.
using StartServer = Server*(const char* results, const char* library, CallLog* log,
                            OverrideFunction* apply);
inline constexpr const char* kStartServerName = "hone_start_server";

}  // namespace hone::preload
