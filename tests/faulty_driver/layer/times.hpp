#pragma once

#include <CL/cl.h>

#include <map>
#include <memory>
#include <vector>

#include "tests/faulty_driver/rule.hpp"

namespace hone::test {

// What the events of launches report, by the rules that struck them.
class EventTimes {
 public:
  // With the launch's real times.
  void add(cl_event event, const std::vector<Rule>& rules, cl_ulong start, cl_ulong end);
  // The host has waited for the device.
  void end_batch() { batch_.reset(); }

  // Changes the real answer to a profiling query, and returns the query's status.
  cl_int falsify(cl_event event, cl_profiling_info query, cl_ulong& answer) const;

 private:
  struct Span {
    cl_ulong start = 0;
    cl_ulong end = 0;
  };
  struct Launch {
    std::vector<Rule> rules;
    Span span;
    std::shared_ptr<const Span> batch;
  };

  std::map<cl_event, Launch> launches_;
  std::shared_ptr<Span> batch_;
};

}  // namespace hone::test
