#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/mailbox.hpp"
#include "base/os/process.hpp"
#include "tuner/measure/device_info.hpp"

namespace hone {

struct WorkerLine {
  std::size_t worker = 0;
  std::optional<std::string> text;  // none once the worker has gone
};

// This program, started again as a worker. Its lines arrive in a mailbox that several may share.
class Worker {
 public:
  Worker(std::size_t id, std::shared_ptr<Mailbox<WorkerLine>> mailbox);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { kill(); }

  // A worker that has died is noticed by the end of its lines, not here.
  void send(const Json& message) { process_->write(message.line() + '\n'); }
  void kill() { process_->kill(); }

  // After its last line: "crashed with signal 11".
  std::string cause_of_death();

 private:
  std::shared_ptr<os::Process> process_;
};

// Asks a worker, since even this can hang or crash. Throws if there is no device.
std::vector<DeviceInfo> list_devices(double timeout_s);

}  // namespace hone
