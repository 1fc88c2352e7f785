#pragma once

#include <map>
#include <string>
#include <vector>

#include "results/result.hpp"
#include "tests/faulty_driver/faulty_driver.hpp"
#include "tests/support/support.hpp"

namespace hone::test {

using Words = std::vector<std::string>;

// Runs `hone` in a folder of its own, on a driver that behaves until it is given rules.
class RunTest : public testing::Test {
 protected:
  RunTest();

  // Describes a family "toy" that doubles 4,096 numbers, with one parameter V from 1 to `values`.
  // `statement` sets y[i] from x[i]. Unless it uses V, all candidates share one compilation in
  // PoCL's cache, and only the faulty driver tells them apart.
  void describe_toy(int values, const std::string& statement = "y[i] = 2 * x[i];",
                    const std::string& more_keys = "");
  // The text that a rule needs to hit that candidate, or with none every candidate.
  static std::string toy(std::optional<int> value = std::nullopt);

  // The words of `hone tune`, writing to out().
  Words tune_command(const Words& options) const;
  Words toy_command(const Words& options = {}) const;
  Outcome start(const Words& command) const;
  Outcome tune(const Words& options) const { return start(tune_command(options)); }
  Outcome tune_toy(const Words& options = {}) const { return start(toy_command(options)); }
  // The script gets the command as "$@", and the test's folder as $FOLDER.
  Outcome in_shell(const std::string& script, const Words& command) const;

  std::filesystem::path out() const { return folder_ / "out"; }
  // The one file below out() of that name.
  std::filesystem::path file(const std::string& name) const;
  Result result(const std::string& name = "toy_32.json") const { return read_result(file(name)); }
  // The status of each value of the first parameter that is not ok.
  static std::map<std::int64_t, std::string> failures(const Result& result);
  // The first entry of a summary in JSON.
  static JsonValue summary(const Outcome& outcome);

  TempFolder folder_;
  FaultyDriver driver_;
  std::map<std::string, std::string> environment_;
};

}  // namespace hone::test
