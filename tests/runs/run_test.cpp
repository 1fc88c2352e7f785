#include "tests/runs/run_test.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hone::test {

RunTest::RunTest() {
  // With a lock of its own, a test waits for no other.
  environment_ = {{"TMPDIR", folder_.path().string()}, {"FOLDER", folder_.path().string()}};
}

void RunTest::describe_toy(int values, const std::string& statement, const std::string& more_keys) {
  Words list;
  for (int value = 1; value <= values; ++value) list.push_back(std::to_string(value));
  const auto kernel = [](const std::string& name, const std::string& body) {
    return fmt::format(
        "__kernel void {}(const __global float* x, __global float* y) {{\n"
        "  const int i = get_global_id(0);\n  {}\n}}\n",
        name, body);
  };
  replace_file(folder_ / "toy.cl", kernel("toy", statement));
  replace_file(folder_ / "plain.cl", kernel("plain", "y[i] = x[i] + x[i];"));
  replace_file(folder_ / "toy.json", "{" + more_keys +
                                         R"("version": 1, "name": "toy", "precisions": [32],
    "parameters": {"V": {"values": [)" + join(list, ",") +
                                         R"(]}}, "sizes": {"n": 4096},
    "buffers": {"x": {"elements": "n"}, "y": {"elements": "n", "role": "output"}},
    "launches": [{"kernel": "toy", "arguments": ["x", "y"], "global": ["n"], "local": [128]}],
    "work": {"bytes": "8 * n"},
    "reference": {"sources": ["plain.cl"], "launches": [{"kernel": "plain", "arguments": ["x", "y"], "global": ["n"]}]},
    "kernel_sets": {"mine": {"sources": ["toy.cl"], "constraints": ["n % 128 == 0"]}}})");
}

std::string RunTest::toy(std::optional<int> value) {
  return value ? fmt::format("#define V {}\n", *value) : "#define V ";
}

Words RunTest::tune_command(const Words& options) const {
  Words command = {program("hone"), "tune", "--out", out().string()};
  command.insert(command.end(), options.begin(), options.end());
  return command;
}

Words RunTest::toy_command(const Words& options) const {
  Words command = tune_command(options);
  command.insert(command.end(), {"--spec", (folder_ / "toy.json").string(), "--jobs", "2"});
  if (std::ranges::count(options, "--search") == 0)
    command.insert(command.end(), {"--search", "exhaustive"});
  return command;
}

Outcome RunTest::start(const Words& command) const {
  auto environment = environment_;
  environment.merge(driver_.environment());
  return run(command, environment);
}

Outcome RunTest::in_shell(const std::string& script, const Words& command) const {
  Words words = {"bash", "-c", script, "bash"};
  words.insert(words.end(), command.begin(), command.end());
  return start(words);
}

std::filesystem::path RunTest::file(const std::string& name) const {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(out())) {
    if (entry.path().filename() == name) return entry.path();
  }
  throw Error("the run left no {}", name);
}

std::map<std::int64_t, std::string> RunTest::failures(const Result& result) {
  std::map<std::int64_t, std::string> failed;
  for (const Measurement& measurement : result.measurements) {
    if (!measurement.ok()) failed[measurement.values[0]] = name_of(measurement.status);
  }
  return failed;
}

JsonValue RunTest::summary(const Outcome& outcome) {
  return JsonValue::parse(outcome.out, "the summary of a run that said: " + outcome.err)
      .items()
      .at(0);
}

}  // namespace hone::test
