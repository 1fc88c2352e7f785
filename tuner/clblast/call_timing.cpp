#include "tuner/clblast/call_timing.hpp"

#include <memory>
#include <thread>

#include "base/error.hpp"
#include "base/mailbox.hpp"
#include "base/os/process.hpp"
#include "base/stopwatch.hpp"
#include "family/family.hpp"
#include "preload/servings.hpp"

namespace hone {
namespace {

// It answers each request with empty lines, as signs of life, and then one of JSON.
class CallTimerProcess {
 public:
  CallTimerProcess(double timeout_s, const std::function<bool()>& gives_up)
      : timeout_s_(timeout_s), gives_up_(gives_up) {
    // Detached, since a process stuck in a driver may not die even when killed.
    std::thread([process = process_, lines = lines_] {
      for_each_line([&] { return process->read(); },
                    [&](std::string line) { lines->put(std::move(line)); });
      lines->put(Json::object({{"failure", "the driver or the library crashed"}}).line());
    }).detach();
  }
  CallTimerProcess(const CallTimerProcess&) = delete;
  CallTimerProcess& operator=(const CallTimerProcess&) = delete;
  ~CallTimerProcess() { process_->kill(); }

  // After an Error, the process is of no more use.
  JsonValue ask(const Json& request) {
    process_->write(request.line() + '\n');
    for (Stopwatch silence; silence.seconds() < timeout_s_;) {
      if (gives_up_()) throw Error("the run was stopped");
      const std::optional<std::string> line = lines_->take(std::chrono::milliseconds(50));
      if (line) silence = Stopwatch();
      if (!line || line->empty()) continue;
      JsonValue answer = JsonValue::parse(*line, "the timer of calls");
      if (const auto failure = answer.find("failure")) throw Error("{}", failure->text());
      return answer;
    }
    throw Error("a call took more than {:.0f} s", timeout_s_);
  }

 private:
  double timeout_s_;
  const std::function<bool()>& gives_up_;
  std::shared_ptr<os::Process> process_ = std::make_shared<os::Process>(
      std::vector<std::string>{os::own_program().string(), kCallTimerArgument},
      os::Process::Errors::kDiscard);
  std::shared_ptr<Mailbox<std::string>> lines_ = std::make_shared<Mailbox<std::string>>();
};

}  // namespace

std::string time_calls(Result& result, const DeviceInfo& device,
                       const std::filesystem::path& library, double timeout_s,
                       const std::function<bool()>& gives_up) {
  constexpr std::size_t kMostFailures = 3;
  if (result.family != preload::kProductFamily || result.kernel_set != kBuiltinSet) return "";
  std::optional<CallTimerProcess> timer;
  std::size_t untimed = 0;
  std::string cause;
  bool can_start = true;
  for (TunedProblem& problem : result.problems) {
    if (problem.library_ms > 0) continue;
    if (!can_start || untimed >= kMostFailures) {
      ++untimed;
      continue;
    }
    try {
      if (!timer) {
        can_start = false;
        timer.emplace(timeout_s, gives_up)
            .ask(Json::object({{"device", to_json(device)}, {"library", library.string()}}));
        can_start = true;
      }
      const JsonValue times =
          timer->ask(Json::object({{"precision", number_of(result.precision)},
                                   {"sizes", problem.sizes},
                                   {"row", name_values(result.parameter_names, problem.winner)}}));
      problem.call_ms = rounded(times["call_ms"].real(), 4);
      problem.library_ms = rounded(times["library_ms"].real(), 4);
    } catch (const Error& error) {
      timer.reset();
      if (untimed++ == 0) cause = error.what();
    }
  }
  if (untimed == 0) return "";
  return fmt::format(
      "{} of {} problems were not timed against CLBlast, so hone run will not serve them: {}",
      untimed, result.problems.size(), cause);
}

}  // namespace hone
