#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "results/result.hpp"
#include "runtime/driver.hpp"
#include "tests/support/support.hpp"

namespace hone::test {

// A folder to work in, and the first OpenCL device.
class RowsTest : public testing::Test {
 protected:
  RowsTest();

  // Runs one of our programs in the folder. A failure fails the test.
  Outcome call(const std::string& name, const std::vector<std::string>& arguments) const;

  // A complete, made-up result of this device. The first configuration wins, and each is slower
  // than the one before.
  Result made_up(const Family& family, const std::string& kernel_set,
                 const std::vector<Configuration>& configurations) const;
  void store(const Result& result, const std::string& ending = ".json") const;

  TempFolder folder_;
  std::filesystem::path results_ = folder_ / "results";
  cl_device_id device_ = nullptr;
  Device identity_;
};

}  // namespace hone::test
