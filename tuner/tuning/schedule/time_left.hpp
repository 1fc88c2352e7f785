#pragma once

#include <list>
#include <map>

#include "tuner/tuning/task.hpp"

namespace hone {

// Guesses how long the rest of a run takes, from what each kind of job has cost so far.
class TimeLeft {
 public:
  TimeLeft(const std::list<Task>& tasks, std::size_t workers, double elapsed_s);

  // Nothing is known until a candidate has been tried.
  bool is_known() const { return is_known_; }
  double seconds() const;
  // To keep back for what follows this task's search: its finals and the tasks that wait for it.
  double reserve_s(const Task& task) const;

 private:
  struct Share {
    double search_s = 0;  // of workers' time
    double finals_s = 0;
    double chain_s = 0;    // of its jobs that can only follow one another
    double overlap_s = 0;  // at the chain's end, when a task that waits for it can start already
    double followed_by_s = 0;  // what the chain of such a task adds
  };

  static Share share_of(const Task& task, const ByJobKind& prices);
  double with_chain(double work_s, double chain_s) const;

  std::map<const Task*, Share> shares_;
  double search_s_ = 0;
  double finals_s_ = 0;
  double longest_search_s_ = 0;
  double busy_workers_ = 1;
  bool is_known_ = false;
};

}  // namespace hone
