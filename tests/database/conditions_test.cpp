#include "base/random.hpp"
#include "family/family_reader.hpp"
#include "tables/table.hpp"
#include "tests/support/support.hpp"

namespace hone {
namespace {

const Device kCard{"NVIDIA", "GPU", "SM9.0", "Card"};
const Device kStranger{"Other", "GPU", "", "Stranger"};

Family described(const std::string& more, const std::string& local = "1") {
  return parse_family(
      R"({"name": "demo", "sources": ["demo.cl"], "parameters": {"A": [1, 2, 3]},
    "sizes": {"n": 64, "ld": "n"}, "buffers": {"x": {"elements": "n", "role": "output"}},)" +
          more +
          R"("launches": [{"kernel": "k", "arguments": ["x"], "global": ["n"], "local": [")" +
          local + "\"]}]}",
      "demo");
}

// The card has A=3, and all devices 2 and then 1.
Table table_for(const Family& family) {
  Table table{"demo",
              Precision::kSingle,
              "own",
              {"A"},
              {{{{}, Level::kGlobal}, {2}}, {{kCard}, {3}}},
              requirements_of(family, "own", Precision::kSingle)};
  table.rows[0].shortlist = {{1}};
  return table;
}

std::string served(const Table& table, const Device& device, const Request& request = {}) {
  std::string all;
  for (const database::Choice& choice : choices(table, device, request))
    all += choice.texts.at("A");
  return all;
}

TEST(Conditions, UseEveryFunctionOfADescription) {
  const Table table = table_for(described("", "pow(2, ceil(sqrt(A * 9.0)) + abs(-2))"));
  EXPECT_EQ(served(table, kCard, {{}, 256}), "321");
  EXPECT_EQ(served(table, kCard, {{}, 128}), "21");
  EXPECT_EQ(served(table, kCard, {{}, 127}), "1");
}

TEST(Conditions, ThatCannotBeWorkedOutRuleARowOut) {
  Table table = table_for(described(R"x("constraints": ["n / (A - 2) != 7"],)x"));
  EXPECT_EQ(served(table, kCard, {{{"n", 5}}}), "31");
  table.requirements = Requirements(Requirements::Lines{{"constraint", "A == 1 || cbrt(A)"}});
  EXPECT_EQ(served(table, kCard), "");
}

TEST(Conditions, OnTheDeviceHoldWithAndWithoutSizes) {
  const Table table = table_for(described(R"x("constraints": [
    "A != 2 || (n % 5 == 0 && device_vendor == 'NVIDIA' && device_generation >= 80)",
    "A != 3 || has_extension('cl_fast')"],)x"));
  EXPECT_EQ(served(table, kCard), "321");
  EXPECT_EQ(served(table, kCard, {{{"n", 64}}}), "31");
  EXPECT_EQ(served(table, kCard, {{}, {}, {}, "cl_faster cl_slow"}), "21");
  EXPECT_EQ(served(table, kCard, {{}, {}, {}, "cl_slow cl_fast"}), "321");
  EXPECT_EQ(served(table, {"NVIDIA Corporation", "GPU", "SM8.0", "Other"}, {{{"n", 10}}}), "21");
  EXPECT_EQ(served(table, {"NVIDIA", "GPU", "SM6.1", "Other"}), "1");
  EXPECT_EQ(served(table, {"AMD", "GPU", "gfx1030", "Other"}), "1");
}

TEST(Conditions, OnAnExtensionThatIsNotToldRuleOutAllButTheDevicesOwnRows) {
  const Table table =
      table_for(described(R"x("constraints": ["A == 1 || has_extension('cl_fast')"],)x"));
  EXPECT_EQ(served(table, kCard), "31");
  EXPECT_EQ(served(table, kStranger, {{}, {}, {}, "cl_fast"}), "21");
}

TEST(Conditions, LetADeviceTakeMoreLocalMemoryThanItReports) {
  const Table table = table_for(described(
      R"("local_memory": "A * 100", "local_memory_limit": "device_generation == 90 ? 300 : 0",)"));
  EXPECT_EQ(served(table, kCard, {{}, {}, 100}), "321");
  EXPECT_EQ(served(table, kStranger, {{}, {}, 100}), "1");
}

