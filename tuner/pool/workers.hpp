#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "tuner/measure/device_info.hpp"

namespace hone {

struct WorkerLine {
  std::size_t worker = 0;
  std::optional<std::string> text;  // none once the worker has gone
};

// All that scheduling sees of the outside: worker processes, and the time. Tests supply their own.
class Workers {
 public:
  virtual ~Workers() = default;

  // Returns the new worker's number.
  virtual std::size_t start() = 0;
  // A worker that has died is noticed by the end of its lines, not here.
  virtual void send(std::size_t worker, const Json& message) = 0;
  virtual void kill(std::size_t worker) = 0;

  // The next line of any worker, if one comes within that time.
  virtual std::optional<WorkerLine> next_line(double patience_s) = 0;
  // Right after a worker's last line: "crashed with signal 11".
  virtual std::string cause_of_death(std::size_t worker) = 0;

  // Since this object was made, less the time that the machine slept or the run was stopped.
  virtual double seconds() const = 0;
  // How often that has happened.
  virtual std::size_t sleep_count() const = 0;
};

// This program, started again as each worker.
std::unique_ptr<Workers> make_worker_processes();

// Asks a worker, since even this can hang or crash. Warns on standard error of drivers that fail,
// and throws if there is no device.
std::vector<DeviceInfo> list_devices(double timeout_s);

// What came of loading the library that uses a kernel set's rows, or rivals its kernels.
struct FoundLibrary {
  std::string name;  // it changes with the library's content; empty if that did not load
  std::string why_missing = "this kernel set has no library to call";
};

// Has a worker load the library from that file, or the system's.
FoundLibrary find_library(const std::string& file, double timeout_s);

}  // namespace hone
