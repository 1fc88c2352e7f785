#include "tuner/tuning/schedule/time_left.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace hone {
namespace {

// Numbers wider than a float take longer to move and to compute with, about so on an H100.
double cost_factor_of(const Task& task) {
  return std::pow(std::max(4.0, static_cast<double>(element_bytes(task.report().precision))), 0.35);
}

void add_to(Effort& sum, const Effort& effort, double cost_factor) {
  for (std::size_t kind = 0; kind < sum.counts.size(); ++kind) {
    sum.counts[kind] += effort.counts[kind];
    sum.seconds[kind] += effort.seconds[kind] / cost_factor;
  }
  sum.candidates_s += effort.candidates_s / cost_factor;
}

// The mean of what was seen, in which the guess counts as one more.
double mean_s(const Effort& seen, JobKind kind, double guess_s) {
  return (seen.seconds[kind] + guess_s) / (seen.counts[kind] + 1);
}

// The seconds for each job of a family: from its own jobs in any precision, else from the run's.
ByJobKind prices_of(const Effort& family, const Effort& run) {
  // A race or a verification takes at least as long as some candidates do.
  constexpr double kCandidatesOfRun = 3;
  constexpr double kCandidatesOfFamily = 2;
  // The first jobs are mostly setting up, which says little of what the later ones will cost.
  const auto candidate_s = [&](const Effort& seen) {
    return seen.candidates_s / seen.counts[kScreening] *
           std::clamp(run.seconds[kScreening] / run.candidates_s, 1.0, 2.0);
  };
  const double usual_s =
      run.candidates_s > 0 ? candidate_s(run) : run.seconds[kScreening] / run.counts[kScreening];
  ByJobKind prices = {usual_s};
  if (family.counts[kScreening] > 0 && family.candidates_s > 0)
    prices[kScreening] = candidate_s(family);
  for (const JobKind kind : {kRacing, kVerifying}) {
    const double others_s = mean_s(run, kind, kCandidatesOfRun * usual_s);
    prices[kind] =
        mean_s(family, kind, std::max(others_s, kCandidatesOfFamily * prices[kScreening]));
  }
  return prices;
}

}  // namespace

TimeLeft::Share TimeLeft::share_of(const Task& task, const ByJobKind& prices) {
  const ByJobKind left = task.work_left();
  // A job that has run for longer than usual is still not done.
  const auto rest_of = [&](double work_s) {
    return std::max(0.3, 1 - task.effort().running_s / std::max(work_s, 1e-9));
  };
  Share share;
  share.search_s = left[kScreening] * prices[kScreening];
  for (const JobKind kind : {kRacing, kVerifying}) {
    share.finals_s += left[kind] * prices[kind];
    share.chain_s += std::min(left[kind], 1.0) * prices[kind];
  }
  if (!task.is_on_host()) share.overlap_s = std::min(left[kVerifying], 1.0) * prices[kVerifying];
  if (task.is_threshold() || !task.awaited().empty()) {
    // It cannot be cut short: its search is a few calls of the library, after the others' end.
    share.finals_s += std::exchange(share.search_s, 0);
    if (task.is_threshold()) share.chain_s = share.finals_s;
  }
  if (task.is_deciding()) {
    const double rest = rest_of(share.finals_s);
    return {0, rest * share.finals_s, rest * share.chain_s, rest * share.overlap_s};
  }
  share.search_s *= rest_of(share.search_s);
  if (!task.is_done()) share.chain_s += prices[kScreening];  // the last candidate
  return share;
}

TimeLeft::TimeLeft(const std::list<Task>& tasks, std::size_t workers, double elapsed_s) {
  std::map<std::string, Effort> families;
  Effort run;
  double held_s = 0;
  for (const Task& task : tasks) {
    const Effort effort = task.effort();
    held_s += std::accumulate(effort.seconds.begin(), effort.seconds.end(), effort.running_s);
    // A threshold's races are unlike any others.
    if (task.is_threshold()) continue;
    add_to(families[task.report().family], effort, cost_factor_of(task));
    add_to(run, effort, cost_factor_of(task));
  }
  is_known_ = run.counts[kScreening] > 0;
  if (!is_known_) return;
  const auto all = static_cast<double>(workers);
  busy_workers_ = std::clamp(held_s / elapsed_s, std::max(1.0, all / 2), all);

  for (const Task& task : tasks) {
    ByJobKind prices = prices_of(families[task.report().family], run);
    for (double& price : prices) price *= cost_factor_of(task);
    shares_[&task] = share_of(task, prices);
  }
  for (const auto& [task, share] : shares_) {
    search_s_ += share.search_s;
    finals_s_ += share.finals_s;
    longest_search_s_ = std::max(longest_search_s_, share.search_s);
    for (const Task* awaited : task->awaited()) {
      Share& earlier = shares_.at(awaited);
      earlier.followed_by_s = std::max(earlier.followed_by_s, share.chain_s - earlier.overlap_s);
    }
  }
}

// The chain ends the run, while the other workers have nothing left to do.
double TimeLeft::with_chain(double work_s, double chain_s) const {
  return chain_s + std::max(0.0, work_s - chain_s) / busy_workers_;
}

double TimeLeft::seconds() const {
  double chain_s = 0;
  for (const auto& [task, share] : shares_)
    chain_s = std::max(chain_s, share.chain_s + share.followed_by_s);
  // Short families fill a part of the time for which a chain would leave the other workers idle.
  constexpr double kShareLeftIdle = 0.6;
  return std::max(chain_s, with_chain(search_s_ + finals_s_, kShareLeftIdle * chain_s));
}

double TimeLeft::reserve_s(const Task& task) const {
  if (!is_known_) return 0;
  const Share& share = shares_.at(&task);
  // Searches that are nearly over end first. Their finals show what the others' will cost.
  const double safety = 2 - 0.8 * (longest_search_s_ > 0 ? share.search_s / longest_search_s_ : 1);
  return safety *
         std::max(with_chain(finals_s_, share.chain_s), share.chain_s + share.followed_by_s);
}

}  // namespace hone
