#include "family/family_reader.hpp"
#include "tests/generator/workspace.hpp"

namespace hone::test {
namespace {

// Each test runs in our dialect and in CLBlast's.
class Generating : public testing::TestWithParam<bool>, public Workspace {
 protected:
  Generating() : Workspace(GetParam()) {}
};
INSTANTIATE_TEST_SUITE_P(, Generating, testing::Bool(),
                         [](const auto& test) { return test.param ? "Clblast" : "Hone"; });

const Device kStranger = gpu("Stranger", "X1", "Other");

ClblastFile dot_stage(const Device& device, int stage, const Timings& timings) {
  return {device,
          timings,
          fmt::format("xdot_{}", stage),
          {fmt::format("WGS{}", stage)},
          stage == 1 ? "Xdot" : "XdotEpilogue"};
}

TEST_P(Generating, KeepsEveryRowWithoutTheOldTimings) {
  add(demo_result(gpu("Old"), {{{1, 1}, 1}}));
  generate();
  drop_results();
  add(demo_result(gpu("New"), {{{2, 2}, 1}}));
  EXPECT_THAT(generate(), HasSubstr("Defaults kept as they are"));
  EXPECT_EQ(find(gpu("Old")), "device A=1 B=1");
  EXPECT_EQ(find(gpu("New")), "device A=2 B=2");
  EXPECT_EQ(find(gpu("Unknown")), "architecture A=1 B=1");
}

TEST_P(Generating, AnOldDefaultGoesOnceItHasGivenAWrongAnswer) {
  add(demo_result(gpu("Old"), {{{1, 1}, 1}}));
  generate();
  drop_results();
  add(demo_result(gpu("New"), {{{2, 2}, 1}, {{1, 1}, 0}}));
  generate();
  EXPECT_EQ(find(gpu("Old")), "device A=1 B=1");
  EXPECT_EQ(find(gpu("Unknown")), "architecture A=2 B=2");
  EXPECT_THAT(find(kStranger), HasSubstr("A=2 B=2"));
}

TEST_P(Generating, AnOldDatabaseAddsTimingsAndUndoesNothing) {
  add(demo_result(gpu("Retuned"), {{{2, 2}, 1}}));
  add(demo_result(gpu("Later", "SM8.0"), {{{3, 3}, 1}}));
  generate();
  drop_results();
  const auto section = [](const char* name) {
    return fmt::format(R"({{"clblast_device_architecture": "SM9.0", "clblast_device_name": "{}",
      "clblast_device_type": "GPU", "clblast_device_vendor": "NVIDIA", "kernel": "Demo",
      "kernel_family": "demo", "parameter_names": ["A", "B"], "precision": "32",
      "results": [["1,4", 1.0], ["2,2", 3]]}})",
                       name);
  };
  database = add_text(R"({"sections": [)" + section("Retuned") + ", " + section("Stored") + "]}");
  generate();
  EXPECT_EQ(find(gpu("Retuned")), "device A=2 B=2");
  EXPECT_EQ(find(gpu("Later", "SM8.0")), "device A=3 B=3");
  EXPECT_EQ(find(gpu("Stored")), "device A=1 B=4");
  EXPECT_EQ(find(gpu("Unknown")), "architecture A=1 B=4");
}

TEST_P(Generating, OneStageOfXdotKeepsTheValueInForce) {
  add(dot_stage(gpu("A"), 1, {{{64}, 2}, {{128}, 1}}));
  add(dot_stage(gpu("A"), 2, {{{256}, 1}, {{32}, 2}}));
  generate();
  drop_results();
  add(dot_stage(gpu("B"), 1, {{{512}, 1}}));
  add(dot_stage(gpu("A"), 2, {{{1024}, 1}}));
  EXPECT_THAT(generate(), HasSubstr("only one stage, and keeps WGS2=256"));
  EXPECT_EQ(find(gpu("B"), "xdot"), "device WGS1=512 WGS2=256");
  EXPECT_EQ(find(gpu("A"), "xdot"), "device WGS1=128 WGS2=1024");
}

