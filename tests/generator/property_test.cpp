#include "base/error.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "generator/clblast/header_writer.hpp"
#include "generator/fold/hone_dialect/hone_writer.hpp"
#include "tables/header.hpp"
#include "tests/generator/workspace.hpp"

namespace hone::test {
namespace {

std::string random_bytes(Random& random) {
  static const std::vector<std::string> awkward = {
      "\"", "\\",   "?\?/", " ",       "*/",      "//",
      "\n", "\r\n", "7",    "default", "NVIDIA ", std::string(1, '\0')};
  std::string text;
  for (std::size_t i = random.below(random.below(4) == 0 ? 70 : 6); i > 0; --i) {
    text += random.below(3) == 0 ? awkward[random.below(awkward.size())]
                                 : std::string(1, static_cast<char>(random.below(256)));
  }
  return text;
}

// Runs rather than files, since JSON cannot carry every byte.
Inputs random_inputs(Random& random, std::size_t devices) {
  const std::string vendors[] = {"AMD", "Intel", "pocl", "v" + random_bytes(random)};
  const std::string types[] = {"GPU", "CPU", "accelerator", "default"};
  const std::string architectures[] = {"", "A1", "gfx1:xnack-", "a" + random_bytes(random)};
  Inputs inputs;
  std::set<Device> seen;
  while (seen.size() < devices) {
    const Device device{vendors[random.below(4)], types[random.below(4)],
                        architectures[random.below(4)], random_bytes(random)};
    if (!seen.insert(device).second) continue;
    Timings timings = {{{std::ssize(seen), 0}, 1}};
    for (std::int64_t b = 1; b < 6; ++b) {
      if (random.below(4) > 0) timings.push_back({{0, b}, 1 + random.uniform()});
    }
    inputs.runs.push_back(run_from(demo_result(device, timings), "run"));
    inputs.runs.back().order = std::to_string(seen.size());
  }
  return inputs;
}

std::vector<std::optional<std::string>> contents(const UpdatePlan& plan) {
  std::vector<std::optional<std::string>> texts;
  texts.reserve(plan.files.size());
  for (const FileChange& file : plan.files) texts.push_back(file.after);
  return texts;
}

void expect_reachable(const Header& header, const Run& run, const Remarks& remarks) {
  const auto match = header.find_row(run.device);
  if (match->level == Level::kDevice && match->parameters.at("A") == run.values[0]) return;
  // Only CLBlast's dialect may fail, and then it has to say so.
  EXPECT_EQ(header.dialect, &kClblastDialect) << printable(run.device.name);
  EXPECT_THAT(remarks.warnings,
              testing::Contains(HasSubstr("'" + printable(run.device.name) + "'")));
}

TEST(Property, AnyOrderGivesOneTreeThatIsStableAndFindsEveryDevice) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Workspace tree(seed % 2 == 1);
    if (seed % 6 == 0) tree.use_compat();
    Inputs inputs = random_inputs(random, 25);
    // Half of the devices are there already.
    apply(plan_generation({{inputs.runs.begin(), inputs.runs.begin() + 12}, {}}, tree.options));
    const UpdatePlan plan = plan_generation(inputs, tree.options);
    random.shuffle(inputs.runs);
    EXPECT_EQ(contents(plan_generation(inputs, tree.options)), contents(plan));
    apply(plan);
    EXPECT_TRUE(plan_generation(inputs, tree.options).files.empty());
    EXPECT_TRUE(plan_generation({}, tree.options).files.empty());
    const Header header =
        *read_header(tree.options.folder, "demo", Precision::kSingle, kClblastDialect);
    for (const auto& run : inputs.runs) expect_reachable(header, run, plan.remarks);
  }
}

std::map<RowKey, Configuration> rows_by_key(const std::vector<Row>& rows) {
  std::map<RowKey, Configuration> sorted;
  for (const Row& row : rows) sorted.emplace(row.key, row.values);
  return sorted;
}

std::string random_header(Random& random, bool is_clblast, std::vector<Row>& rows) {
  std::map<RowKey, Configuration> unique = {{{{}, Level::kGlobal}, {1, 2}}};
  for (const auto& run : random_inputs(random, 10).runs) {
    Device device = run.device;
    if (is_clblast) device.name = clblast_stored_name("n" + device.name);
    unique[{device}] = {static_cast<std::int64_t>(random.next() >> 3), 0};
    unique[key_at(Level::kVendor, device)] = {0, 3};
  }
  for (const auto& [key, values] : unique) rows.push_back({key, values});
  Header header = new_clblast_header("demo", Precision::kHalf);
  header.table.parameter_names = {"A", "B"};
  if (is_clblast) return clblast_header_text(header, rows);
  header.table.rows = rows;
  return hone_header_text(header.table, "a::b");
}

