#include "tuner/measure/worker/worker_main.hpp"

#include <cstdlib>
#include <map>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "tuner/measure/worker/evaluator.hpp"

namespace hone {
namespace {

void serve(Supervisor& supervisor, Evaluator& evaluator) {
  const bool uses_host_clock = evaluator.device().timer == Timer::kHost;
  supervisor.send({.kind = Report::Kind::kOpened, .text = uses_host_clock ? "host" : ""});
  std::map<std::int64_t, std::shared_ptr<const Workload>> workloads;
  while (true) {
    const JsonValue message = supervisor.receive();
    auto& workload = workloads[message["workload_id"].integer()];
    if (!workload) workload = std::make_shared<Workload>(workload_from(message["workload"]));
    supervisor.send(evaluator.run(job_from(message["job"], workload)));
  }
}

void report_failure_of(Supervisor& supervisor, const std::function<void()>& work) {
  try {
    work();
  } catch (const cl::Error& error) {
    supervisor.send({.kind = Report::Kind::kTrouble, .text = describe(error)});
  } catch (const Error& error) {
    supervisor.send({.kind = Report::Kind::kFatal, .text = error.what()});
  } catch (const std::exception& error) {
    supervisor.send({.kind = Report::Kind::kTrouble, .text = error.what()});
  }
}

}  // namespace

void run_worker(RowLibrary& library) {
  os::ParentChannel parent;
  const auto send = [&](const std::string& line) { parent.send(line + '\n'); };
  Supervisor supervisor({send, [&] { return parent.receive_line(); }});
  // Declared out here, so that a broken driver is not asked to release anything before we report.
  std::optional<Evaluator> evaluator;
  report_failure_of(supervisor, [&] {
    const JsonValue first = supervisor.receive();
    if (const auto device = first.find("device")) {
      serve(supervisor,
            evaluator.emplace(device_info_from(*device), nullptr, supervisor, &library));
    }
    if (const auto file = first.find("library")) {
      send(Json::object({{"library", library.load(file->text())}}).line());
      std::_Exit(0);
    }
    Json devices = Json::list();
    std::vector<std::string> warnings;
    for (const DeviceInfo& device : query_devices(&warnings)) devices.add(to_json(device));
    send(Json::object({{"devices", devices}, {"warnings", warnings}}).line());
  });
  // Drivers crash and hang on teardown, and there is nothing left to save.
  std::_Exit(0);
}

void run_worker_thread(WorkerChannel channel, cl_device_id device) {
  Supervisor supervisor(std::move(channel));
  report_failure_of(supervisor, [&] {
    Evaluator evaluator(device_info_from(supervisor.receive()["device"]), device, supervisor,
                        nullptr);
    serve(supervisor, evaluator);
  });
}

}  // namespace hone
