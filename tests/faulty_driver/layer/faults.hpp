#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <string>
#include <vector>

#include "tests/faulty_driver/rule.hpp"

namespace hone::test {

// Logs a call when it starts and when it ends.
class LoggedCall {
 public:
  LoggedCall(const char* kind, std::string detail, const std::string& source);
  LoggedCall(const LoggedCall&) = delete;
  LoggedCall& operator=(const LoggedCall&) = delete;
  ~LoggedCall();

 private:
  void write(std::int64_t end) const;

  const char* kind_;
  std::string detail_;
  std::string source_file_;
  std::int64_t start_;
};

// The rules that strike now. Counts the occasion, and logs them.
std::vector<Rule> striking(Moment moment, const std::string& source);

// Carries out those of the rules that suit any moment, and returns the error to report, if any.
cl_int misbehave(const std::vector<Rule>& rules, cl_int usual_error = CL_OUT_OF_RESOURCES);

// The program's work-group limit by the rules with that fault, or `limit` if that is lower.
std::size_t group_limit(Fault fault, const std::string& source, std::size_t limit);

// Takes one of `count` places that all processes share, until this one ends. False if none is free.
bool take_place(std::int64_t count);

}  // namespace hone::test