TEST_P(Generating, OneStageOfXdotInAnEmptyTreeTakesTheFallback) {
  add(dot_stage(gpu("A"), 1, {{{512}, 1}}));
  EXPECT_THAT(generate(), HasSubstr("only one stage"));
  EXPECT_EQ(find(gpu("A"), "xdot"),
            fmt::format("device WGS1=512 WGS2={}", find_builtin_family("xdot")->fallback()[1]));
}

TEST_P(Generating, FillsInGemmkAndKregEvenOverARowThatHadOthers) {
  std::vector<std::string> names = find_builtin_family("xgemm")->parameter_names();
  const Configuration newer = {1, 4, 1, 1, 8, 8, 32, 8, 8, 32, 0, 0, 0, 0, 2, 2};
  add(ClblastFile{gpu("A"), {{newer, 1}}, "xgemm_11", names, "Xgemm"});
  generate();
  drop_results();
  names.erase(names.begin(), names.begin() + 2);
  add(ClblastFile{
      gpu("A"), {{{32, 2, 8, 8, 64, 8, 8, 64, 1, 1, 0, 0, 4, 4}, 1}}, "xgemm_1", names, "Xgemm"});
  EXPECT_THAT(generate(), HasSubstr("filled in GEMMK=0 KREG=1"));
  EXPECT_THAT(find(gpu("A"), "xgemm"), HasSubstr("device GEMMK=0 KREG=1 KWG=32 KWI=2 MDIMA=8"));
}

TEST_P(Generating, AnUnsafeWinnerIsARowOnlyOnRequestAndNeverADefault) {
  add(ClblastFile{
      gpu("A"), {{{1, 64, 2}, 1}, {{1, 64, 1}, 2}}, "xgemv_fast", {"VW2", "WGS2", "WPT2"}});
  EXPECT_THAT(generate(), HasSubstr("best safe row"));
  EXPECT_EQ(find(gpu("A"), "xgemv_fast"), "device VW2=1 WGS2=64 WPT2=1");
  options.barred = Barred::kUnwaivableHazards;
  EXPECT_THAT(generate(), HasSubstr("is unsafe"));
  EXPECT_EQ(find(gpu("A"), "xgemv_fast"), "device VW2=1 WGS2=64 WPT2=2");
  EXPECT_EQ(find(gpu("B"), "xgemv_fast"), "architecture VW2=1 WGS2=64 WPT2=1");
  use_compat();
  generate();
  EXPECT_EQ(find(gpu("B"), "xgemv_fast"), "architecture VW2=1 WGS2=64 WPT2=2");
}

TEST_P(Generating, OneDeviceHasOneRowAndOneVote) {
  for (const char* version : {"9", "10", "11"}) {
    ClblastFile file{gpu("Twice"), {{{1, 1}, 1}, {{2, 2}, 2}}};
    file.fields = {{"device_core_clock", version}, {"platform_version", version}};
    add(file);
  }
  add(ClblastFile{gpu("NVIDIA Twice"), {{{1, 1}, 1}, {{2, 2}, 2}}});
  add(ClblastFile{gpu("Once"), {{{2, 2}, 1}, {{1, 1}, 3}}});
  generate();
  EXPECT_EQ(find(kStranger), "global A=2 B=2");
  const std::string header = files().at("kernels/demo/demo_32.hpp");
  EXPECT_EQ(header.find("\"Twice"), header.rfind("\"Twice"));
}

