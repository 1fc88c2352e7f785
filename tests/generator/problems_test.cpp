#include <utility>

#include "family/family_reader.hpp"
#include "tables/known_rows.hpp"
#include "tests/generator/workspace.hpp"

namespace hone::test {
namespace {

// A work-group has A items and needs A * B bytes, and A must divide n.
constexpr const char* kDemoDescription = R"({
  "version": 1, "name": "demo", "precisions": [32],
  "parameters": {"A": {"values": [1, 8, 32, 64, 256, 512, 1024], "default": 1},
                 "B": {"values": [1, 2, 3, 4, 128], "default": 1}},
  "sizes": {"n": 1024, "flag": 0},
  "constraints": ["n % A == 0"],
  "local_memory": "A * B",
  "buffers": {"x": {"elements": "n", "role": "output"}},
  "launches": [{"kernel": "Demo", "arguments": ["x"], "global": ["n"], "local": ["A"]}],
  "kernel_sets": {"own": {"sources": ["demo.cl"]}}
})";

class Described : public testing::Test, public Workspace {
 protected:
  Described() {
    replace_file(root / "demo.json", kDemoDescription);
    options.descriptions.push_back(read_family(root / "demo.json"));
  }

  static Result result_at(const Device& device, const NamedValues& sizes, const Timings& timings) {
    Result result = demo_result(device, timings);
    result.kernel_set = "own";
    result.search_finished = true;
    result.sizes = sizes;
    result.sizes.emplace("flag", 0);
    return result;
  }

  // The first problem's winner is the overall row.
  static Result list_result(const Device& device,
                            const std::vector<std::pair<NamedValues, Timings>>& problems) {
    Result result = result_at(device, problems[0].first, problems[0].second);
    for (const auto& [sizes, timings] : problems) {
      const Result one = result_at(device, sizes, timings);
      result.problems.push_back({one.sizes, 1, one.winner, timings[0].second, 0, 0});
      result.races.push_back({one.sizes, one.measurements});
    }
    return result;
  }

  std::string ask(const Device& device, const database::Request& request) const {
    const auto row =
        read_header(options.folder, "demo", Precision::kSingle)->find_row(device, request);
    return row ? std::string(name_of(row->level)) + ' ' + to_text(row->parameters) : "none";
  }

  Outcome run_lookup(const std::vector<std::string>& more) const {
    std::vector<std::string> command = {
        program("hone-db"), "lookup", "--tree",      options.folder.string(),
        "--family",         "demo",   "--precision", "32",
        "--vendor",         "NVIDIA", "--type",      "GPU",
        "--architecture",   "SM9.0",  "--name",      "Card"};
    command.insert(command.end(), more.begin(), more.end());
    return run(command);
  }

  const Device card = gpu("Card");
  const Device stranger = gpu("Stranger", "", "Other");
  const Result three = list_result(card, {{{{"n", 4096}}, {{{64, 1}, 1}}},
                                          {{{"n", 1 << 20}}, {{{512, 2}, 1}, {{256, 2}, 2}}},
                                          {{{"n", 8192}, {"flag", 1}}, {{{8, 3}, 1}}}});
};

TEST_F(Described, ASizeGetsTheMostSimilarProblemWhoseConstraintsItMeets) {
  add(three);
  generate();
  EXPECT_EQ(ask(card, {}), "device A=64 B=1");
  EXPECT_EQ(ask(card, {{{"n", 1 << 19}}}), "device A=512 B=2");
  EXPECT_EQ(ask(card, {{{"n", 8192}}}), "device A=64 B=1");
  EXPECT_EQ(ask(card, {{{"n", 4096}, {"flag", 1}}}), "device A=8 B=3");
  EXPECT_EQ(ask(card, {{{"n", (1 << 20) + 64}}}), "device A=64 B=1");
  EXPECT_EQ(ask(card, {{{"n", 1001}}}), "global A=1 B=1");
}

