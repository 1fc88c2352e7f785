#include "base/text.hpp"
#include "generator/clblast/header_writer.hpp"
#include "generator/clblast/migrate.hpp"
#include "generator/fold/naming/architecture.hpp"
#include "generator/fold/tree.hpp"
#include "tables/header.hpp"
#include "tests/generator/workspace.hpp"

namespace hone::test {
namespace {

// Against a real CLBlast checkout with its history, and real result files.
class Checkout : public testing::Test, public Workspace {
 protected:
  Checkout() : Workspace(true) {}

  void SetUp() override {
    if (!clblast_checkout() || !test_data()) GTEST_SKIP() << "no CLBLAST_CHECKOUT or no test data";
  }

  static void export_commit(const std::string& commit, const fs::path& to,
                            const std::string& folder = "src/database/kernels") {
    fs::create_directories(to);
    output_of({"sh", "-c", R"(git -C "$0" archive "$1" "$2" | tar -x -C "$3")",
               clblast_checkout()->string(), commit, folder, to.string()});
  }

  static Tree tree_at(const std::string& commit) {
    const TempFolder folder;
    export_commit(commit, folder.path());
    return read_tree(folder / "src/database", kClblastDialect);
  }

  static Tree migrated(const std::string& commit,
                       const std::string& source = "src/database/kernels") {
    const TempFolder folder;
    export_commit(commit, folder.path(), source);
    apply_changes(folder / "new", plan_migration({folder / source}, folder / "new").files);
    return read_tree(folder / "new", kClblastDialect);
  }

  void add_real_results(const std::string& name) const {
    for (const auto& file : fs::directory_iterator(*test_data() / "clblast-results" / name)) {
      fs::copy_file(file, results / (name + "-" + file.path().filename().string()));
    }
  }