TEST_P(Generating, TheNewerCompleteRunWinsThoughSlower) {
  Result newer = demo_result(gpu("A"), {{{2, 2}, 9}});
  newer.finished = "2026-02-01T00:00:00Z";
  Result partial = demo_result(gpu("A"), {{{3, 3}, 0.5}});
  partial.finished = "2026-03-01T00:00:00Z";
  partial.complete = false;
  add(newer);
  add(partial);
  add(demo_result(gpu("A"), {{{1, 1}, 1}}));
  add(ClblastFile{gpu("B"),
                  {{{1, 1}, 1}},
                  "demo",
                  {"A", "B"},
                  "Demo",
                  Precision::kSingle,
                  {{"platform_version", "CUDA 12.9"}}});
  add(ClblastFile{gpu("B"),
                  {{{4, 4}, 9}},
                  "demo",
                  {"A", "B"},
                  "Demo",
                  Precision::kSingle,
                  {{"platform_version", "CUDA 12.10"}}});
  EXPECT_THAT(generate(), HasSubstr("it is partial"));
  EXPECT_EQ(find(gpu("A")), "device A=2 B=2");
  EXPECT_EQ(find(gpu("B")), "device A=4 B=4");
}

TEST_P(Generating, APartialRunReplacesACompleteRowOnlyWhenAsked) {
  add(demo_result(gpu("A"), {{{1, 1}, 1}}));
  generate();
  drop_results();
  Result partial = demo_result(gpu("A"), {{{2, 2}, 1}});
  partial.complete = false;
  add(partial);
  EXPECT_THAT(generate(), HasSubstr("is partial, so A (SM9.0) keeps its row"));
  EXPECT_EQ(find(gpu("A")), "device A=1 B=1");
  options.accept_partial = true;
  generate();
  EXPECT_EQ(find(gpu("A")), "device A=2 B=2");
}

TEST_P(Generating, NeverComparesRawTimesOfOtherProblems) {
  ClblastFile other{gpu("A"), {{{1, 1}, 0.001}, {{2, 2}, 0.002}}};
  other.fields = {{"arg_n", "8"}, {"arg_alpha", "1.00"}};
  add(other);
  ClblastFile usual{gpu("A"), {{{2, 2}, 100}, {{1, 1}, 110}}};
  usual.fields = {{"arg_n", "1024"}, {"arg_alpha", "2.00"}};
  add(usual);
  other.device = gpu("B");
  add(other);
  EXPECT_THAT(generate(), HasSubstr("times at n=8 alpha=1.00 cannot be compared"));
  EXPECT_EQ(find(gpu("A")), "device A=2 B=2");
  EXPECT_EQ(find(gpu("B")), "device A=1 B=1");
  EXPECT_EQ(find(kStranger), "global A=1 B=1");
}

TEST_P(Generating, TheRowIsTheWinnerAndNoDefaultIsKnownToFail) {
  add(demo_result(gpu("A"), {{{1, 1}, 1.1}, {{2, 2}, 1}, {{3, 3}, 2}}));
  generate();
  EXPECT_EQ(find(gpu("A")), "device A=1 B=1");
  EXPECT_EQ(find(kStranger), "global A=1 B=1");
  add(demo_result(gpu("B"), {{{3, 3}, 1}, {{1, 1}, -1}, {{2, 2}, -1}}));
  generate();
  EXPECT_EQ(find(kStranger), "global A=3 B=3");
}

TEST_P(Generating, ListsAMovedDefaultWithItsEffect) {
  add(demo_result(gpu("A"), {{{1, 1}, 1}, {{2, 1}, 1.21}}));
  generate();
  add(demo_result(gpu("B", "SM8.0"), {{{2, 1}, 1}, {{1, 1}, 4}}));
  EXPECT_THAT(generate(), HasSubstr("global default: A=2 B=1 (was A=1); expected 1.10x the best "
                                    "time on its 2 devices, was 2.00x"));
  EXPECT_EQ(find(gpu("Unknown")), "architecture A=1 B=1");
}

TEST_P(Generating, CoverageNamesEachGap) {
  add(dot_stage(gpu("A"), 1, {{{64}, 1}}));
  add(ClblastFile{gpu("A"), {{{8}, 1}}, "trsv_routine", {"TRSV_BLOCK_SIZE"}});
  const std::string summary = generate();
  EXPECT_THAT(summary, HasSubstr("1 of 16   only one stage: xdot; no result: copy, gemm_routine"));
  EXPECT_THAT(summary, HasSubstr("not tuned"));
}