TEST_F(Described, ACostOrdersTheSimilarProblemsButNotTheTunedOne) {
  replace_file(
      root / "demo.json",
      R"({"definitions": {"groups": "n / A"}, "cost": "round_up(groups, compute_units) * A",)" +
          std::string(kDemoDescription).substr(1));
  options.descriptions = {read_family(root / "demo.json")};
  add(list_result(card, {{{{"n", 4096}}, {{{512, 1}, 1}}}, {{{"n", 8192}}, {{{64, 2}, 1}}}}));
  generate();
  const auto ask_at = [&](std::int64_t n, std::optional<std::int64_t> units) {
    return ask(card, {.sizes = {{"n", n}}, .compute_units = units});
  };
  // Nine groups of 512 leave seven of eight units idle in their second round.
  EXPECT_EQ(ask_at(4608, 8), "device A=64 B=2");
  EXPECT_EQ(ask_at(4608, 9), "device A=512 B=1");
  EXPECT_EQ(ask_at(4096, 7), "device A=512 B=1");
  EXPECT_EQ(ask_at(4608, std::nullopt), "device A=512 B=1");
  EXPECT_EQ(ask_at(4608, 0), "device A=512 B=1");
  EXPECT_THAT(run_lookup({"--size", "n=4608", "--compute-units", "8"}).out,
              testing::HasSubstr("A=64 B=2"));
}

TEST_F(Described, DefaultsHaveRowsByProblemThatFitTheirDevices) {
  add(three);
  generate();
  EXPECT_EQ(ask(gpu("Sibling"), {{{"n", 1 << 20}}}), "architecture A=512 B=2");
  EXPECT_EQ(ask(stranger, {{{"n", 1 << 20}}}), "global A=256 B=2");
  const KnownRows rows = KnownRows::of_tree(options.folder);
  EXPECT_EQ(rows.find("demo", Precision::kSingle, card, {{{"n", 1 << 20}}})->parameters.at("A"),
            512);
  EXPECT_EQ(rows.starting_points("demo", Precision::kSingle, card, {{{"n", 1 << 20}}})[0].at("A"),
            512);
}

TEST_F(Described, ADefaultByProblemComesFromTheSearchIfNoFinalistFits) {
  const NamedValues small = {{"n", 4096}};
  Result result = list_result(card, {{small, {{{64, 1}, 1}, {{512, 2}, 2}, {{256, 3}, 3}}},
                                     {{{"n", 1 << 20}}, {{{512, 2}, 10}}}});
  result.measurements[0].problem_ms = {1, 40};
  result.measurements[1].problem_ms = {2, 10};
  result.measurements[2].problem_ms = {3, 11};
  Measurement impossible = result.measurements[2];
  impossible.values = {256, -7};
  impossible.problem_ms = {3, 10.5};
  result.measurements.push_back(impossible);
  add(result);
  generate();
  EXPECT_EQ(ask(card, {{{"n", 1 << 20}}}), "device A=512 B=2");
  EXPECT_EQ(ask(stranger, {{{"n", 1 << 20}}}), "global A=256 B=3");
  EXPECT_EQ(ask(stranger, {small}), "global A=64 B=1");
}

TEST_F(Described, ResultsAtOtherSizesAllCountEvenWhenTheyComeLater) {
  add(three);
  generate();
  drop_results();
  Result later = result_at(card, {{"n", 4096}}, {{{32, 4}, 1}});
  later.finished = "2026-02-01T00:00:00Z";
  add(later);
  generate();
  EXPECT_EQ(ask(card, {{{"n", 4096}}}), "device A=32 B=4");
  EXPECT_EQ(ask(card, {{{"n", 1 << 20}}}), "device A=512 B=2");
  add(three);
  generate();
  EXPECT_EQ(ask(card, {{{"n", 4096}}}), "device A=32 B=4");
  EXPECT_EQ(ask(card, {}), "device A=64 B=1");
  generate();
  EXPECT_THAT(plan.files, testing::IsEmpty());
}

TEST_F(Described, AThoroughSearchAtASmallSizeServesOnlyThatSize) {
  add(result_at(card, {{"n", 1024}}, {{{64, 1}, 1}}));
  add(result_at(card, {{"n", 8}}, {{{8, 2}, 1}}));
  generate();
  EXPECT_EQ(ask(card, {}), "device A=64 B=1");
  EXPECT_EQ(ask(card, {{{"n", 16}}}), "device A=8 B=2");
}

