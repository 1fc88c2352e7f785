#include "tuner/pool/worker.hpp"

#include <cstdlib>
#include <thread>

#include "base/error.hpp"
#include "base/os/system.hpp"
#include "base/stopwatch.hpp"
#include "tuner/measure/worker/worker_main.hpp"

namespace hone {

Worker::Worker(std::size_t id, std::shared_ptr<Mailbox<WorkerLine>> mailbox)
    : process_(std::make_shared<os::Process>(
          std::vector<std::string>{os::own_program().string(), kWorkerArgument},
          std::getenv("HONE_DRIVER_OUTPUT") != nullptr ? os::Process::Errors::kInherit
                                                       : os::Process::Errors::kDiscard)) {
  // Detached, since a process stuck in a driver may not die even when killed.
  std::thread([id, mailbox = std::move(mailbox), process = process_] {
    for_each_line([&] { return process->read(); },
                  [&](std::string line) {
                    mailbox->put({id, std::move(line)});
                  });
    mailbox->put({id, std::nullopt});
  }).detach();
}

std::string Worker::cause_of_death() {
  kill();
  const int status = process_->wait();
  if (status > 128 && status < 192) return fmt::format("crashed with signal {}", status - 128);
  return fmt::format("exited with status {}", status);
}

std::vector<DeviceInfo> list_devices(double timeout_s) {
  const auto mailbox = std::make_shared<Mailbox<WorkerLine>>();
  Worker worker(0, mailbox);
  worker.send(Json::object());
  std::optional<WorkerLine> line;
  for (const Stopwatch waiting; !line; line = mailbox->take(std::chrono::milliseconds(50))) {
    if (waiting.seconds() > timeout_s || os::stop_signal() != 0) {
      throw Error("the OpenCL driver did not list its devices within {:.0f} s", waiting.seconds());
    }
  }
  if (!line->text) {
    throw Error("the OpenCL driver {} while listing its devices", worker.cause_of_death());
  }
  const JsonValue answer = JsonValue::parse(*line->text, "a worker");
  if (!answer.find("devices")) throw Error("cannot list the devices: {}", answer["text"].text());
  std::vector<DeviceInfo> devices;
  for (const JsonValue& device : answer["devices"].items())
    devices.push_back(device_info_from(device));
  if (devices.empty()) {
    throw Error(
        "found no OpenCL platform with a device; install your GPU's OpenCL driver, or PoCL");
  }
  return devices;
}

}  // namespace hone