TEST_P(Generating, TellsChipsOfOneNameApart) {
  const Device older = gpu("QUALCOMM Adreno(TM)", "OpenCL C 2.0 Adreno(TM) 640", "QUALCOMM");
  const Device newer = gpu("QUALCOMM Adreno(TM)", "OpenCL C 3.0 Adreno(TM) 730", "QUALCOMM");
  add(demo_result(older, {{{1, 1}, 1}}));
  add(demo_result(newer, {{{2, 2}, 1}}));
  generate();
  EXPECT_EQ(find(older), "device A=1 B=1");
  EXPECT_EQ(find(newer), "device A=2 B=2");
}

TEST_P(Generating, FilesOldResultsByModelUnlessADriverKnowsBetter) {
  add_text(R"({"kernel_family": "xgemv_2", "precision": "32", "device": "Quadro GV100",
    "device_vendor": "NVIDIA Corporation", "device_type": "GPU", "results": [
    {"kernel": "XgemvFast", "time": 1, "parameters": {"WGS2": 64, "WPT2": 1, "VW2": 1}}]})");
  add(ClblastFile{gpu("GeForce GT 730", ""), {{{1, 1}, 1}}});
  Result reported = demo_result(gpu("NVIDIA GeForce GT 730", "SM3.5"), {{{2, 2}, 1}});
  reported.precision = Precision::kDouble;
  add(reported);
  add(demo_result(gpu("Tesla T4", "SM1.0"), {{{3, 3}, 1}}));
  add(ClblastFile{gpu("Prototype", ""), {{{4, 4}, 1}}});
  EXPECT_THAT(generate(), HasSubstr("Prototype is filed without an architecture"));
  EXPECT_EQ(find(gpu("Other", "SM7.0"), "xgemv_fast"), "architecture VW2=1 WGS2=64 WPT2=1");
  EXPECT_EQ(find(gpu("Other", "SM3.5")), "architecture A=1 B=1");
  EXPECT_EQ(find(gpu("Other", "SM1.0")), "architecture A=3 B=3");
  EXPECT_EQ(find(gpu("Prototype", "SM13.0")), "device A=4 B=4");
}

TEST_P(Generating, AnAddedParameterGetsItsStatedValueInOldRows) {
  add(ClblastFile{gpu("Old"), {{{1, 2}, 1}}, "demo", {"A", "B"}, "Demo", Precision::kDouble});
  generate();
  drop_results();
  add(ClblastFile{gpu("New"), {{{3, 4, 5}, 1}}, "demo", {"A", "AB", "B"}});
  EXPECT_THAT(run_generate({"--check"}).err, HasSubstr("nothing states AB for the existing rows"));
  EXPECT_EQ(run_generate({"--add-parameter", "demo:AB=7"}).status, 0);
  EXPECT_EQ(find(gpu("Old"), "demo", Precision::kDouble), "device A=1 AB=7 B=2");
  EXPECT_EQ(find(gpu("New")), "device A=3 AB=4 B=5");
}

TEST_P(Generating, RemovesADeviceAndTheGroupThatItLeavesEmpty) {
  add(demo_result(gpu("Stays"), {{{1, 1}, 1}}));
  generate();
  const Snapshot before = files();
  drop_results();
  add(demo_result(gpu("Goes", "gfx1", "AMD"), {{{2, 2}, 1}}));
  generate();
  drop_results();
  EXPECT_THAT(run_generate({"--remove-device", "Gose"}).err, HasSubstr("did you mean 'Goes'?"));
  add(demo_result(gpu("Stays"), {{{1, 1}, 1}}));
  options.remove_devices = {"Goes"};
  generate();
  EXPECT_EQ(files(), before);
}

TEST_P(Generating, FoldsAnotherKernelSetOnlyWhenAsked) {
  add(demo_result(gpu("A"), {{{1, 1}, 1}}));
  generate();
  drop_results();
  Result other = demo_result(gpu("B"), {{{2, 2}, 1}});
  other.kernel_set = "hone";
  add(other);
  EXPECT_THAT(error_of([&] { generate(); }), HasSubstr("but none for the"));
  add(demo_result(gpu("C"), {{{3, 3}, 1}}));
  EXPECT_THAT(generate(), HasSubstr("skipped 1 result for the 'hone' kernels"));
  EXPECT_EQ(find(gpu("B")), "architecture A=1 B=1");
  options.mix_kernel_sets = true;
  generate();
  EXPECT_EQ(find(gpu("B")), "device A=2 B=2");
}

