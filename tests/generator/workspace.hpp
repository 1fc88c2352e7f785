#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "generator/clblast/compat_defaults.hpp"
#include "generator/clblast/tree_options.hpp"
#include "generator/fold/plan.hpp"
#include "inputs/inputs.hpp"
#include "results/result.hpp"
#include "tests/support/support.hpp"

namespace hone::test {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

using Snapshot = std::map<std::string, std::string>;

Device gpu(const std::string& name, const std::string& architecture = "SM9.0",
           const std::string& vendor = "NVIDIA");

// Of the family "demo", with the parameters A and B. The first timing is the winner.
Result demo_result(const Device& device, const Timings& timings);

// A file as CLBlast's tuners write it.
struct ClblastFile {
  Device device;
  Timings timings;
  std::string family = "demo";
  std::vector<std::string> names = {"A", "B"};
  std::string kernel = "Demo";
  Precision precision = Precision::kSingle;
  std::map<std::string, std::string> fields = {};

  std::string text() const;
};

// Every file below the folder, by relative path.
Snapshot snapshot(const fs::path& folder);

// Fails the test, with the command's messages, unless it succeeds.
std::string output_of(const std::vector<std::string>& command);

// A folder of results and a checkout's database folder, in either dialect.
class Workspace {
 public:
  explicit Workspace(bool is_clblast = false);

  void use_compat();

  // These return the new file.
  fs::path add(const Result& result) { return add_text(to_text(result)); }
  fs::path add(const ClblastFile& file) { return add_text(file.text()); }
  fs::path add_text(const std::string& text, std::string name = "");
  void drop_results() const;

  // Plans and applies. Returns the summary with all remarks.
  std::string generate();
  Outcome run_generate(const std::vector<std::string>& more = {}) const;
  std::vector<std::string> generate_command() const;

  // "device A=1 B=2", or "none".
  std::string find(const Device& device, const std::string& family = "demo",
                   Precision precision = Precision::kSingle) const;
  Snapshot files() const { return snapshot(options.folder); }

  TempFolder root;
  fs::path results = root / "results";
  GenerateOptions options;
  std::optional<fs::path> database;
  UpdatePlan plan;  // the last

 private:
  bool is_clblast_;
  int count_ = 0;
};

// Compiles the source as C++17 in the database folder, and returns what it prints.
std::string compile_and_run(const Workspace& tree, const std::string& source);

}  // namespace hone::test
