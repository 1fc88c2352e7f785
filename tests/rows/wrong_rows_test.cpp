// A configuration that was wrong at some size is served only at sizes where it passed.
#include <fmt/core.h>

#include <map>
#include <random>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "generator/fold/plan.hpp"
#include "inputs/inputs.hpp"
#include "tests/rows/fixture.hpp"

namespace hone::test {
namespace {

namespace fs = std::filesystem;

// y = x + 1. WAY=0 is the default, and WAY=1 has a work-item for every eight elements.
constexpr const char* kPlusOne = R"({{
  "name": "plus_one", "sources": ["kernel.cl"], "precisions": [32],
  "parameters": {{"WAY": [0, 1, 2]}},
  "constraints": [{}],
  "sizes": {{"n": 32768}},
  "buffers": {{"x": {{"elements": "n"}}, "y": {{"elements": "n", "role": "output"}}}},
  "launches": [{{"kernel": "add", "arguments": ["n", "x", "y"],
                "global": ["WAY == 1 ? ceil_div(n, 8) : n"], "local": [32]}}],
  "reference": {{"sources": ["reference.cl"],
                "launches": [{{"kernel": "plain", "arguments": ["x", "y"], "global": ["n"]}}]}}
}})";

constexpr const char* kPlusOneSource = R"(
float dawdle(float x, int rounds) {{
  volatile float kept = x;
  while (rounds-- > 0) kept = kept;
  return kept;
}}
kernel void add(int n, global const float* x, global float* y) {{
  const int i = get_global_id(0);
  if (WAY == 0 && i < n) y[i] = dawdle(x[i], 100) + {};
  if (WAY == 1) for (int j = 8 * i; j < 8 * i + 8 && j < {}; ++j) y[j] = x[j] + 1;
  if (WAY == 2 && i < n) y[i] = dawdle(x[i], 400) + 1;
}})";

class WrongRows : public RowsTest {
 protected:
  // WAY=0 adds `addend`, and WAY=1 stops before the element `end`.
  void describe(const std::string& addend, const std::string& end,
                const std::string& constraint = "") {
    description_ = fmt::format(kPlusOne, constraint);
    source_ = fmt::format(kPlusOneSource, addend, end);
    replace_file(folder_ / "family.json", description_);
    replace_file(folder_ / "kernel.cl", source_);
    replace_file(folder_ / "reference.cl",
                 "kernel void plain(global const float* x, global float* y) {"
                 " y[get_global_id(0)] = x[get_global_id(0)] + 1; }");
  }

  void tune(std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"tune", "--spec", "family.json", "--jobs", "1"});
    call("hone", flags);
  }

  std::string runtime_row(std::int64_t n) const {
    cl_context context = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, nullptr);
    const runtime::Owned<cl_command_queue> queue(
        clCreateCommandQueue(context, device_, 0, nullptr));
    const auto bytes = static_cast<std::size_t>(n) * sizeof(float);
    const runtime::Owned<cl_mem> x(clCreateBuffer(context, 0, bytes, nullptr, nullptr));
    const runtime::Owned<cl_mem> y(clCreateBuffer(context, 0, bytes, nullptr, nullptr));
    clReleaseContext(context);
    runtime::Options options;
    options.results = results_.string();
    options.cache_folder = "";
    const runtime::Kernel kernel(
        queue.get(),
        {{}, {{"plus_one/family.json", description_}, {"plus_one/kernel.cl", source_}}}, "plus_one",
        Precision::kSingle, options);
    return kernel.prepare({{"n", n}, {"x", x.get()}, {"y", y.get()}}).text;
  }

  // Of the header that was generated last.
  bool has_row_at(std::int64_t n, const Device& device) const {
    const Header header = read_header(folder_ / "db", "plus_one", Precision::kSingle).value();
    return header.find_row(device, {{{"n", n}}}).has_value();
  }

  // The row at that size, which the generated header and the runtime must agree on.
  std::string row_at(std::int64_t n) const {
    call("hone-db", {"generate", "results", "--spec", "family.json", "--out", "db"});
    const Outcome found =
        call("hone-db", {"lookup", "--tree", "db", "--family", "plus_one", "--precision", "32",
                         "--vendor", identity_.vendor, "--type", identity_.type, "--name",
                         identity_.name, "--size", fmt::format("n={}", n)});
    const std::string row = split(found.out, '\n')[0];
    EXPECT_EQ(runtime_row(n), row) << n;
    return row;
  }

  // WAY=1 wins at the usual size, and a later toy run finds it wrong at n=100.
  std::pair<Result, Result> good_and_bad_news() {
    describe("1", "n");
    const Family family = read_family(folder_ / "family.json");
    const std::string kernel_set = family.kernel_sets.begin()->first;
    Result toy = made_up(family, kernel_set, {{0}, {2}, {1}});
    toy.sizes = {{"n", 100}};
    toy.finished = "2026-02-01T12:00:00Z";
    toy.measurements[2].status = Status::kWrongResult;
    return {made_up(family, kernel_set, {{1}, {0}, {2}}), toy};
  }

  std::string description_;
  std::string source_;
};