TEST(Conditions, TakeBorrowedParametersFromTheLendersTable) {
  const Table table =
      table_for(described(R"("borrows": {"lender": ["B"]}, "constraints": ["n % (A * B) == 0"],)"));
  const Table lender{"lender", Precision::kSingle, "own", {"B"}, {{{{}, Level::kGlobal}, {4}}}};
  EXPECT_EQ(served(table, kCard), "321");
  EXPECT_EQ(served(table, kCard, {{{"n", 24}}}), "");
  EXPECT_EQ(
      database::lookup({&table, &lender}, "demo", Precision::kSingle, kCard, {{{"n", 8}}})->values,
      Configuration{2});
}

TEST(Wrong, RowsAreServedOnlyWhereTheyPassedAtEveryLevel) {
  Table table = table_for(described(""));
  table.rows[1].wrong = {{{3}, {{{"n", 64}}}}, {{2}, {}}};
  EXPECT_EQ(served(table, kCard, {{{"n", 64}}}), "31");
  EXPECT_EQ(served(table, kCard, {{{"ld", 64}}}), "31");
  EXPECT_EQ(served(table, kCard, {{{"ld", 65}}}), "1");
  EXPECT_EQ(served(table, kCard), "1");
  EXPECT_EQ(served(table, {"NVIDIA", "GPU", "", "NVIDIA card"}), "1");
  EXPECT_EQ(served(table, kStranger), "21");
  EXPECT_TRUE(is_known_wrong(table, kCard, {2}, {{"n", 64}}));
  EXPECT_FALSE(is_known_wrong(table, kCard, {1}, {}));
}

TEST(DeviceFacts, ReachADescriptionUnlessItHasTheNameAlready) {
  const auto local_of = [](const Family& family, const std::string& architecture) {
    const Problem problem{
        Precision::kSingle, family.sizes, {}, {{"AMD", "GPU", architecture, ""}, "cl_a cl_b"}};
    return family.kernel_sets.at("own").procedure.launches[0].local[0].evaluate(
        family.bind({1}, problem));
  };
  const Family asking = described("",
                                  "device_type == 'GPU' && has_extension( 'cl_b') && "
                                  "!has_extension('cl') ? device_generation : -1");
  const std::map<std::string, std::int64_t> generations = {{"SM9.0", 90},
                                                           {"SM12.0", 120},
                                                           {"gfx1030", 1030},
                                                           {"gfx90a:xnack-", 910},
                                                           {"OpenCL C 2.0 Adreno(TM) 730", 730},
                                                           {"Tahiti", 0},
                                                           {"", 0}};
  for (const auto& [architecture, number] : generations)
    EXPECT_EQ(local_of(asking, architecture), number);
  EXPECT_EQ(
      local_of(described(R"("definitions": {"device_generation": "A + 6"},)", "device_generation"),
               "SM9.0"),
      7);
  const Family defining = described(R"("defines": {"device_type": "float", "T": "device_type"},)");
  EXPECT_EQ(value_text(defining.kernel_sets.at("own").defines.at("T")), "device_type");
}

TEST(Conditions, AgreeWithEveryBuiltinDescription) {
  Random random(7);
  for (const Family& family : builtin_families()) {
    for (const auto& [name, set] : family.kernel_sets) {
      if (set.calls_library || !family.borrows.empty()) continue;
      const Precision precision = family.precisions[random.below(family.precisions.size())];
      const Table table{family.name, precision,
                        name,        family.parameter_names(),
                        {},          requirements_of(family, name, precision)};
      for (int round = 0; round < 10; ++round) {
        Configuration values;
        for (const Parameter& one : family.parameters)
          values.push_back(one.values[random.below(one.values.size())]);
        NamedValues sizes = family.sizes;
        for (auto& size : sizes)
          size.second = static_cast<std::int64_t>(1 + random.below(2)) << random.below(12);
        RowTest test(table, {kCard}, {sizes, {}, {}, ""});
        const auto bound = family.bind(values, {precision, sizes, {}, {kCard, ""}});
        const auto holds = [&](const Constraint& one) {
          const auto& lines = table.requirements.lines();
          return std::ranges::count(lines, std::pair<std::string, std::string>(
                                               "constraint", one.holds.text())) == 0 ||
                 one.holds.evaluate(bound) != 0;
        };
        EXPECT_EQ(test.suits(values), std::ranges::all_of(family.constraints, holds) &&
                                          std::ranges::all_of(set.constraints, holds))
            << family.name;
        EXPECT_GE(test.demand_of(values).second, set.local_memory.evaluate(bound)) << family.name;
      }
    }
  }
}

}  // namespace
}  // namespace hone
