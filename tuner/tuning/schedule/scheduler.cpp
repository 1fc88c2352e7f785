#include "tuner/tuning/schedule/scheduler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/os/system.hpp"
#include "base/text.hpp"
#include "tuner/tuning/schedule/time_left.hpp"
#include "tuner/tuning/screening/forerunners.hpp"

namespace hone {
namespace {

// The next worker goes to the task of the highest rank, and among those of the greatest weight.
struct Priority {
  int rank = 0;
  double weight = 0;
  auto operator<=>(const Priority&) const = default;
};

Priority priority_of(const Task& task, bool has_budget) {
  // A task that others wait for holds up the end of the run.
  constexpr double kAwaitedWeight = 2.5;
  const auto running = static_cast<double>(task.running_orders());
  // Under a budget, every task gets a result before any gets a better one.
  if (has_budget && task.evaluations() == 0 && running == 0) return {3, 1};
  if (task.is_deciding() || !task.awaited().empty()) return {task.is_awaited() ? 2 : 1, 1};
  if (has_budget) {
    // Then time goes where it gains most.
    if (task.evaluations() == 0) return {0, 1e-6 / running};
    const double cost_each = task.cost_s() / static_cast<double>(task.evaluations());
    return {0, (task.expected_gain() + 0.02) / (task.cost_s() + running * cost_each + 0.1)};
  }
  // On a CPU, timing waits for all compiling. One task's jobs take alike, so workers wait least
  // when tasks follow one another.
  if (task.is_on_host()) return {0, task.has_started() ? 2.0 : 1.0};
  // Races need the device and searches the cores. To keep both busy, precisions follow one another,
  // and long searches get more workers, so that the run does not end on their races alone.
  return {-place_in_run(task.report().precision), (task.is_awaited() ? kAwaitedWeight : 1) *
                                                      std::sqrt(task.usual_evaluations()) /
                                                      (running + 1)};
}

// Verifying is seconds of compiling. On the host nothing can be timed meanwhile, so the other
// workers soon idle, unless they have verifying of their own. It is therefore saved up for a while.
class VerifyingGate {
 public:
  void update(const std::list<Task>& tasks, double now_s) {
    constexpr double kLongestWaitSeconds = 120;
    const auto verifies = [](const Task& task) { return task.is_on_host() && task.is_verifying(); };
    const auto times = [](const Task& task) {
      return task.is_on_host() && task.is_ready() && !task.is_verifying();
    };
    if (std::ranges::none_of(tasks, verifies)) none_waited_s_ = now_s;
    closed_ = now_s - none_waited_s_ < kLongestWaitSeconds && std::ranges::any_of(tasks, times);
  }

  bool holds(const Task& task) const { return closed_ && task.is_on_host() && task.is_verifying(); }