TEST(Property, WritingThenReadingGivesTheSameRows) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    std::vector<Row> rows;
    const std::string text = random_header(random, seed % 2 == 1, rows);
    const Header read = parse_headers(text, "header", kClblastDialect).at(0);
    EXPECT_TRUE(rows_by_key(read.table.rows) == rows_by_key(rows)) << text;
    EXPECT_EQ(
        seed % 2 == 1 ? clblast_header_text(read) : hone_header_text(read.table, read.name_space),
        text);
  }
}

TEST(Property, DamagedInputIsReadOrRefusedByName) {
  std::size_t refused = 0;
  for (std::uint64_t seed = 0; seed < 900; ++seed) {
    Random random(seed);
    std::vector<Row> rows;
    const bool is_result = seed % 3 == 2;
    std::string text = is_result ? ClblastFile{gpu("A"), {{{1, 2}, 1}, {{3, 4}, 2}}}.text()
                                 : random_header(random, seed % 3 == 1, rows);
    text.replace(random.below(text.size()), random.below(9),
                 text.substr(random.below(text.size()), random.below(9)));
    try {
      Remarks remarks;
      if (is_result) {
        full_reader().parse(text, "origin", remarks);
      } else {
        const Table table = parse_headers(text, "origin", kClblastDialect).at(0).table;
        for (const Row& row : table.rows)
          EXPECT_EQ(row.values.size(), table.parameter_names.size());
      }
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), testing::StartsWith("origin:"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 300);
}

std::string byte_codes(const std::string& text) {
  std::string codes;
  for (const char c : text) codes += std::to_string(static_cast<unsigned char>(c)) + ' ';
  return codes;
}

TEST(CompiledTree, StandsAloneInItsOwnNamespaceAndFindsEveryRow) {
  Random random(1);
  Workspace tree;
  Inputs inputs = random_inputs(random, 60);
  inputs.runs[0].complete = false;
  tree.options.name_space = "app::tuning";
  apply(plan_generation({{inputs.runs[0]}, {}}, tree.options));
  tree.options.name_space.reset();
  apply(plan_generation(inputs, tree.options));
  std::map<Device, std::int64_t> winners;
  for (const auto& run : inputs.runs) winners[run.device] = run.values[0];
  std::string expected;
  for (const auto& [device, value] : winners)
    expected += fmt::format("{}{}\n", byte_codes(device.name), value);
  EXPECT_EQ(compile_and_run(tree, R"(#include <cstdio>
    #include "kernels/tables.hpp"
    int main() {
      for (auto& row : app::tuning::demo_32().rows) {
        if (row.key.level != hone::database::Level::kDevice) continue;
        for (char c : row.key.device.name) std::printf("%d ", static_cast<unsigned char>(c));
        auto match = lookup(app::tuning::tables(), "demo", hone::database::Precision::kSingle,
                            row.key.device);
        std::printf("%d\n", static_cast<int>(match->parameters.at("A")));
      }
    })"),
            expected);
}

TEST(CompiledTree, ANewFamilyInClblastsDialectHasAllFiveTablesAndItsNamesIntact) {
  Random random(2);
  Workspace tree(true);
  apply(plan_generation(random_inputs(random, 60), tree.options));
  // The least that the tables ask of CLBlast's structures.
  replace_file(tree.options.folder / "database_structure.hpp", R"(#pragma once
    #include <array>
    #include <string>
    #include <vector>
    enum class Precision { kHalf, kSingle, kDouble, kComplexSingle, kComplexDouble };
    using Name = std::array<char, 51>;
    using Params = std::array<unsigned long long, 16>;
    enum Type { kDeviceTypeCPU, kDeviceTypeGPU, kDeviceTypeAccelerator, kDeviceTypeAll };
    const Name kDeviceNameDefault = {"default                                           "};
    struct Row { Name name; Params values; };
    struct Group { std::string name; std::vector<Row> rows; };
    struct Vendor { Type type; std::string name; std::vector<Group> groups; };
    struct DatabaseEntry { std::string name; Precision precision; std::vector<const char*> names;
                           std::vector<Vendor> vendors; };)");
  std::string expected;
  const Header header =
      *read_header(tree.options.folder, "demo", Precision::kSingle, kClblastDialect);
  for (const Row& row : header.table.rows) {
    std::string name = row.key.level == Level::kDevice ? row.key.device.name : "default";
    name.resize(kClblastNameBytes, ' ');
    expected += byte_codes(name + '\0');
  }
  const std::string includes = "#include <cstdio>\n#include \"database/kernels/demo/demo.cpp\"\n";
  EXPECT_EQ(compile_and_run(tree, includes + R"(int main() {
      for (auto& vendor : clblast::database::DemoSingle.vendors)
        for (auto& group : vendor.groups)
          for (auto& row : group.rows)
            for (char c : row.name) std::printf("%d ", static_cast<unsigned char>(c));
    })"),
            expected);
  EXPECT_EQ(tree.find(gpu("A"), "demo", Precision::kHalf), tree.find(gpu("A")));
}

}  // namespace
}  // namespace hone::test
