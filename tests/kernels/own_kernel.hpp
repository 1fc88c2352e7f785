#pragma once

#include <map>
#include <string>

#include "tests/support/support.hpp"
#include "tuner/measure/worker/checker.hpp"

namespace hone::test {

const OpenDevice& first_device();

// A user's description and its files, checked in this process as a worker checks a candidate.
class OwnKernel : public testing::Test {
 protected:
  void write(const std::string& name, const std::string& content) const;
  // Writes k.cl, and a description of it that has these keys too. Forgets the last one's buffers.
  void describe(const std::string& source, const std::string& keys);

  // "ok", or the status and the cause, or the message of an error that would end the run.
  std::string outcome(const NamedValues& values = {});

  TempFolder folder_;
  OpenDevice device_ = first_device();
  Workload workload_;
  std::optional<Checker> checker_;
};

}  // namespace hone::test
