#include "clblast/checkout.hpp"
#include "family/family_reader.hpp"
#include "generator/clblast/migrate.hpp"
#include "tests/generator/workspace.hpp"

// Trees that were edited by hand, merged by git, or belong to another release of CLBlast.
namespace hone::test {
namespace {

class Fork : public testing::Test, public Workspace {
 protected:
  Fork() : Workspace(true) {}

  fs::path file_of(const std::string& family) const {
    return header_path(options.folder, family, Precision::kSingle);
  }

  void write_table(const std::string& family, const std::string& name,
                   const std::string& rows) const {
    replace_file(file_of(family),
                 fmt::format("namespace clblast {{\nconst DatabaseEntry {0}Single = {{\n\"{0}\", "
                             "Precision::kSingle, {{\"A\", \"B\"}}, {{\n"
                             "{{ // Default\nkDeviceTypeAll, \"default\", {{ {{ \"default\", "
                             "{{\n{1}\n}} }} }} }} }} }};\n}}\n",
                             name, rows));
  }
};

TEST_F(Fork, IsReadAsACompilerWouldReadIt) {
  const std::map<std::string, std::string> cases = {
      {"{ kDeviceNameDefault, Params{ 128, 32, 7, 0 } }", "A=128 B=32"},
      {"{ kDeviceNameDefault, Params{ 128 } }", "A=128 B=0"},
      {"{ kDeviceNameDefault, { 0x10, 010 } },", "A=16 B=8"},
      {"{ kDeviceNameDefault, database::Params{{ 64UL, 1'024 }} }", "A=64 B=1024"},
      {"{ kDeviceNameDefault, Params{ 2 * (3 + 5) - 1, 1 << 2 + 1 } }", "A=15 B=8"},
      {"#if 0\n{ it's }\n#else\n{ kDeviceNameDefault, Params{ 1, /* b */ 2 } }\n#endif",
       "A=1 B=2"}};
  for (const auto& [rows, expected] : cases) {
    write_table("demo", "Demo", rows);
    EXPECT_EQ(find(gpu("Any")), "global " + expected) << rows;
    EXPECT_EQ(error_of([&] { generate(); }), "no error") << rows;
  }
}

TEST_F(Fork, KeepsItsOwnNameForAFamily) {
  write_table("newscale", "NewScale", "{ kDeviceNameDefault, Params{ 8, 1 } }");
  EXPECT_EQ(find(gpu("Any"), "newscale"), "global A=8 B=1");
  const Migration migration = plan_migration({options.folder}, root / "new");
  EXPECT_EQ(migration.files.at(0).path, header_path(root / "new", "newscale", Precision::kSingle));
  add(ClblastFile{gpu("Card"), {{{2, 2}, 1}}, "newscale"});
  generate();
  EXPECT_EQ(find(gpu("Card"), "newscale"), "device A=2 B=2");
  EXPECT_THAT(content_of(file_of("newscale")), HasSubstr("NewScaleSingle = {\n  \"NewScale\""));
  EXPECT_THAT(files().at("kernels/newscale/newscale_64.hpp"), HasSubstr("NewScaleDouble"));
}

TEST_F(Fork, OneOddHeaderBlocksNoOtherFamily) {
  write_table("odd", "Odd", "{ kDeviceNameDefault, Params{ kTile, 1 } }");
  const std::string odd = content_of(file_of("odd"));
  add(ClblastFile{gpu("Card"), {{{2, 2}, 1}}});
  EXPECT_THAT(generate(), HasSubstr("warning: left odd as it is"));
  add(ClblastFile{gpu("Card"), {{{2, 2}, 1}}, "odd"});
  add(ClblastFile{gpu("Second"), {{{3, 3}, 1}}});
  const Outcome outcome = run_generate();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("The results of odd are not in"));
  EXPECT_EQ(find(gpu("Second")), "device A=3 B=3");
  EXPECT_EQ(content_of(file_of("odd")), odd);
}

TEST_F(Fork, FilesAnAdrenoByItsOwnRules) {
  const Device adreno = gpu("QUALCOMM Adreno(TM)", "OpenCL C 3.0 Adreno(TM) 730", "QUALCOMM");
  add(demo_result(adreno, {{{2, 2}, 1}}));
  replace_file(root / "src/utilities/utilities.cpp", "// NVIDIA and AMD only");
  options = checkout_options(root.path());
  EXPECT_THAT(generate(), HasSubstr("is filed without its architecture"));
  EXPECT_EQ(find(gpu(adreno.name, "", "QUALCOMM")), "device A=2 B=2");
  replace_file(root / "src/utilities/utilities.cpp", "AdrenoVersion()");
  options = checkout_options(root.path());
  generate();
  EXPECT_THAT(content_of(file_of("demo")), HasSubstr(adreno.architecture));
}

TEST_F(Fork, FindsAnAmdCardWithoutABoardName) {
  add(demo_result(gpu("gfx803", "Fiji", "AMD"), {{{2, 2}, 1}}));
  generate();
  EXPECT_EQ(find(gpu("", "Fiji", "AMD")), "device A=2 B=2");
}

TEST(OtherDrivers, LeaveTheRowOfNvidiasOwnAlone) {
  for (const bool is_clblast : {false, true}) {
    Workspace tree(is_clblast);
    tree.add(demo_result(gpu("Tesla T4", "SM7.5"), {{{1, 1}, 1}}));
    Result clvk = demo_result(gpu("Tesla T4", ""), {{{2, 2}, 1}});
    clvk.finished = "2026-02-01T00:00:00Z";
    tree.add(clvk);
    ClblastFile mesa{gpu("Tesla V100", ""), {{{3, 3}, 1}}};
    mesa.fields["platform_version"] = "OpenCL 3.0 clvk";
    tree.add(mesa);
    tree.generate();
    EXPECT_EQ(tree.find(gpu("Tesla T4", "SM7.5")), "device A=1 B=1");
    EXPECT_EQ(tree.find(gpu("Tesla T4", "")), "device A=2 B=2");
    EXPECT_THAT(tree.files().at("kernels/demo/demo_32.hpp"), Not(HasSubstr("SM7.0")));
  }
}

TEST(MergeConflict, IsResolvedFromTheResultsAndKeepsBothSidesRows) {
  for (const bool is_clblast : {false, true}) {
    Workspace tree(is_clblast);
    const fs::path file = header_path(tree.options.folder, "demo", Precision::kSingle);
    const Result base = demo_result(gpu("Base"), {{{1, 1}, 1}, {{2, 2}, 1.1}, {{3, 3}, 1.1}});
    const Result ours = demo_result(gpu("Ours"), {{{2, 2}, 1}, {{1, 1}, 2}, {{3, 3}, 3}});
    const Result theirs = demo_result(gpu("Theirs"), {{{3, 3}, 1}, {{1, 1}, 2}, {{2, 2}, 2}});
    const auto text_from = [&](const std::vector<Result>& all) {
      Workspace branch(is_clblast);
      for (const Result& result : all) branch.add(result);
      branch.generate();
      return branch.files().at("kernels/demo/demo_32.hpp");
    };
    replace_file(tree.root / "base", text_from({base}));
    replace_file(tree.root / "ours", text_from({base, ours}));
    replace_file(tree.root / "theirs", text_from({base, theirs}));
    const std::string conflict =
        run({"git", "merge-file", "-p", "--diff3", (tree.root / "ours").string(),
             (tree.root / "base").string(), (tree.root / "theirs").string()})
            .out;
    replace_file(file, conflict);
    EXPECT_THAT(error_of([&] { tree.find(gpu("Ours")); }), HasSubstr("merge conflict"));
    EXPECT_THAT(tree.generate(), HasSubstr("resolved a merge conflict"));
    EXPECT_EQ(tree.find(gpu("Ours")), "device A=2 B=2");
    EXPECT_EQ(tree.find(gpu("Theirs")), "device A=3 B=3");

    replace_file(file, conflict);
    for (const Result& result : {base, ours, theirs}) tree.add(result);
    tree.generate();
    EXPECT_EQ(content_of(file), text_from({base, ours, theirs}));
  }
}

TEST(OldCheckout, IsRefusedForTheFamiliesThatHaveChanged) {
  const auto checkout = clblast_checkout();
  if (!checkout) GTEST_SKIP() << "no CLBLAST_CHECKOUT";
  for (const Family& family : builtin_families()) {
    if (!family.kernel_sets.contains(kClblastSet)) continue;
    EXPECT_EQ(why_checkout_is_unsuitable(*checkout, family), std::nullopt);
  }
  const TempFolder old;
  const std::string archive = (old / "old.tar").string();
  if (run({"git", "-C", checkout->string(), "archive", "-o", archive, "1.3.0", "src"}).status !=
      0) {
    GTEST_SKIP() << "the checkout lacks the tag 1.3.0";
  }
  output_of({"tar", "-xf", archive, "-C", old.path().string()});
  const auto why = [&](const char* family) {
    return why_checkout_is_unsuitable(old.path(), *find_builtin_family(family)).value_or("");
  };
  EXPECT_THAT(why("xgemm"), HasSubstr("lacks GEMMK, KREG"));
  EXPECT_THAT(why("xconvgemm"), HasSubstr("xconvgemm_part1"));
  EXPECT_EQ(why("xaxpy"), "");
  EXPECT_FALSE(names_adreno_architectures(old / "src/database"));
  EXPECT_TRUE(names_adreno_architectures(*checkout / "src/database"));
}

}  // namespace
}  // namespace hone::test
