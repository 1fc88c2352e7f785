#include <fmt/core.h>

#include <future>

#include "base/files.hpp"
#include "results/result.hpp"
#include "tests/faulty_driver/faulty_driver.hpp"

namespace hone::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::SizeIs;

// The kernel does not use P, so PoCL compiles it once.
constexpr const char* kDescription = R"({
  "name": "twice", "sources": ["twice.cl"], "parameters": {"P": {"values": [1, 2, 3], "default": 2}},
  "sizes": {"n": 256}, "buffers": {"y": {"elements": "n", "role": "output"}},
  "launches": [{"kernel": "twice", "arguments": ["y"], "global": ["n"], "local": [1]}],
  "work": {"flops": "n * n * n"},
  "reference": {"sources": ["twice.cl"],
                "launches": [{"kernel": "twice", "arguments": ["y"], "global": ["n"], "local": [1]}]}
})";
constexpr const char* kSource =
    "kernel void twice(global float* y) { y[get_global_id(0)] *= 2; }\n";
constexpr const char* kDefault = "#define P 2\n";
constexpr const char* kTuned = "results P=[123] right\n";
constexpr const char* kTunedAndNotDefault = "results P=[13] right\n";
constexpr const char* kUntuned = "fallback P=2 right\n";

class SelfTuning : public testing::Test {
 protected:
  SelfTuning() {
    replace_file(folder_ / "family.json", kDescription);
    replace_file(folder_ / "twice.cl", kSource);
    driver_.make_cheap();
  }

  Outcome start(std::vector<std::string> steps) const {
    auto environment = driver_.environment();
    environment.insert({{"HONE_CACHE_DIR", cache_}, {"TMPDIR", temporary_.path().string()}});
    steps.insert(steps.begin(),
                 {program("self_tuning_application"), (folder_ / "family.json").string()});
    return run(steps, environment);
  }

  std::string output_of(const std::vector<std::string>& steps) const {
    const Outcome outcome = start(steps);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }

  std::vector<fs::path> result_files() const {
    std::vector<fs::path> files;
    for (const fs::path& file : fs::recursive_directory_iterator(cache_)) {
      if (file.extension() == ".json") files.push_back(file);
    }
    return files;
  }

  TempFolder folder_;
  TempFolder temporary_;
  std::string cache_ = (folder_ / "cache").string();
  FaultyDriver driver_;
};

TEST_F(SelfTuning, ServesLaterRunsUntilTheDriverOrTheKernelChanges) {
  EXPECT_THAT(output_of({"run", "tune=300", "run"}),
              MatchesRegex(fmt::format("{}tuned\n{}", kUntuned, kTuned)));
  EXPECT_THAT(output_of({"run"}), MatchesRegex(kTuned));
  ASSERT_THAT(result_files(), SizeIs(1));
  EXPECT_TRUE(read_result(result_files()[0]).complete);
  const Outcome generated = run(
      {program("hone-db"), "generate", cache_ + "/results", "--out", (folder_ / "db").string()});
  EXPECT_TRUE(fs::exists(folder_ / "db/kernels/twice/twice_32.hpp")) << generated.err;

  replace_file(folder_ / "twice.cl", kSource + std::string("// edited\n"));
  EXPECT_EQ(output_of({"run"}), kUntuned);
  replace_file(folder_ / "twice.cl", kSource);
  driver_.pose({.driver_version = "99"});
  EXPECT_EQ(output_of({"run"}), kUntuned);
}

TEST_F(SelfTuning, NeverUsesAWrongDefaultAgainHoweverShortTheTime) {
  driver_.add({Fault::kCorrupt, Moment::kLaunch, kDefault});
  EXPECT_THAT(output_of({"run", "tune=0.001", "run"}),
              MatchesRegex(fmt::format("fallback P=2 wrong\ntuned\n{}", kTunedAndNotDefault)));
  EXPECT_THAT(output_of({"n=100000", "run"}), MatchesRegex(kTunedAndNotDefault));

  // Not even if the result is lost.
  replace_file(result_files().at(0), "{");
  EXPECT_THAT(output_of({"run"}), HasSubstr("error: every row of twice that tune tried"));
}

