#include "tuner/in_process/worker_threads.hpp"

#include <atomic>
#include <deque>
#include <future>
#include <thread>

#include "base/mailbox.hpp"
#include "base/stopwatch.hpp"
#include "tuner/measure/worker/worker_main.hpp"

namespace hone {
namespace {

struct Killed {};

struct Inbox {
  Mailbox<std::string> lines;
  std::atomic<bool> is_killed = false;

  void end_if_killed() const {
    if (is_killed) throw Killed();
  }
};

class WorkerThreads : public Workers {
 public:
  explicit WorkerThreads(cl_device_id device) : device_(device) {}

  // A driver that is still at work when the application exits may crash it. One that hangs must not
  // hold the application for ever.
  ~WorkerThreads() override {
    const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    for (std::size_t id = 0; id < workers_.size(); ++id) WorkerThreads::kill(id);
    for (Worker& worker : workers_) {
      const bool has_ended = worker.end.wait_until(limit) == std::future_status::ready;
      has_ended ? worker.thread.join() : worker.thread.detach();
    }
  }

  std::size_t start() override {
    const std::size_t id = workers_.size();
    const auto inbox = std::make_shared<Inbox>();
    std::packaged_task<void()> work([id, inbox, outbox = outbox_, device = device_] {
      const auto send = [&](const std::string& line) {
        inbox->end_if_killed();
        outbox->put({id, line});
      };
      const auto receive = [&] {
        std::string line = inbox->lines.take();
        inbox->end_if_killed();
        return line;
      };
      try {
        run_worker_thread({send, receive}, device);
      } catch (const Killed&) {
      }
      outbox->put({id, std::nullopt});
    });
    workers_.push_back({inbox, work.get_future(), std::thread(std::move(work))});
    return id;
  }

  void send(std::size_t worker, const Json& message) override {
    workers_.at(worker).inbox->lines.put(message.line());
  }

  void kill(std::size_t worker) override {
    workers_.at(worker).inbox->is_killed = true;
    send(worker, Json());
  }

  std::optional<WorkerLine> next_line(double patience_s) override {
    return outbox_->take(std::chrono::milliseconds(static_cast<int>(patience_s * 1e3)));
  }

  std::string cause_of_death(std::size_t /*worker*/) override { return "failed"; }
  double seconds() const override { return clock_.seconds(); }
  std::size_t sleep_count() const override { return 0; }

 private:
  struct Worker {
    std::shared_ptr<Inbox> inbox;
    std::future<void> end;
    std::thread thread;
  };

  cl_device_id device_;
  std::shared_ptr<Mailbox<WorkerLine>> outbox_ = std::make_shared<Mailbox<WorkerLine>>();
  std::deque<Worker> workers_;
  Stopwatch clock_;
};

}  // namespace

std::unique_ptr<Workers> make_worker_threads(cl_device_id device) {
  return std::make_unique<WorkerThreads>(device);
}

}  // namespace hone