TEST(HoneTree, IsTheSameFromEmptyAsAfterAnEarlierPartialRun) {
  Workspace grown;
  Workspace fresh;
  Result result = demo_result(gpu("A"), {{{1, 1}, 1}});
  result.complete = false;
  grown.add(result);
  grown.generate();
  grown.drop_results();
  result = demo_result(gpu("A"), {{{2, 2}, 1}});
  result.complete = false;
  for (Workspace* workspace : {&grown, &fresh}) {
    workspace->add(result);
    workspace->generate();
  }
  EXPECT_EQ(grown.files(), fresh.files());
}

TEST(ClblastTree, LongNamesThatAgreeInFiftyBytesShareARow) {
  Workspace tree(true);
  const std::string start(50, 'x');
  tree.add(demo_result(gpu(start + "1"), {{{1, 1}, 1}}));
  tree.add(demo_result(gpu(start + "2"), {{{2, 2}, 1}}));
  EXPECT_THAT(tree.generate(), HasSubstr("share one row"));
  EXPECT_THAT(tree.find(gpu(start + "1")), HasSubstr("device"));
  EXPECT_EQ(tree.find(gpu(start + "1")), tree.find(gpu(start + "2")));
}

TEST(ClblastTree, PointsOutNearMatchesAndUnreachableNames) {
  Workspace tree(true);
  tree.add(demo_result(gpu("GeForce X"), {{{1, 1}, 1}}));
  tree.add(demo_result(gpu("  Leading"), {{{1, 1}, 1}}));
  tree.add(demo_result(gpu("Trailing "), {{{1, 1}, 1}}));
  EXPECT_THAT(tree.generate(), HasSubstr("will never find the row of 'Trailing '"));
  EXPECT_EQ(tree.find(gpu("  Leading")), "device A=1 B=1");
  const Outcome lookup =
      run({program("hone-db"), "lookup", "--clblast", tree.root.path().string(), "--family", "demo",
           "--precision", "32", "--vendor", "NVIDIA", "--type", "GPU", "--architecture", "SM9.0",
           "--name", "NVIDIA GeForce X", "--json"});
  EXPECT_EQ(lookup.out, "{\"parameters\":{\"A\":1,\"B\":1},\"level\":\"architecture\"}\n");
  EXPECT_THAT(lookup.err, HasSubstr("GeForce X (SM9.0) is a near match"));
  tree.add(demo_result(gpu("NVIDIA GeForce X"), {{{1, 1}, 1}}));
  EXPECT_THAT(tree.generate(), HasSubstr("look like one device under two drivers"));
}

TEST(CompatDefault, FollowsEachBranchOfTheScript) {
  // The least sum among those that all share.
  EXPECT_EQ(compat_default({{{{1}, 1}, {{2}, 2}, {{3}, 0.5}}, {{{1}, 9}, {{2}, 3}}}),
            Configuration{1});
  // Nothing shared: the least value of each parameter among the winners.
  EXPECT_EQ(compat_default({{{{1, 8}, 1}}, {{{4, 2}, 1}}}), (Configuration{1, 2}));
  // More are shared by two than by three, so the one that three share is out.
  EXPECT_EQ(
      compat_default(
          {{{{1}, 1}, {{2}, 3}, {{3}, 2}}, {{{1}, 1}, {{2}, 3}, {{3}, 2}}, {{{1}, 1}}, {{{4}, 1}}}),
      Configuration{3});
  EXPECT_EQ(compat_default({{{{1}, 0.1}, {{2}, 1}}, {{{1}, 9}, {{2}, 5}}}, true), Configuration{2});
}

}  // namespace
}  // namespace hone::test
