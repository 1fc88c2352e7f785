#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "results/measurement.hpp"
#include "tuner/measure/workload.hpp"

// What the coordinator and a worker say to each other, one JSON line at a time.
namespace hone {

// Another problem at which a screened candidate is timed, if it has done well so far.
struct FurtherSizes {
  NamedValues sizes;
  std::size_t problem = 0;  // its place in Measurement::problem_ms
  double best_ms = 0;
  // It must have taken less than `below_ms` at that problem, which comes earlier in the request.
  std::size_t judged_at = 0;
  double below_ms = 0;
};

// Check each candidate, and time it well enough for the search.
struct ScreenRequest {
  NamedValues sizes;
  std::size_t problem = 0;
  double best_ms = 0;  // the time to beat
  std::vector<FurtherSizes> further = {};
  bool keeps_buffers = false;  // the worker has room for those of `sizes` beside the others
};

struct RaceRequest {
  NamedValues sizes;
  double allowance_s = 0;
  // Check each candidate. Then time them in turns, or with this run each alone and check it again.
  bool confirms = false;
};

// Apply the one candidate to the library, and check a routine that uses it.
struct VerifyRequest {
  std::string routine;
  // With these, time whole calls with the candidate beside the library's own instead. The outcome's
  // `launch_ms` has the two times.
  NamedValues timed_at = {};
  // With these, time `rows` and then the library at each of them instead, for about `allowance_s`.
  // The outcome has their times one after another, as far as it got.
  std::vector<NamedValues> nearby = {};
  std::vector<Configuration> rows = {};
  double allowance_s = 0;
};

struct Job {
  std::shared_ptr<const Workload> workload;
  std::vector<Configuration> candidates;
  std::variant<ScreenRequest, RaceRequest, VerifyRequest> request;
};

// Without the workload, which a worker is sent only once.
Json to_json(const Job& job);
Job job_from(const JsonValue& json, std::shared_ptr<const Workload> workload);

// What a worker is about to do. Each step has its own time limit.
enum class Step { kSetup, kCompile, kRun };

enum class Turn {
  kCheck,  // untimed launches
  kTime,
};

struct Report {
  enum class Kind {
    kOpened,   // first of all: it has its device, and `text` is "host" if it times by that clock
    kStep,     // `step` begins, for `candidate` if it concerns only one
    kWant,     // it waits for `turn`
    kRelease,  // its turn is over
    kOutcome,  // `measurement` is final for `candidate`
    kDone,     // `text` is a warning, if any
    kSpoilt,   // it stops early, and must not be used again
    kTrouble,  // the driver failed in the last step, as `text` says
    kFatal,    // no candidate can work, as `text` says
    kCopying,  // the rest of its turn only copies to or from the device
  };

  Kind kind = Kind::kDone;
  Step step = Step::kSetup;
  Turn turn = Turn::kCheck;
  std::optional<std::size_t> candidate = {};
  std::optional<Measurement> measurement = {};
  std::string text = {};
};

Json to_json(const Report& report);
Report report_from(const JsonValue& json);

// A worker's lines to and from its coordinator, without their ends.
struct WorkerChannel {
  std::function<void(const std::string&)> send;
  std::function<std::string()> receive;
};

// A worker's view of its coordinator.
class Supervisor {
 public:
  explicit Supervisor(WorkerChannel channel) : channel_(std::move(channel)) {}

  void begin(Step step, std::optional<std::size_t> candidate = std::nullopt) {
    send({.kind = Report::Kind::kStep, .step = step, .candidate = candidate});
  }
  // The turn lasts until it is released or the job ends.
  void await(Turn turn) {
    send({.kind = Report::Kind::kWant, .turn = turn});
    channel_.receive();
  }
  // No launch follows in this turn, so others may check their candidates meanwhile.
  void only_copy() { send({Report::Kind::kCopying}); }
  void release() { send({Report::Kind::kRelease}); }
  void report(std::size_t candidate, const Measurement& measurement) {
    send({.kind = Report::Kind::kOutcome, .candidate = candidate, .measurement = measurement});
  }

  void send(const Report& message) { channel_.send(to_json(message).line()); }
  JsonValue receive() { return JsonValue::parse(channel_.receive(), "the coordinator"); }

 private:
  WorkerChannel channel_;
};

}  // namespace hone
