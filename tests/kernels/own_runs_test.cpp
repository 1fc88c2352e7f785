// Whole runs of `hone tune --spec`.
#include "results/result.hpp"
#include "tests/kernels/own_kernel.hpp"

namespace hone::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class OwnRun : public OwnKernel {
 protected:
  Result tune(const std::filesystem::path& description, std::vector<std::string> options = {}) {
    options.insert(options.begin(), {program("hone"), "tune", "--spec", description.string(),
                                     "--jobs", "1", "--out", (folder_ / "out").string()});
    const Outcome ended = run(options, {{"TMPDIR", folder_.path().string()}});
    EXPECT_EQ(ended.status, 0) << ended.err;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_ / "out")) {
      if (entry.path().extension() == ".json") return read_result(entry.path());
    }
    return {};
  }

  static NamedValues statuses(const Result& result) {
    NamedValues counts;
    for (const Measurement& measured : result.measurements)
      ++counts[std::string(name_of(measured.status))];
    return counts;
  }
};

TEST_F(OwnRun, TheSparseProductExampleTunes) {
  const Result result =
      tune(source_folder() / "examples/sparse-product/family.json", {"--evaluations", "3"});
  EXPECT_EQ(statuses(result), (NamedValues{{"ok", 3}}));
  EXPECT_THAT(value_text(result.winner.at(2)), testing::AnyOf("mad", "fma"));
}

TEST_F(OwnRun, TheImageFilterExampleTunes) {
  const Result result = tune(source_folder() / "examples/image-filter/family.json",
                             {"--evaluations", "3", "--size", "width=50", "--size", "height=37"});
  EXPECT_EQ(statuses(result), (NamedValues{{"ok", 3}}));
}

TEST_F(OwnRun, AT1FileTunesAndACandidateWithNoLaunchFailsAlone) {
  write("k.cl",
        "kernel void Twice(global const int* x, global float* y, float by) {\n"
        "  for (int i = get_global_id(0); i < 64; i += get_global_size(0)) y[i] = by * x[i];\n}");
  write("t1.json", R"json({"Search": {"Name": "MCMC"},
    "ConfigurationSpace": {"TuningParameters": [{"Name": "EACH", "Type": "uint", "Values": "[1, 128]"}]},
    "KernelSpecification": {"Language": "OpenCL", "KernelName": "Twice", "KernelFile": "k.cl",
      "GlobalSize": {"X": "64 // EACH"}, "LocalSize": {"X": "8"},
      "Arguments": [
        {"Type": "int32", "Size": 64, "MemoryType": "Vector", "AccessType": "ReadOnly",
         "FillType": "Generator", "DataSource": "(i - 3) % 5"},
        {"Name": "y", "Type": "float", "Size": 64, "MemoryType": "Vector", "FillType": "Constant", "FillValue": 0},
        {"Type": "float", "MemoryType": "Scalar", "FillValue": 0.5}],
      "ReferenceArguments": [{"Name": "r", "TargetName": "y", "FillType": "Generator",
                              "DataSource": "(i + 2) % 5 / 2"}]}})json");
  const Result result = tune(folder_ / "t1.json");
  EXPECT_EQ(statuses(result), (NamedValues{{"launch_error", 1}, {"ok", 1}}));
  EXPECT_EQ(result.winner, Configuration{1});
  EXPECT_THAT(result.notes, Contains(HasSubstr("does not use these of the T1 file: Search")));
}

}  // namespace
}  // namespace hone::test