TEST_F(Described, AResultBringsItsRequirementsWhereNoDescriptionIsNamed) {
  Result result = three;
  result.requirements = requirements_of(options.descriptions[0], "own", Precision::kSingle);
  options.descriptions.clear();
  add(result);
  generate();
  EXPECT_EQ(ask(card, {{{"n", (1 << 20) + 64}}}), "device A=64 B=1");
  EXPECT_EQ(ask(card, {{}, 32}), "device A=8 B=3");
}

TEST(RowsByProblem, LeaveClblastsDialectTheOverallRow) {
  Workspace tree(true);
  Result result = demo_result(gpu("Card"), {{{1, 1}, 1}, {{2, 2}, 2}});
  const Result large = demo_result(gpu("Card"), {{{2, 2}, 1}, {{1, 1}, 1.1}});
  result.problems = {{{{"n", 1024}}, 1, {1, 1}, 1, 0, 0}, {{{"n", 4096}}, 1, {2, 2}, 1, 0, 0}};
  result.races = {{{{"n", 1024}}, result.measurements}, {{{"n", 4096}}, large.measurements}};
  tree.add(result);
  tree.generate();
  EXPECT_EQ(tree.find(gpu("Card")), "device A=1 B=1");
  EXPECT_THAT(tree.plan.problem_rows, testing::IsEmpty());
}

TEST_F(Described, DefaultsFitSmallDevicesAndTheLookupFitsAnyThatCanBeServed) {
  const Timings timings = {{{1024, 128}, 1}, {{1024, 1}, 2}, {{256, 128}, 3}, {{64, 4}, 4},
                           {{8, 4}, 5},      {{32, 1}, 6},   {{8, 128}, 4.5}};
  add(result_at(card, {{"n", 1024}}, timings));
  add(result_at(gpu("Radeon", "gfx1030", "AMD"), {{"n", 1024}}, timings));
  generate();
  EXPECT_EQ(ask(gpu("Sibling"), {}), "architecture A=1024 B=128");
  EXPECT_EQ(ask(gpu("Newer", "SM12.0"), {}), "vendor A=1024 B=1");
  EXPECT_EQ(ask(gpu("Older", "Tahiti", "AMD"), {}), "vendor A=256 B=128");
  EXPECT_EQ(ask(stranger, {}), "global A=256 B=128");
  EXPECT_EQ(ask(card, {{}, std::nullopt, 65536}), "architecture A=1024 B=1");
  EXPECT_EQ(ask(card, {{}, 128}), "vendor A=64 B=4");
  EXPECT_EQ(ask(card, {{}, 16, 100}), "global A=8 B=4");
  EXPECT_EQ(ask(card, {{}, 1, 0}), "none");
}

TEST_F(Described, TheCommandTakesSizesAndLimits) {
  add(three);
  generate();
  EXPECT_EQ(
      run_lookup({"--size", "n=524288,flag=0", "--max-work-group", "256", "--local-memory", "64"})
          .out,
      "A=64 B=1\nlevel: device\ntuned for: flag=0 n=4096\n");
  const JsonValue json = JsonValue::parse(run_lookup({"--size", "n=524288", "--json"}).out, "out");
  EXPECT_EQ(json["parameters"]["A"].integer(), 512);
  EXPECT_EQ(json["tuned_for"]["n"].integer(), 1 << 20);
  EXPECT_THAT(run_lookup({"--size", "m=1"}).err, HasSubstr("unknown size 'm'"));
  EXPECT_EQ(run_lookup({"--size", "n=-1"}).status, 2);
  EXPECT_THAT(run_lookup({"--local-memory", "0"}).err, HasSubstr("no row of demo meets"));
}

TEST_F(Described, TheCommandListsChoicesTakesResultsAndNotesANearName) {
  add(result_at(gpu("Card X1"), {{"n", 1024}}, {{{64, 1}, 1}, {{32, 2}, 1.1}}));
  generate();
  const Outcome listed = run_lookup({"--choices", "2", "--json"});
  const auto choices = JsonValue::parse(listed.out, "out")["choices"].items();
  ASSERT_EQ(choices.size(), 2);
  EXPECT_EQ(choices[1]["parameters"]["A"].integer(), 32);
  EXPECT_THAT(listed.err, HasSubstr("Card X1 (SM9.0) is a near match"));
  add_text(to_text(result_at(card, {{"n", 1024}}, {{{8, 3}, 1}})), "demo_32.json");
  EXPECT_EQ(run_lookup({"--results", results.string()}).out, "A=8 B=3\nlevel: device\n");
}

