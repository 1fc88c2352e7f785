#pragma once

#include <functional>
#include <memory>

#include "tuner/tuning/phase.hpp"

namespace hone {

// Says which candidates to screen, and at which sizes.
class Explorer {
 public:
  struct Request {
    ScreenRequest screen;
    std::function<void(Measurement&)> place_times;  // as Dispatcher::screen takes it
  };

  virtual ~Explorer() = default;

  // Up to `most` candidates, or none once there are no more. Without `searches`, only rows that
  // were known beforehand.
  virtual std::vector<Configuration> next_batch(std::size_t most, bool searches) = 0;
  // For some of the latest batch.
  virtual Request request_for(const std::vector<Configuration>& candidates) const = 0;
  virtual void observe(const Measurement& measurement) = 0;

  // Whether something has worked that may win.
  virtual bool has_candidate() const = 0;
  // Whether the device or its architecture has rows that nothing has clearly beaten.
  virtual bool inherited_rows_hold() const = 0;
  bool converged() const { return evaluations_left() <= 0; }
  virtual double expected_gain() const = 0;
  // How many configurations there are, and how many of them have not been sent off.
  virtual double space_size() const = 0;
  virtual double untried() const = 0;
  // A guess at how many more it tries before it has converged.
  virtual double evaluations_left() const = 0;
};

// Each takes in what the journal holds. `limit` is the number of configurations to try.
std::unique_ptr<Explorer> make_single_explorer(TaskContext& context, std::size_t limit);
std::unique_ptr<Explorer> make_list_explorer(TaskContext& context, std::size_t limit);

// How many configurations a search that stops by itself usually tries. It `is_short` while an
// inherited row holds its own.
double usual_search_length(const TaskPlan& plan, double space_size, bool is_short);

// For the task's search mode, among the configurations that meet the rules at these sizes.
struct SizedSearch {
  std::unique_ptr<Search> search;
  double space_size = 0;
};
SizedSearch make_search_at(const TaskContext& context, const NamedValues& sizes,
                           bool hazardous = false);

Observation observation_of(const TaskContext& context, const Measurement& measurement,
                           double time_ms);

}  // namespace hone
