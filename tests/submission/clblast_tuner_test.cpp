#include "base/text.hpp"
#include "inputs/inputs.hpp"
#include "tests/submission/samples.hpp"

namespace hone::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::vector<fs::path> result_files_in(const fs::path& folder) {
  Inputs ignored;
  std::vector<fs::path> files;
  for (const Document& found : full_reader().find({folder}, ignored)) files.push_back(found.path);
  return files;
}

class ClblastTunerName : public testing::Test {
 protected:
  Outcome start(const std::string& suffix, const std::string& flags,
                std::map<std::string, std::string> environment = {}) const {
    const fs::path link = links_ / ("clblast_tuner_" + suffix);
    if (!fs::exists(link)) fs::create_symlink(program("hone"), link);
    std::vector<std::string> command = split(flags, ' ');
    command.insert(command.begin(), link.string());
    environment.insert({{"CLBLAST_CHECKOUT", ""}, {"TMPDIR", links_.path().string()}});
    return run_in(folder_.path(), command, environment);
  }

  Result own_result() const { return read_result(result_files_in(folder_ / ".hone").at(0)); }

  TempFolder links_;
  TempFolder folder_;
};

TEST_F(ClblastTunerName, ParsesAsClblastDoesAndLeavesItsFiles) {
  const Outcome outcome = start("xdot", "--n 4096 -n 1 -colour red -fraction 3 -max_l2_norm 1",
                                {{"CLBLAST_ARGUMENTS", "-runs  14 -n 2"}});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err,
              testing::AllOf(HasSubstr("built-in kernels"), HasSubstr("-colour is ignored"),
                             HasSubstr("-max_l2_norm has no effect")));
  EXPECT_EQ(result_files_in(folder_.path()),
            (std::vector{folder_ / "clblast_xdot_1_32.json", folder_ / "clblast_xdot_2_32.json"}));
  const Result result = own_result();
  for (const Measurement& measurement : result.measurements) EXPECT_GE(measurement.samples, 14);
  EXPECT_THAT(content_of(folder_ / "clblast_xdot_1_32.json"),
              HasSubstr("  \"best_parameters\": \"PRECISION=32 WGS1=" +
                        std::to_string(result.winner[0]) + "\",\n  \"arg_n\": \"4096\",\n"));
}

TEST_F(ClblastTunerName, ComparesGemmMethodsAtOneSize) {
  const Outcome outcome = start("routine_xgemm", "-m 32 -n 48 -k 16");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(content_of(folder_ / "clblast_gemm_routine_single_size_32.json"),
              testing::AllOf(HasSubstr("\"arg_n\": \"48\""), HasSubstr("SIZE\": 0}"),
                             HasSubstr("SIZE\": 49}")));
}

TEST_F(ClblastTunerName, UsesTheKernelsOfTheCheckout) {
  const auto checkout = clblast_checkout();
  if (!checkout) GTEST_SKIP() << "CLBLAST_CHECKOUT is not set";
  fs::create_directory_symlink(fs::absolute(*checkout) / "src", folder_ / "src");
  const Outcome outcome =
      start("xaxpy", "-n 65536 -fraction 48", {{"CLBLAST_BUILD_OPTIONS", "-DMARK "}});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(own_result().kernel_set, "clblast");
  EXPECT_THAT(own_result().build_options, HasSubstr("-DMARK"));
  EXPECT_TRUE(fs::exists(folder_ / "clblast_xaxpy_32.json"));
}

TEST_F(ClblastTunerName, ExplainsWrongUsageAndSkipsTheImpossible) {
  const auto complaint = [](const Outcome& outcome) {
    return outcome.status == 2 ? outcome.err : "";
  };
  EXPECT_THAT(complaint(start("xdot", "-runs")), HasSubstr("-runs needs a value"));
  EXPECT_THAT(complaint(start("xdot", "-precision 33")), HasSubstr("33"));
  EXPECT_THAT(complaint(start("xdot", "-n 64", {{"CLBLAST_DEVICE", "9"}})),
              HasSubstr("no device 9"));
  EXPECT_THAT(complaint(start("xdott", "-n 64")), HasSubstr("clblast_tuner_xdot'"));
  EXPECT_THAT(complaint(start("routine_xgemm", "-m 64")), HasSubstr("all of -m, -n and -k"));
  const Outcome skipped = start("routine_xtrsv", "-precision 16");
  EXPECT_EQ(skipped.status, 0);
  EXPECT_THAT(skipped.err, HasSubstr("skipped"));
  EXPECT_TRUE(fs::is_empty(folder_.path()));
}

}  // namespace
}  // namespace hone::test