TEST_F(Described, DefaultsDifferByTypeOfDevice) {
  add(result_at(card, {{"n", 1024}}, {{{256, 1}, 1}, {{8, 1}, 9}, {{32, 1}, 2}}));
  generate();
  add(result_at({"AMD", "CPU", "", "Chip"}, {{"n", 1024}},
                {{{8, 1}, 1}, {{256, 1}, 9}, {{32, 1}, 2}}));
  generate();
  EXPECT_EQ(find({"ARM", "CPU", "", "Other"}), "global A=8 B=1");
  EXPECT_EQ(find(stranger), "global A=256 B=1");
  EXPECT_EQ(find({"Other", "accelerator", "", "Other"}), "global A=32 B=1");
  drop_results();
  options.remove_devices = {"Chip"};
  generate();
  EXPECT_THAT(files().at("kernels/demo/demo_32.hpp"), Not(HasSubstr("CPU")));
}

TEST_F(Described, ADefaultServesOnlyWhereItCanBuild) {
  std::string text = kDemoDescription;
  text.insert(text.find("\"n % A"), R"x("B != 4 || device_generation == 90",
      "B != 3 || (device_vendor == 'NVIDIA' && device_generation >= 80)",)x");
  replace_file(root / "demo.json", text);
  options.descriptions = {read_family(root / "demo.json")};
  add(result_at(card, {{"n", 1024}}, {{{64, 4}, 1}, {{64, 3}, 2}, {{64, 2}, 8}}));
  generate();
  EXPECT_EQ(find(gpu("Sibling")), "architecture A=64 B=4");
  EXPECT_EQ(find(gpu("Newer", "SM12.0")), "vendor A=64 B=3");
  EXPECT_EQ(find(gpu("Ampere", "SM8.6")), "vendor A=64 B=3");
  EXPECT_EQ(find(gpu("Pascal", "SM6.1")), "vendor A=64 B=2");
  EXPECT_EQ(find(gpu("Radeon", "gfx1030", "AMD")), "global A=64 B=2");
}

TEST_F(Described, AWrongAnswerIsKeptFromItsDeviceAndTheHeaderStaysSmall) {
  Result result = result_at(card, {{"n", 1024}}, {{{64, 1}, 1}});
  for (std::int64_t b = 1; b < 100; ++b) {
    result.measurements.push_back(result.measurements[0]);
    result.measurements.back().values = {1, b};
    result.measurements.back().status = Status::kWrongResult;
  }
  add(result);
  generate();
  EXPECT_EQ(ask(stranger, {{{"n", 1001}}}), "global A=1 B=1");
  EXPECT_EQ(ask(card, {{{"n", 1001}}}), "none");
  EXPECT_THAT(files().at("kernels/demo/demo_32.hpp"), Not(HasSubstr("{1, 99}")));
}

TEST(LookupCommand, UsesTheBuiltinTablesOutsideACheckout) {
  const TempFolder elsewhere;
  const fs::path before = fs::current_path();
  fs::current_path(elsewhere / ".");
  const Outcome outcome = run({program("hone-db"), "lookup", "--family", "xdot", "--precision",
                               "32", "--vendor", "Other", "--type", "GPU", "--name", "Other"});
  fs::current_path(before);
  EXPECT_THAT(outcome.out, testing::EndsWith("level: global\n")) << outcome.err;
}

TEST_F(Described, ASlightResultGivesANewDeviceItsRowAndMovesNothingElse) {
  const auto toy = [](const Device& device) {
    Result result = result_at(device, {{"n", 256}}, {{{8, 2}, 1}, {{64, 1}, 9}});
    result.search_finished = false;
    result.finished = "2026-02-01T00:00:00Z";
    return result;
  };
  add(result_at(card, {{"n", 1024}}, {{{64, 1}, 1}, {{8, 2}, 1.1}}));
  generate();
  const Snapshot before = files();
  add(toy(card));
  generate();
  EXPECT_EQ(files(), before);
  add(toy(gpu("New")));
  EXPECT_THAT(generate(), HasSubstr("is slight"));
  EXPECT_EQ(find(gpu("New")), "device A=8 B=2");
  EXPECT_THAT(files().at("kernels/demo/demo_32.hpp"), HasSubstr(R"("New", {8, 2}, "slight")"));
  EXPECT_EQ(find(gpu("Sibling")), "architecture A=64 B=1");

  drop_results();
  add(toy(card));
  EXPECT_THAT(generate(), HasSubstr("keeps its row"));
  EXPECT_EQ(find(card), "device A=64 B=1");
  EXPECT_EQ(find(stranger), "global A=64 B=1");
}