 private:
  double none_waited_s_ = 0;
  bool closed_ = false;
};

// `held` is how many workers each task had when the pool was last filled.
void fill_pool(std::list<Task>& tasks, Pool& pool, bool has_budget, VerifyingGate& gate,
               std::map<const Task*, std::size_t>& held) {
  // A worker takes seconds to make the buffers of a list, so it had better stay with its task.
  constexpr double kWeightOfStaying = 8;
  const auto priority = [&](const Task* task) {
    Priority its = priority_of(*task, has_budget);
    if (task->has_many_rows() && task->running_orders() < held[task])
      its.weight *= kWeightOfStaying;
    return its;
  };
  if (!pool.has_room()) return;
  // One job of each family goes first, to show what the run will cost.
  std::set<std::string> begun;
  for (const Task& task : tasks) {
    if (task.has_started() || task.evaluations() > 0) begun.insert(task.report().family);
  }
  for (Task& task : tasks) {
    if (pool.has_room() && task.is_ready() && begun.insert(task.report().family).second)
      task.dispatch(pool);
  }
  if (!has_budget) gate.update(tasks, pool.seconds());
  std::vector<Task*> hopeful;
  for (Task& task : tasks) {
    if (task.is_ready() && !gate.holds(task)) hopeful.push_back(&task);
  }
  while (!hopeful.empty() && pool.has_room()) {
    const auto next = std::ranges::max_element(hopeful, {}, priority);
    if (!(*next)->dispatch(pool)) hopeful.erase(next);
  }
  for (const Task& task : tasks) held[&task] = task.running_orders();
}

// Races take turns on the device, so a tight budget has room for only a part of each.
double race_share_within(double budget_s, const std::list<Task>& tasks) {
  constexpr double kAmpleSecondsEach = 8;
  const auto open = std::ranges::count(tasks, false, &Task::is_done);
  return std::clamp(budget_s / kAmpleSecondsEach / static_cast<double>(open), 0.2, 1.0);
}

// Ends each search when the rest of the budget is needed for what follows it.
void keep_budget(std::list<Task>& tasks, const TimeLeft& left, double budget_s, double elapsed_s) {
  const double spent = elapsed_s / budget_s;
  for (Task& task : tasks) {
    const double needed = left.reserve_s(task) / budget_s;
    const double search_share = task.awaited().empty() ? std::max(0.2, 0.92 - needed) : 0.9;
    if (spent > search_share) task.hurry();
  }
}

std::string minutes_and_seconds(double seconds) {
  const auto whole = std::llround(seconds);
  return fmt::format("{}:{:02}", whole / 60, whole % 60);
}

std::string progress_line(const std::list<Task>& tasks, const TimeLeft& left,
                          const TuneOptions& options, double elapsed_s) {
  std::size_t done = 0;
  std::size_t measured = 0;
  std::vector<std::string> active;
  for (const Task& task : tasks) {
    done += task.is_done() ? 1 : 0;
    measured += task.evaluations() - std::min(task.evaluations(), task.report().reused);
    if (task.running_orders() > 0) active.push_back(task.report().name());
  }
  std::string remaining = "time left unknown";
  if (left.is_known() || options.budget_s) {
    const double guess_s = left.is_known() ? left.seconds() : 1e9;
    // The reserve for the finals is generous, so a run that the budget cuts short ends early.
    const double budget_s = options.budget_s.value_or(1e9);
    const double limit_s = std::max({0.0, 0.85 * budget_s - elapsed_s, (budget_s - elapsed_s) / 2});
    // The last job may be a long one, as when a library is timed at hundreds of sizes.
    const double left_s = std::min(guess_s, limit_s);
    remaining =
        left_s < 3 ? "finishing" : fmt::format("about {} left", minutes_and_seconds(left_s));
  }
  return fmt::format("[{}/{}] {} tried in {}, {}: {}", done, tasks.size(), measured,
                     minutes_and_seconds(elapsed_s), remaining, join(active, ", "));
}

}  // namespace

void run_tasks(std::list<Task>& tasks, Pool& pool, const TuneOptions& options, Console& console) {
  constexpr double kSecondsBetweenLooks = 0.1;
  double next_look_s = 0;
  VerifyingGate gate;
  std::map<const Task*, std::size_t> held;
  std::set<const Task*> announced;
  const auto announce_endings = [&] {
    for (const Task& task : tasks) {
      if (task.is_done() && announced.insert(&task).second)
        console.announce(task.report(), pool.seconds());
    }
  };
  const auto time_left = [&] { return TimeLeft(tasks, pool.worker_count(), pool.seconds()); };
  if (options.budget_s) {
    for (Task& task : tasks) task.shorten_races(race_share_within(*options.budget_s, tasks));
  }
  for (announce_endings(); announced.size() < tasks.size(); announce_endings()) {
    if (options.budget_s && pool.seconds() >= next_look_s) {
      keep_budget(tasks, time_left(), *options.budget_s, pool.seconds());
      next_look_s = pool.seconds() + kSecondsBetweenLooks;
    }
    for (Task& task : tasks) {
      if (os::stop_signal() != 0) task.stop("the run was stopped");
      // Saving and ending take a moment too.
      if (pool.seconds() > 0.98 * options.budget_s.value_or(1e18)) task.stop("the budget ran out");
      if (pool.seconds() > options.search_budget_s.value_or(1e18)) task.hurry();
      task.update();
    }
    fill_pool(tasks, pool, options.budget_s.has_value(), gate, held);
    if (!pool.is_idle()) pool.advance();
    if (console.wants_progress())
      console.show_progress(progress_line(tasks, time_left(), options, pool.seconds()));
  }
}

}  // namespace hone
