#include "tuner/measure/worker/worker_main.hpp"

#include <cstdlib>
#include <map>

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "tuner/measure/worker/evaluator.hpp"

namespace hone {
namespace {

class Coordinator : public Supervisor {
 public:
  explicit Coordinator(WorkerChannel channel) : channel_(std::move(channel)) {}

  void begin(Step step, std::optional<std::size_t> candidate) override {
    send(to_json(Report{Report::Kind::kStep, step, {}, candidate, {}, {}}));
  }

  void await(Turn turn) override {
    send(to_json(Report{Report::Kind::kWant, {}, turn, {}, {}, {}}));
    channel_.receive();
  }

  void only_copy() override { end(Report::Kind::kCopying, ""); }
  void release() override { end(Report::Kind::kRelease, ""); }

  void report(std::size_t candidate, const Measurement& measurement) override {
    send(to_json(Report{Report::Kind::kOutcome, {}, {}, candidate, measurement, {}}));
  }

  void end(Report::Kind kind, const std::string& text) {
    send(to_json(Report{kind, {}, {}, {}, {}, text}));
  }

  void send(const Json& message) { channel_.send(message.line()); }
  JsonValue receive() { return JsonValue::parse(channel_.receive(), "the coordinator"); }

 private:
  WorkerChannel channel_;
};

void serve(Coordinator& coordinator, Evaluator& evaluator) {
  coordinator.end(Report::Kind::kOpened, evaluator.device().timer == Timer::kHost ? "host" : "");
  std::map<std::int64_t, std::shared_ptr<const Workload>> workloads;
  while (true) {
    const JsonValue message = coordinator.receive();
    auto& workload = workloads[message["workload_id"].integer()];
    if (!workload) workload = std::make_shared<Workload>(workload_from(message["workload"]));
    const Evaluator::Ending ending = evaluator.run(job_from(message["job"], workload));
    coordinator.end(ending.spoilt ? Report::Kind::kSpoilt : Report::Kind::kDone, ending.warning);
  }
}

void report_failure_of(Coordinator& coordinator, const std::function<void()>& work) {
  try {
    work();
  } catch (const cl::Error& error) {
    coordinator.end(Report::Kind::kTrouble, describe(error));
  } catch (const Error& error) {
    coordinator.end(Report::Kind::kFatal, error.what());
  } catch (const std::exception& error) {
    coordinator.end(Report::Kind::kTrouble, error.what());
  }
}

}  // namespace

void run_worker(RowLibrary& library) {
  os::ParentChannel parent;
  Coordinator coordinator({[&](const std::string& line) { parent.send(line + '\n'); },
                           [&] { return parent.receive_line(); }});
  // Declared out here, so that a broken driver is not asked to release anything before we report.
  std::optional<Evaluator> evaluator;
  report_failure_of(coordinator, [&] {
    const JsonValue first = coordinator.receive();
    if (const auto device = first.find("device")) {
      serve(coordinator,
            evaluator.emplace(device_info_from(*device), nullptr, coordinator, &library));
    }
    if (const auto file = first.find("library")) {
      coordinator.send(Json::object({{"library", library.load(file->text())}}));
      std::_Exit(0);
    }
    Json devices = Json::list();
    std::vector<std::string> warnings;
    for (const DeviceInfo& device : query_devices(&warnings)) devices.add(to_json(device));
    coordinator.send(Json::object({{"devices", devices}, {"warnings", warnings}}));
  });
  // Drivers crash and hang on teardown, and there is nothing left to save.
  std::_Exit(0);
}

void run_worker_thread(WorkerChannel channel, cl_device_id device) {
  Coordinator coordinator(std::move(channel));
  report_failure_of(coordinator, [&] {
    Evaluator evaluator(device_info_from(coordinator.receive()["device"]), device, coordinator,
                        nullptr);
    serve(coordinator, evaluator);
  });
}

}  // namespace hone