TEST_F(Described, ATreeFromBeforeLimitsGetsDefaultsThatFit) {
  const std::vector<Family> descriptions = std::exchange(options.descriptions, {});
  const Result result = result_at(card, {{"n", 1024}}, {{{1024, 1}, 1}, {{64, 1}, 2}});
  add(result);
  add(result_at(gpu("Gone"), {{"n", 1024}}, {{{1024, 1}, 1}}));
  generate();
  EXPECT_EQ(find(stranger), "global A=1024 B=1");
  drop_results();
  add(result);
  options.descriptions = descriptions;
  generate();
  EXPECT_EQ(find(stranger), "global A=64 B=1");
  EXPECT_EQ(find(gpu("Gone")), "device A=1024 B=1");
}

TEST(Neighbours, LeadTheDefaultOfAnUnknownArchitecture) {
  Workspace tree;
  const Timings old_cards = {{{1, 1}, 1}, {{2, 2}, 2}, {{3, 3}, 2}};
  for (const char* architecture : {"SM3.0", "SM3.5", "SM3.7"})
    tree.add(demo_result(gpu(architecture, architecture), old_cards));
  tree.add(demo_result(gpu("Turing", "SM7.5"), {{{2, 2}, 1}, {{1, 1}, 2}, {{3, 3}, 2}}));
  tree.add(demo_result(gpu("Ampere", "SM8.0"), {{{3, 3}, 1}, {{2, 2}, 1.05}, {{1, 1}, 2}}));
  tree.generate();
  EXPECT_EQ(tree.find(gpu("Other", "SM8.0")), "architecture A=3 B=3");
  EXPECT_EQ(tree.find(gpu("Other", "SM8.9")), "vendor A=2 B=2");
  EXPECT_EQ(tree.find(gpu("Other", "SM2.0")), "vendor A=1 B=1");
  EXPECT_EQ(tree.find(gpu("Other", "")), "vendor A=1 B=1");
}

TEST(CompiledTree, GivesRowsByProblemAndSpelledValues) {
  Workspace tree;
  const std::int64_t text = text_value("a \"b\" */ ?\?/");
  Result result = demo_result(gpu("Card"), {{{text, number_value(0.5)}, 1}});
  tree.add(result);
  result = demo_result(gpu("Card"), {{{boolean_value(true), -3}, 1}});
  result.sizes = {{"n", 1 << 20}};
  tree.add(result);
  tree.generate();
  tree.generate();
  EXPECT_THAT(tree.plan.files, testing::IsEmpty());
  EXPECT_EQ(KnownRows::of_tree(tree.options.folder)
                .find("demo", Precision::kSingle, gpu("Card"), {{{"n", 9}}})
                ->parameters,
            (NamedValues{{"A", text}, {"B", number_value(0.5)}}));
  EXPECT_EQ(compile_and_run(tree, R"(#include <cstdio>
    #include "kernels/tables.hpp"
    int main() {
      using namespace hone::database;
      const Device card{"NVIDIA", "GPU", "SM9.0", "Card"};
      for (const int n : {100, 1000000}) {
        const auto row = lookup(demo_32(), card, {{{"n", n}}});
        std::printf("%s|%s|%d\n", row->texts.at("A").c_str(), row->texts.at("B").c_str(),
                    static_cast<int>(row->parameters.size()));
      }
      const auto [parameters, level] = *lookup(demo_32(), card);
      return level == Level::kDevice ? 0 : 1;
    })"),
            "a \"b\" */ ?\?/|0.5|0\ntrue|-3|2\n");
}

}  // namespace
}  // namespace hone::test
