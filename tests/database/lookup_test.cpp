#include "database/database.hpp"

#include "tables/header.hpp"
#include "tables/known_rows.hpp"
#include "tests/support/support.hpp"

namespace hone {
namespace {

const database::Line kLines[] = {{"family", "pad"},
                                 {"precision", "32"},
                                 {"kernel set", "hone"},
                                 {"parameters", "A"},
                                 {"default", "", {1}},
                                 {"vendor", "AMD GPU", {2}},
                                 {"architecture", "gfx90a", {3}},
                                 {"device", "MI210", {4}},
                                 {"vendor", "NVIDIA GPU", {5}},
                                 {"device", "Prototype", {6}},
                                 {"architecture", "SM6.1", {7}},
                                 {"device", "GeForce GTX 1080", {8}},
                                 {"device", "NVIDIA TITAN", {9}},
                                 {"device", "TITAN", {10}},
                                 {"vendor", "QUALCOMM GPU", {11}},
                                 {"shortlist", "", {16}},
                                 {"architecture", "Adreno 640", {12}},
                                 {"device", "Adreno(TM)", {13}},
                                 {"architecture", "Adreno 730", {14}},
                                 {"device", "Adreno(TM)", {15}}};
const Table& kTable = lasting_table(std::begin(kLines), std::end(kLines));

std::string answer(const database::Device& device) {
  const auto match = database::lookup(kTable, device);
  return std::string(name_of(match->level)) + " " + std::to_string(match->parameters.at("A"));
}

TEST(Lookup, FallsBackLevelByLevel) {
  EXPECT_EQ(answer({"NVIDIA", "GPU", "SM6.1", "GeForce GTX 1080"}), "device 8");
  EXPECT_EQ(answer({"NVIDIA", "GPU", "SM6.1", "GeForce GTX 1080 Ti"}), "architecture 7");
  EXPECT_EQ(answer({"NVIDIA", "GPU", "SM9.0", "H100"}), "vendor 7");
  EXPECT_EQ(answer({"NVIDIA", "GPU", "", "H100"}), "vendor 5");
  EXPECT_EQ(answer({"NVIDIA", "CPU", "SM6.1", "GeForce GTX 1080"}), "global 1");
  EXPECT_EQ(answer({}), "global 1");
}

TEST(Lookup, FindsTheRowAfterADriverRespellsTheDevice) {
  EXPECT_EQ(answer({"NVIDIA", "GPU", "SM6.1", "NVIDIA GeForce GTX 1080"}), "device 8");
  EXPECT_EQ(answer({"NVIDIA Corporation", "gpu", "SM6.1", " GeForce  GTX 1080 "}), "device 8");
  EXPECT_EQ(answer({"AMD", "GPU", "gfx90a:sramecc+:xnack-", "MI210"}), "device 4");
  EXPECT_EQ(answer({"AMD", "GPU", "gfx90a:xnack-", "MI250"}), "architecture 3");
  EXPECT_EQ(answer({"NVIDIA", "GPU", "SM6.1", "Prototype"}), "device 6");
}

TEST(Lookup, PrefersTheExactSpelling) {
  EXPECT_EQ(answer({"NVIDIA", "GPU", "SM6.1", "NVIDIA TITAN"}), "device 9");
  EXPECT_EQ(answer({"NVIDIA", "GPU", "SM6.1", "TITAN"}), "device 10");
}

TEST(Lookup, TellsChipsOfOneNameApartByArchitecture) {
  EXPECT_EQ(answer({"QUALCOMM", "GPU", "Adreno 640", "Adreno(TM)"}), "device 13");
  EXPECT_EQ(answer({"QUALCOMM", "GPU", "Adreno 730", "Adreno(TM)"}), "device 15");
  EXPECT_EQ(answer({"QUALCOMM", "GPU", "Adreno 830", "Adreno(TM)"}), "vendor 14");
  EXPECT_EQ(answer({"QUALCOMM", "GPU", "", "Adreno(TM)"}), "vendor 11");
  EXPECT_EQ(answer({"AMD", "GPU", "", "MI210"}), "device 4");
}

TEST(Lookup, GivesNothingWithoutATable) {
  EXPECT_TRUE(database::lookup({&kTable}, "pad", Precision::kSingle, {}));
  EXPECT_FALSE(database::lookup({&kTable}, "pad", Precision::kDouble, {}));
  EXPECT_FALSE(database::lookup("no_such_family", Precision::kSingle, {}));
  EXPECT_FALSE(KnownRows::of_tree("no/such/folder").find("pad", Precision::kSingle, {}));
}

TEST(KnownRows, StartWithTheChoicesThenTheNearestDevices) {
  std::vector<std::int64_t> order;
  for (const NamedValues& row : KnownRows::of_tables({&kTable}).starting_points(
           "pad", Precision::kSingle, {"QUALCOMM", "GPU", "Adreno 730", "Adreno(TM) Plus"})) {
    order.push_back(row.at("A"));
  }
  ASSERT_EQ(order.size(), 16);
  order.resize(6);
  EXPECT_THAT(order, testing::ElementsAre(14, 11, 16, 1, 15, 13));
}

TEST(BuiltinTables, AreTheHeadersOfTheSourceTree) {
  const std::filesystem::path folder = test::source_folder() / "src" / "database";
  std::vector<Table> read;
  for (const std::string& family : families_in(folder)) {
    for (const Precision precision : kPrecisions) {
      if (auto header = read_header(folder, family, precision)) read.push_back(header->table);
    }
  }
  std::vector<Table> compiled;
  for (const database::Table* table : database::builtin_tables()) compiled.push_back(*table);
  EXPECT_TRUE(compiled == read);
}

}  // namespace
}  // namespace hone
