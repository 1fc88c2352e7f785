#pragma once

#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

#include <complex>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "database/lookup.hpp"

// Hone::runtime, in C++17: runs a kernel family with the row that suits the device and the sizes.
// docs/runtime.md is its manual.
namespace hone::runtime {

// The device as `hone devices` names it, which is how its rows are filed.
database::Device identify(cl_device_id device);

// Every failure of this library.
class Error : public std::runtime_error {
 public:
  Error(const std::string& message, cl_int status, bool is_refusal = true)
      : std::runtime_error(message), status_(status), is_refusal_(is_refusal) {}

  // The driver's error code, or CL_INVALID_VALUE for a mistake in the call.
  cl_int status() const { return status_; }
  // True if the caller's buffers keep their contents. False if the driver failed between launches.
  bool is_refusal() const { return is_refusal_; }

 private:
  cl_int status_;
  bool is_refusal_;
};

// A size, a scalar or a buffer, under its name in the family's description.
struct Argument {
  template <typename Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  Argument(std::string_view key, Integer number)
      : name(key), value(static_cast<std::int64_t>(number)) {}
  Argument(std::string_view key, double number) : name(key), value(std::complex<double>(number)) {}
  Argument(std::string_view key, std::complex<double> number) : name(key), value(number) {}
  Argument(std::string_view key, cl_mem buffer) : name(key), value(buffer) {}

  std::string_view name;
  std::variant<std::int64_t, std::complex<double>, cl_mem> value;
};

// Where and when one call runs.
struct Order {
  std::vector<cl_event> wait_list = {};
  // If set, it gets one event that completes with the whole call. The caller releases it.
  cl_event* event = nullptr;
  // Another queue of the same context and device, in place of the Kernel's own.
  cl_command_queue queue = nullptr;
};

// The parameters that a call ran with.
struct Row {
  std::map<std::string, std::int64_t> parameters;
  std::string text;  // the same as "A=1 B=2"
  // "given", "results", a level of the lookup such as "device", or "fallback" for the description's
  // own values.
  std::string origin;
  std::vector<std::string> passed_over;  // each better row that did not build or launch, and why
};

// An application's own families: the tables() and files() that hone_generate_database declares.
struct Families {
  database::Tables tables;
  std::map<std::string, std::string_view> files;
};

struct Options {
  // Run this row and no other. A parameter that it lacks has the description's default.
  std::optional<std::map<std::string, std::int64_t>> row = {};
  // A folder that `hone tune` wrote. The device gets the rows that `hone-db generate` would give
  // it.
  std::string results = {};
  // Where compiled programs and the results of `tune` are kept; empty for nowhere. By default
  // $HONE_CACHE_DIR, else the folder "hone" in the user's cache.
  std::optional<std::string> cache_folder = {};
  // Of `results`, take only complete runs with this driver and these built-in kernel sources.
  bool only_current_results = false;
};

// How far Kernel::tune has come.
struct Tuning {
  double seconds = 0;
  std::size_t tried = 0;  // rows, with those of earlier calls at these sizes
  double best_ms = 0;     // 0 until a row has passed its check
  std::string file = {};  // of the result, once it is stored
};

// Returns false to cancel.
using Progress = std::function<bool(const Tuning&)>;

struct Subject;

// One family in one precision on one device. Threads may share it, and copies share its state.
class Kernel {
 public:
  // A built-in family, or the path of a description, which ends in ".json". The queue is retained.
  Kernel(cl_command_queue queue, std::string_view family, database::Precision precision,
         const Options& options = {});
  Kernel(cl_command_queue queue, const Families& families, std::string_view family,
         database::Precision precision, const Options& options = {});

  // Enqueues the family's launches, and does not wait for them. The row lives as long as the
  // Kernel.
  const Row& run(std::initializer_list<Argument> arguments, const Order& order = {}) const;
  const Row& run(const std::vector<Argument>& arguments, const Order& order = {}) const;

  // Checks the arguments and builds the program as `run` would, but enqueues nothing.
  const Row& prepare(const std::vector<Argument>& arguments) const;
  // The same, from the sizes alone.
  const Row& row(const std::vector<Argument>& sizes) const;

  // Finds a fast and right row for these sizes, on buffers of its own. This Kernel and later ones
  // then use it. `progress` is called on this thread, about ten times a second.
  Tuning tune(const std::vector<Argument>& sizes, double seconds,
              const Progress& progress = {}) const;

 private:
  // `tune` is defined in a library of its own, so that only its callers link the tuner.
  Tuning tune_with(const std::vector<Argument>& sizes,
                   const std::function<Tuning(const Subject&)>& tuner) const;

  class State;
  std::shared_ptr<State> state_;
};

// Kernels share the programs that they build, and each program keeps its context alive. This lets
// go of those that no Kernel uses.
void release_programs();

}  // namespace hone::runtime