// A GPU gets several threads.
TEST_F(SelfTuning, GoesOnAfterAWrongRowAndARefusedLaunchOnAGpu) {
  driver_.pose({.type = CL_DEVICE_TYPE_GPU});
  driver_.answer(CL_DEVICE_GLOBAL_MEM_SIZE, 8, {std::uint64_t{16} << 30});
  driver_.add({Fault::kCorrupt, Moment::kLaunch, kDefault});
  driver_.add({Fault::kError, Moment::kLaunch, "#define P 1\n"});
  EXPECT_EQ(output_of({"tune=300", "run"}), "tuned\nresults P=3 right\n");
}

TEST_F(SelfTuning, RunsNothingOnceEveryRowWasWrong) {
  driver_.add({Fault::kCorrupt, Moment::kLaunch, "#define P "});
  EXPECT_THAT(output_of({"tune=300", "run"}),
              MatchesRegex("error: twice could not be tuned.*\nerror: every row.*wrong\n"));
  EXPECT_THAT(output_of({"cancel=0", "tune=300", "run"}),
              MatchesRegex("cancelled\nerror: every row.*"));
  driver_.clear_rules();
  EXPECT_THAT(output_of({"tune=300", "run"}), MatchesRegex(fmt::format("tuned\n{}", kTuned)));
}

TEST_F(SelfTuning, KeepsWhatItFoundWhenItIsCancelled) {
  // Long enough for a report between any two rows.
  driver_.add({Fault::kSlow, Moment::kBuild, "#define P ", 300});
  EXPECT_THAT(output_of({"cancel=1", "tune=300", "run"}),
              MatchesRegex(fmt::format("tuned\n{}", kTuned)));
  EXPECT_FALSE(read_result(result_files().at(0)).complete);
}

TEST_F(SelfTuning, TwoProcessesMayTuneAtOnce) {
  driver_.add({Fault::kCorrupt, Moment::kLaunch, kDefault});
  // They wait for each other for half of their time at most.
  driver_.add({Fault::kSlow, Moment::kBuild, "#define P ", 200});
  const auto tune = [&] { return output_of({"tune=0.1", "run"}); };
  auto other = std::async(std::launch::async, tune);
  const auto is_tuned = MatchesRegex(fmt::format("tuned\n{}", kTunedAndNotDefault));
  EXPECT_THAT(tune(), is_tuned);
  EXPECT_THAT(other.get(), is_tuned);
  EXPECT_THAT(output_of({"run"}), MatchesRegex(kTunedAndNotDefault));
}

TEST_F(SelfTuning, AKilledProcessLeavesNothingBroken) {
  driver_.add({.fault = Fault::kKillRun, .containing = "#define P 3\n", .times = 1});
  EXPECT_NE(start({"tune=300"}).status, 0);
  EXPECT_THAT(output_of({"run", "tune=300", "run"}),
              MatchesRegex(fmt::format("{}tuned\n{}", kUntuned, kTuned)));
  EXPECT_THAT(read_result(result_files().at(0)).measurements,
              AllOf(SizeIs(3), testing::Each(testing::Property(&Measurement::ok, true))));
}

TEST_F(SelfTuning, TunesSmallerSizesInPlaceOfALongLaunch) {
  EXPECT_THAT(output_of({"n=65539", "tune=300", "run"}),
              MatchesRegex(fmt::format("tuned\n{}", kTuned)));
  const std::int64_t n = read_result(result_files().at(0)).sizes.at("n");
  EXPECT_LT(n, 20000);
  EXPECT_EQ(n % 64, 3);
}

TEST_F(SelfTuning, WorksWithoutACacheAndRefusesBadRequests) {
  cache_ = "";
  EXPECT_THAT(output_of({"tune=0", "tune=nan", "tune=0.001", "run", "n=0", "tune=1"}),
              MatchesRegex(fmt::format("(error: tune takes a time above 0 seconds\n){{2}}tuned\n{}"
                                       "error: the size n is 0.*",
                                       kTuned)));
  for (const fs::path& left : fs::directory_iterator(temporary_.path()))
    EXPECT_THAT(left.string(), EndsWith(".lock"));
}

}  // namespace
}  // namespace hone::test
