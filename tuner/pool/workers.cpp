#include "tuner/pool/workers.hpp"

#include <cstdlib>
#include <map>
#include <thread>

#include "base/error.hpp"
#include "base/mailbox.hpp"
#include "base/os/process.hpp"
#include "base/os/system.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "tuner/measure/worker/worker_main.hpp"

namespace hone {
namespace {

class WorkerProcesses : public Workers {
 public:
  WorkerProcesses() { watch_for_sleep(); }
  ~WorkerProcesses() override {
    for (const auto& running : processes_) running.second->kill();
  }

  std::size_t start() override {
    const std::size_t id = next_id_++;
    const auto process = processes_[id] = std::make_shared<os::Process>(
        std::vector<std::string>{os::own_program().string(), kWorkerArgument},
        std::getenv("HONE_DRIVER_OUTPUT") != nullptr ? os::Process::Errors::kInherit
                                                     : os::Process::Errors::kDiscard);
    // Detached, since a process stuck in a driver may not die even when killed.
    std::thread([id, process, mailbox = mailbox_] {
      for_each_line([&] { return process->read(); },
                    [&](std::string line) {
                      mailbox->put({id, std::move(line)});
                    });
      mailbox->put({id, std::nullopt});
    }).detach();
    return id;
  }

  void send(std::size_t worker, const Json& message) override {
    processes_.at(worker)->write(message.line() + '\n');
  }

  void kill(std::size_t worker) override { processes_.at(worker)->kill(); }

  std::optional<WorkerLine> next_line(double patience_s) override {
    if (gone_) processes_.erase(*std::exchange(gone_, std::nullopt));
    auto line = mailbox_->take(std::chrono::milliseconds(static_cast<int>(patience_s * 1e3)));
    if (line && !line->text) gone_ = line->worker;
    return line;
  }

  std::string cause_of_death(std::size_t worker) override {
    kill(worker);
    const int status = processes_.at(worker)->wait();
    if (status > 128 && status < 192) return fmt::format("crashed with signal {}", status - 128);
    return fmt::format("exited with status {}", status);
  }

  double seconds() const override { return clock_.seconds(); }
  std::size_t sleep_count() const override { return hone::sleep_count(); }

 private:
  std::shared_ptr<Mailbox<WorkerLine>> mailbox_ = std::make_shared<Mailbox<WorkerLine>>();
  std::map<std::size_t, std::shared_ptr<os::Process>> processes_;
  std::optional<std::size_t> gone_;
  std::size_t next_id_ = 0;
  Stopwatch clock_;
};

// The first line of a new worker. Errors say that `subject` failed while `doing`.
JsonValue ask_worker(const Json& question, double timeout_s, std::string_view subject,
                     std::string_view doing) {
  WorkerProcesses workers;
  workers.send(workers.start(), question);
  std::optional<WorkerLine> line;
  while (!(line = workers.next_line(0.05))) {
    if (workers.seconds() > timeout_s || os::stop_signal() != 0) {
      throw Error("{} did not finish {} within {:.0f} s", subject, doing, workers.seconds());
    }
  }
  if (!line->text)
    throw Error("{} {} while {}", subject, workers.cause_of_death(line->worker), doing);
  return JsonValue::parse(*line->text, "a worker");
}

}  // namespace

std::unique_ptr<Workers> make_worker_processes() {
  return std::make_unique<WorkerProcesses>();
}

std::vector<DeviceInfo> list_devices(double timeout_s) {
  const JsonValue answer =
      ask_worker(Json::object(), timeout_s, "the OpenCL driver", "listing its devices");
  if (!answer.find("devices")) throw Error("cannot list the devices: {}", answer["text"].text());
  std::vector<DeviceInfo> devices;
  for (const JsonValue& device : answer["devices"].items())
    devices.push_back(device_info_from(device));
  const std::vector<std::string> warnings = answer["warnings"].texts();
  if (devices.empty() && !warnings.empty()) {
    throw Error("found no OpenCL device: {}", printable(join(warnings, "; ")));
  }
  for (const std::string& warning : warnings)
    os::write_error("warning: " + printable(warning) + '\n');
  if (devices.empty()) {
    throw Error(
        "found no OpenCL platform with a device; install your GPU's OpenCL driver, or PoCL");
  }
  return devices;
}

FoundLibrary find_library(const std::string& file, double timeout_s) {
  try {
    const JsonValue answer =
        ask_worker(Json::object({{"library", file}}), timeout_s, "the library", "loading");
    return {answer.text_or("library"), answer.text_or("text")};
  } catch (const Error& error) {
    return {"", error.what()};
  }
}

}  // namespace hone