  // The device rows that `commit` added to the family, as results with just the winner.
  void replay(const std::string& commit, const std::string& family) {
    export_commit(commit + "^", root.path());
    const Tree later = tree_at(commit);
    for (const auto& [precision, header] : later.families.at(family)) {
      const std::vector<Row> old =
          read_header(options.folder, family, precision, kClblastDialect)->table.rows;
      for (const Row& row : header.table.rows) {
        if (row.key.level != Level::kDevice || std::ranges::count(old, row.key, &Row::key) > 0)
          continue;
        Result result = demo_result(row.key.device, {{row.values, 1}});
        result.family = family;
        result.precision = precision;
        result.parameter_names = header.table.parameter_names;
        add(result);
      }
    }
    generate();
  }
};

// One line per row, in the files' order.
std::vector<std::string> row_lines(const Tree& tree, bool with_defaults) {
  std::vector<std::string> lines;
  for (const auto& [family, headers] : tree.families) {
    for (const auto& [precision, header] : headers) {
      for (const Row& row : header.table.rows) {
        if (row.key.level != Level::kDevice && !with_defaults) continue;
        lines.push_back(fmt::format(
            "{} {} {} {}: {}", family, number_of(precision), row.key.device.vendor,
            describe(row.key), to_text(name_values(header.table.parameter_names, row.values))));
      }
    }
  }
  return lines;
}

std::vector<std::string> only_in_first(std::vector<std::string> first,
                                       std::vector<std::string> second) {
  std::ranges::sort(first);
  std::ranges::sort(second);
  std::vector<std::string> rest;
  std::ranges::set_difference(first, second, std::back_inserter(rest));
  return rest;
}

TEST_F(Checkout, EveryHeaderIsWrittenBackByteForByte) {
  export_commit("eeff2514", root.path());
  const Tree tree = read_tree(options.folder, kClblastDialect);
  EXPECT_EQ(row_lines(tree, true).size(), 12231);
  for (const auto& [family, headers] : tree.families) {
    for (const auto& [precision, header] : headers) {
      EXPECT_TRUE(clblast_header_text(header) ==
                  content_of(header_path(options.folder, family, precision)))
          << family;
    }
  }
  generate();
  EXPECT_TRUE(plan.files.empty());
  // This writes the banners and each family's .hpp and .cpp from nothing.
  apply_changes(root / "new", plan_migration({options.folder}, root / "new").files);
  EXPECT_TRUE(snapshot(root / "new") == files());
}

TEST_F(Checkout, ModelNamesAgreeWithWhatDriversReported) {
  const Tree tree = tree_at("eeff2514");
  for (const Row& row : tree.families.at("copy").at(Precision::kSingle).table.rows) {
    const Device& device = row.key.device;
    if (row.key.level != Level::kDevice || device.vendor != "NVIDIA") continue;
    EXPECT_THAT(nvidia_architectures(device.name), testing::Contains(device.architecture))
        << device.name;
  }
}

TEST_F(Checkout, ANewDeviceAddsOnlyItsRowsAndItsGroup) {
  export_commit("eeff2514", root.path());
  const std::vector<std::string> before =
      row_lines(read_tree(options.folder, kClblastDialect), true);
  add_real_results("h100");
  generate();
  const std::vector<std::string> after =
      row_lines(read_tree(options.folder, kClblastDialect), true);
  EXPECT_THAT(only_in_first(before, after), testing::IsEmpty());
  EXPECT_THAT(only_in_first(after, before),
              testing::AllOf(testing::SizeIs(32), testing::Each(HasSubstr("SM9.0"))));
  EXPECT_EQ(find(gpu("NVIDIA H100 80GB HBM3"), "xdot"), "device WGS1=1024 WGS2=256");
}

TEST_F(Checkout, CompatGivesTheBytesOfTheScript) {
  add_real_results("h100");
  add_real_results("adreno-730");
  const fs::path theirs = root / "theirs";
  replace_file(theirs / "include/clblast.h", "");
  replace_file(theirs / "scripts/database/database.json", R"({"sections": []})");
  use_compat();
  generate();
  for (const std::string& family : families_in(options.folder)) {
    fs::create_directories(theirs / "src/database/kernels" / family);
  }
  // The script takes files in the order of the file system, which then settles its ties.
  const std::string in_sorted_order =
      "import glob, runpy, sys; found = glob.glob; glob.glob = lambda p: sorted(found(p));"
      "sys.path.insert(0, sys.argv.pop(1)); runpy.run_path(sys.path[0] + '/database.py', "
      "run_name='__main__')";
  output_of({"python3", "-B", "-c", in_sorted_order,
             (*clblast_checkout() / "scripts/database").string(), results.string(),
             theirs.string()});
  const auto expect_same = [&] {
    std::size_t compared = 0;
    for (const auto& [name, text] : snapshot(theirs / "src/database")) {
      if (!name.ends_with("_16.hpp") && !name.ends_with("_32.hpp")) continue;
      EXPECT_EQ(content_of(options.folder / name), text);
      ++compared;
    }
    EXPECT_EQ(compared, 32);
  };
  expect_same();
  // The same from the database that the script saved.
  fs::remove_all(options.folder);
  drop_results();
  database = theirs / "scripts/database/database.json";
  generate();
  expect_same();
}

TEST_F(Checkout, ReplaysTheCommitThatAddedSm70) {
  replay("521ad117", "xdot");
  EXPECT_EQ(plan.files.size(), 4);
  export_commit("521ad117", root / "later");
  EXPECT_TRUE(snapshot(options.folder / "kernels/xdot") ==
              snapshot(root / "later/src/database/kernels/xdot"));
}

TEST_F(Checkout, ReplaysTheCommitThatAddedSevenDevices) {
  replay("83bd474e", "pad");
  EXPECT_EQ(plan.coverage.size(), 7);
  const auto pad_rows = [](Tree tree) {
    std::erase_if(tree.families, [](const auto& family) { return family.first != "pad"; });
    return row_lines(tree, false);
  };
  EXPECT_EQ(pad_rows(read_tree(options.folder, kClblastDialect)), pad_rows(tree_at("83bd474e")));
}

TEST_F(Checkout, PairsMigrateToTheRowsThatTheNameListsHave) {
  const std::vector<std::string> before = row_lines(migrated("e44feb85^"), false);
  const std::vector<std::string> after = row_lines(migrated("e44feb85"), false);
  EXPECT_GT(before.size(), 1000);
  EXPECT_THAT(only_in_first(before, after), testing::IsEmpty());
  EXPECT_THAT(only_in_first(after, before), testing::IsEmpty());
}

TEST_F(Checkout, FlatListsMigrateToTheArchitectureGroups) {
  const std::vector<std::string> before = row_lines(migrated("0d13d814^"), false);
  const std::vector<std::string> after = row_lines(migrated("0d13d814"), false);
  EXPECT_GT(before.size(), 1000);
  // That commit also gave AMD's chips the names of boards, which no header can tell.
  EXPECT_THAT(only_in_first(before, after), testing::Each(HasSubstr(" AMD ")));
  EXPECT_THAT(only_in_first(after, before), testing::Each(HasSubstr(" AMD ")));
}

TEST_F(Checkout, EveryGenerationMigrates) {
  for (const char* commit : {"bc5a341d", "f7199b83", "276e772a", "f726fbdc", "0f9311d4", "615a7fdc",
                             "20da5e33", "4e317f5e", "1e738db6", "77ba11f6"}) {
    const bool is_early =
        std::string_view("bc5a341d f7199b83 276e772a").find(commit) != std::string_view::npos;
    const Tree tree =
        migrated(commit, is_early ? "include/internal/database" : "src/database/kernels");
    EXPECT_THAT(row_lines(tree, false),
                testing::Contains(HasSubstr("pad 32 NVIDIA Tesla K40m (SM3.5): PAD_DIMX=")))
        << commit;
  }
}

}  // namespace
}  // namespace hone::test
