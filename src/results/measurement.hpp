#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "base/values.hpp"

namespace hone {

enum class Status {
  kOk,
  kCompileError,
  kCompileTimeout,
  kDeviceLimit,  // the compiled kernel needs more than the device gives
  kLaunchError,
  kRunTimeout,
  kCrash,
  kWrongResult,
  kOutOfBounds,     // it wrote into the guard region of a buffer
  kBadTimer,        // right, but the device reported impossible times
  kWrongInLibrary,  // right alone, but a library routine that shares the parameters went wrong
  kMachineDown,     // runs died again and again while it was being tried
  kAbandoned,       // given up to save time, so nothing is known against it
};

// As in files: "ok", "compile_error", ...
std::string_view name_of(Status status);

// The outcome for one configuration at one problem size.
struct Measurement {
  Configuration values;
  Status status = Status::kOk;
  double time_ms = 0;  // the median; 0 unless the status is ok
  double spread = 0;   // 1.4826 times the median absolute deviation, over the median
  std::int64_t samples = 0;
  std::vector<double> launch_ms = {};  // each launch's share, where a stage times one of several
  std::string detail = {};             // the cause of a failure
  double cost_s = 0;                   // to compile, check and time it
  double at_s = 0;                     // how long its family had been tuned by then
  // The search's time at each problem of the run, or 0. Empty if it was timed at the first alone.
  std::vector<double> problem_ms = {};

  bool ok() const { return status == Status::kOk; }
  // 0 if it failed, or was not timed there.
  double time_at(std::size_t problem) const;
  bool operator==(const Measurement&) const = default;
};

// Null if the configuration is not among them, or failed.
const Measurement* find_ok(const std::vector<Measurement>& among, const Configuration& values);

// Further digits are noise, and would double the size of a result.
double rounded(double value, int digits);

Json to_json(const Measurement& measurement);
Measurement measurement_from(const JsonValue& json, std::size_t parameter_count);
Json to_json(const std::vector<Measurement>& measurements);
std::vector<Measurement> measurements_from(const JsonValue& list, std::size_t parameter_count);

}  // namespace hone