TEST_F(WrongRows, TheDescriptionsDefaultIsNotServedIfItWasWrong) {
  describe("2", "n", R"("WAY != 1 || n % 8 == 0")");
  tune();
  EXPECT_EQ(row_at(32768), "WAY=1");
  EXPECT_EQ(row_at(777), "WAY=2");
}

TEST_F(WrongRows, AnEarlierWinnerKeepsOnlyItsOwnSizeOnceItHasBeenWrong) {
  describe("1", "min(n, 90000)");
  tune();
  replace_file(folder_ / "more.csv", "n\n500\n300000\n");
  tune({"--problems", "more.csv"});
  EXPECT_EQ(row_at(32768), "WAY=1");
  EXPECT_EQ(row_at(90001), "WAY=0");
}

TEST_F(WrongRows, AWinnerThatForgetsTheRemainderIsNotServedWhereThereIsOne) {
  describe("1", "n / 8 * 8");
  tune();
  EXPECT_EQ(row_at(32769), "WAY=0");
}

TEST_F(WrongRows, NoShortlistHasARowThatSharesAWinnersFault) {
  describe("1", "n / 8 * 8");
  description_.insert(description_.find(R"("WAY")"), R"("X": [1, 2, 3], "Y": [1, 2, 3, 4], )");
  replace_file(folder_ / "family.json", description_);
  tune({"--search", "exhaustive"});
  EXPECT_THAT(row_at(32769), testing::StartsWith("WAY=0"));
  const Header header = read_header(folder_ / "db", "plus_one", Precision::kSingle).value();
  for (const Device& device : {identity_, Device{"Acme", "GPU", "", "One"}}) {
    const auto rows = header.find_rows(device, {{{"n", 32769}}}, 100);
    EXPECT_FALSE(rows.empty());
    for (const auto& row : rows) EXPECT_NE(row.parameters.at("WAY"), 1) << to_text(row.parameters);
  }
}

TEST_F(WrongRows, NothingIsServedAtSizesWhereEveryCandidateWasWrong) {
  const Device stranger{"Acme", "GPU", "", "One"};
  describe("(i < n / 8 * 8)", "n / 8 * 8", R"("WAY != 2")");
  tune();
  EXPECT_EQ(row_at(40008), "WAY=1");
  EXPECT_FALSE(has_row_at(40004, identity_));
  EXPECT_THAT([&] { runtime_row(40004); },
              testing::ThrowsMessage<runtime::Error>(testing::HasSubstr("known to be wrong")));
  EXPECT_TRUE(has_row_at(40008, stranger));
  EXPECT_FALSE(has_row_at(40004, stranger));

  describe("1", "n", R"("WAY != 2")");
  tune();
  EXPECT_EQ(row_at(40004), "WAY=1");
  EXPECT_TRUE(has_row_at(40004, stranger));
}

TEST_F(WrongRows, ADeviceThatIsWrongAtOddSizesKeepsItsTunedOnesAndBindsNoOther) {
  Result odd = good_and_bad_news().first;
  Result even = odd;
  Result elsewhere = odd;
  odd.sizes = {{"n", 32772}};
  even.divisors = {{{"n", 8}}};
  elsewhere.device = {"Acme", "GPU", "", "One"};
  store(odd, ".n32772.json");
  store(even);
  store(elsewhere, ".elsewhere.json");
  EXPECT_EQ(row_at(32772), "WAY=1");
  EXPECT_FALSE(has_row_at(32780, identity_));
  EXPECT_TRUE(has_row_at(32780, elsewhere.device));
  EXPECT_TRUE(has_row_at(32780, {"Acme", "GPU", "", "Two"}));

  fs::remove_all(results_);
  store(elsewhere);
  call("hone-db", {"generate", "results", "--spec", "family.json", "--out", "db"});
  EXPECT_FALSE(has_row_at(32780, identity_));
}

TEST_F(WrongRows, ARunThatDoesNotLeadStillCounts) {
  const auto [thorough, toy] = good_and_bad_news();
  store(thorough);
  EXPECT_EQ(row_at(30000), "WAY=1");
  store(toy, ".n100.json");
  EXPECT_EQ(row_at(30000), "WAY=0");
  EXPECT_EQ(row_at(32768), "WAY=1");
}

TEST_F(WrongRows, AHeaderLearnsFromARunThatIsTooSlightToReplaceItsRow) {
  const auto [thorough, toy] = good_and_bad_news();
  store(thorough);
  EXPECT_EQ(row_at(30000), "WAY=1");
  fs::remove_all(results_);
  store(toy);
  EXPECT_EQ(row_at(30000), "WAY=0");
}

TEST_F(WrongRows, ARepairedKernelIsServedAgain) {
  auto [thorough, toy] = good_and_bad_news();
  store(thorough);
  store(toy, ".n100.json");
  EXPECT_EQ(row_at(30000), "WAY=0");
  thorough.source_hash = "repaired";
  thorough.finished = "2026-02-02T12:00:00Z";
  store(thorough);
  EXPECT_EQ(row_at(30000), "WAY=1");
}

TEST_F(WrongRows, ANewDriverClearsAConfigurationOnlyByPassingWhereItFailed) {
  auto [thorough, toy] = good_and_bad_news();
  thorough.details.driver_version = "next";
  thorough.finished = "2026-02-02T12:00:00Z";
  store(thorough);
  store(toy, ".n100.json");
  EXPECT_EQ(row_at(30000), "WAY=0");
  thorough.checks = {{toy.sizes, {thorough.measurements[0]}}};
  store(thorough);
  EXPECT_EQ(row_at(30000), "WAY=1");
}

TEST_F(WrongRows, ASlightListAndABadFileDisplaceNothing) {
  auto [thorough, slight] = good_and_bad_news();
  thorough.problems = {{thorough.sizes, 1, thorough.winner, 1, 0, 0}};
  slight.sizes = thorough.sizes;
  slight.problems = {{slight.sizes, 1, slight.winner, 1, 0, 0}};
  slight.measurements.resize(1);
  slight.search_finished = false;
  store(thorough);
  store(slight, ".slight.json");
  EXPECT_EQ(row_at(32768), "WAY=1");
  replace_file(results_ / "plus_one_32.cut.json", to_text(slight).substr(0, 200));
  EXPECT_EQ(runtime_row(32768), "WAY=1");
}

TEST_F(WrongRows, NoMixOfResultsServesAConfigurationWhereItMayBeWrong) {
  describe("1", "n");
  GenerateOptions options;
  options.descriptions = {read_family(folder_ / "family.json")};
  const Family& family = options.descriptions[0];
  const std::string kernel_set = family.kernel_sets.begin()->first;
  int served = 0;
  for (unsigned seed = 0; seed < 24; ++seed) {
    std::mt19937 dice(seed);
    fs::remove_all(results_);
    std::map<std::int64_t, std::set<std::int64_t>> passed;
    std::map<std::int64_t, std::set<std::int64_t>> failed;
    for (int count = 1; count <= 3; ++count) {
      const auto first = static_cast<std::int64_t>(dice() % 3);
      Result result = made_up(family, kernel_set, {{first}, {(first + 1) % 3}, {(first + 2) % 3}});
      const std::int64_t n = std::int64_t{512} << (2 * (dice() % 4));
      result.sizes = {{"n", n}};
      result.complete = dice() % 4 > 0;
      result.finished = fmt::format("2026-01-0{}T12:00:00Z", 1 + dice() % 3);
      if (dice() % 2 == 0) result.measurements[2].status = Status::kWrongResult;
      for (const Measurement& one : result.measurements)
        (one.ok() ? passed : failed)[one.values[0]].insert(n);
      store(result, fmt::format(".{}.json", count));
    }
    options.folder = folder_ / fmt::format("db{}", seed);
    apply(plan_generation(load_inputs({results_}, std::nullopt, options.descriptions), options));
    const Header header = read_header(options.folder, family.name, Precision::kSingle).value();
    for (const std::int64_t n : {512, 777, 2048, 8192, 32768, 50000}) {
      const auto row = header.find_row(identity_, {{{"n", n}}});
      if (!row) {
        EXPECT_EQ(failed.size(), 3U) << "a right one was known, with seed " << seed;
        continue;
      }
      const std::int64_t way = row->parameters.at("WAY");
      EXPECT_TRUE(!failed.contains(way) || (passed[way].contains(n) && !failed[way].contains(n)))
          << "seed " << seed << ", n " << n;
      ++served;
    }
  }
  EXPECT_GT(served, 120);
}

}  // namespace
}  // namespace hone::test
