#include <fstream>

#include "base/text.hpp"
#include "tables/header.hpp"
#include "tests/generator/workspace.hpp"

namespace hone::test {
namespace {

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  const std::size_t at = text.find(old);
  EXPECT_NE(at, std::string::npos) << old;
  return text.replace(at, old.size(), with);
}

TEST(BadResult, IsNamedWithItsCauseAndNothingIsWritten) {
  const std::string good = ClblastFile{gpu("A"), {{{1, 2}, 1.5}}}.text();
  const std::string ours = to_text(demo_result(gpu("A"), {{{1, 2}, 1.5}}));
  const std::pair<std::string, std::string> cases[] = {
      {replaced(good, "1.5", "0"), "results[0]: a time of 0 is impossible"},
      {replaced(good, "1.5", "-1"), "a time of -1 is impossible"},
      {replaced(good, "1.5", "NaN"), "not valid JSON"},
      {replaced(good, "1.5", "1e999"), "not valid JSON"},
      {replaced(good, "1.5", "\"fast\""), "results[0].time: expected a number"},
      {replaced(good, "\"A\":1", "\"A\":1e30"), "results[0].parameters.A: expected a whole number"},
      {replaced(good, "\"B\"", "\"A\""), "the parameter is given twice"},
      {replaced(good, "\"B\"", "\"B; }\""), "expected a name of letters"},
      {replaced(good, "\"32\"", "\"64\""), "PRECISION is 32"},
      {replaced(good, "\"demo\"", "\"../demo\""), "kernel_family: expected a name"},
      {replaced(good, "\"GPU\"", "\"GUP\""), "unknown device type"},
      {replaced(good, "1.5", "1.5, \"x\": " + std::string(100, '[')), "nested deeper"},
      {ClblastFile{gpu("A"), {}}.text(), "'results' is empty"},
      {good.substr(0, good.size() / 2), "not valid JSON"},
      {ours.substr(0, ours.size() / 2), "not valid JSON"},
      {replaced(ours, "\"version\": 1", "\"version\": 99"), "upgrade Hone"},
      {"", "the file is empty"},
      {"[]", "not a result"},
  };
  for (const auto& [text, cause] : cases) {
    Workspace tree;
    tree.add_text(good);
    tree.add_text(text, "clblast_bad_32.json");
    EXPECT_THAT(error_of([&] { tree.generate(); }),
                testing::AllOf(HasSubstr("clblast_bad_32.json"), HasSubstr(cause)));
    EXPECT_TRUE(tree.files().empty());
  }
}

TEST(BadResult, AnImpossibleTimeAmongGoodOnesNeverWins) {
  Workspace tree;
  tree.add(ClblastFile{gpu("A"), {{{1, 1}, 0}, {{2, 2}, -1}, {{3, 3}, 5}}});
  EXPECT_THAT(tree.generate(),
              HasSubstr("file1.json: results[0]: a time of 0 is impossible; left out 2 of 3"));
  EXPECT_EQ(tree.find(gpu("A")), "device A=3 B=3");
}

TEST(BadResult, UnrelatedJsonIsSkippedWithANote) {
  Workspace tree;
  tree.add(ClblastFile{gpu("A"), {{{1, 1}, 1}}});
  tree.add_text(R"([{"file": "a.cpp"}])", "compile_commands.json");
  tree.add_text("// settings\n{}", "settings.json");
  const Outcome outcome = tree.run_generate();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("compile_commands.json: not a result"));
  EXPECT_THAT(outcome.err, HasSubstr("settings.json: not valid JSON"));
  EXPECT_EQ(tree.find(gpu("A")), "device A=1 B=1");
}

TEST(BadHeader, IsNamedWithItsLineAndNothingIsWritten) {
  for (const bool is_clblast : {false, true}) {
    Workspace tree(is_clblast);
    tree.add(demo_result(gpu("Card"), {{{17, 29}, 1}}));
    tree.generate();
    const fs::path file = header_path(tree.options.folder, "demo", Precision::kSingle);
    const std::string good = content_of(file);
    const std::size_t row = good.find("\"Card");
    const std::string place =
        fmt::format("demo_32.hpp:{}: ", split(good.substr(0, row), '\n').size());
    const auto with = [&](const std::string& old, const std::string& text) {
      return good.substr(0, row) + replaced(good.substr(row), old, text);
    };
    if (!is_clblast) tree.add(ClblastFile{gpu("Card"), {{{1, 1}, 1}}, "another"});
    for (const std::string& text :
         {with("17,", "17"), with("17", "x"), with("17", "018"), with("17", "17 / 0"),
          with("17", "99999999999999999999"), with("17", "<<<<<<< HEAD"), with("Card", "Ca\"rd"),
          with("17", std::string(100, '{')), good.substr(0, row + 3)}) {
      std::ofstream(file, std::ios::binary) << text;
      const Snapshot before = tree.files();
      EXPECT_THAT(error_of([&] { tree.generate(); }), HasSubstr(place)) << text;
      EXPECT_EQ(tree.files(), before);
    }
  }
}

TEST(BadHeader, PastTheLimitsIsRefused) {
  std::string many = "x = {";
  for (int i = 0; i < 2'000'001; ++i) many += "0,";
  EXPECT_THAT(error_of([&] { parse_headers(many, "h"); }), HasSubstr("limit of 2000000 values"));
  Workspace tree;
  const fs::path file = header_path(tree.options.folder, "demo", Precision::kSingle);
  replace_file(file, "");
  EXPECT_THAT(error_of([&] { tree.generate(); }),
              HasSubstr("demo_32.hpp:1: the file holds no table"));
  fs::resize_file(file, kMaxHeaderBytes + 1);
  EXPECT_THAT(error_of([&] { tree.generate(); }), HasSubstr("limit of 16 MiB"));
}

TEST(WindowsFiles, GiveTheSameRowsAndKeepTheirLineEndings) {
  const auto as_windows = [](const std::string& text) { return join(split(text, '\n'), "\r\n"); };
  for (const bool is_clblast : {false, true}) {
    Workspace clean(is_clblast);
    Workspace saved(is_clblast);
    const std::string header = "kernels/demo/demo_32.hpp";
    for (const char* name : {"A", "B"}) {
      const ClblastFile file{gpu(name), {{{1, 2}, 1}}};
      clean.add(file);
      clean.generate();
      saved.add_text("\xef\xbb\xbf" + as_windows(file.text()));
      saved.generate();
      if (*name == 'A')
        replace_file(saved.options.folder / header, as_windows(saved.files().at(header)));
    }
    EXPECT_EQ(saved.files().at(header), as_windows(clean.files().at(header)));
    EXPECT_EQ(saved.run_generate({"--check"}).status, 0);
  }
}

TEST(BadArguments, GetASentenceAndAStatus) {
  const Workspace tree;
  EXPECT_EQ(tree.run_generate({"--namespace", "not valid"}).status, 2);
  EXPECT_EQ(tree.run_generate({"--namespace", "a::class"}).status, 2);
  EXPECT_EQ(tree.run_generate({"--add-parameter", "A=1"}).status, 2);
  EXPECT_EQ(tree.run_generate({"--clblast", "x"}).status, 2);
  EXPECT_THAT(tree.run_generate({"--chek"}).err, HasSubstr("did you mean '--check'?"));
  const Outcome missing = tree.run_generate({"no-such-folder"});
  EXPECT_EQ(missing.status, 1);
  EXPECT_THAT(missing.err, HasSubstr("no-such-folder: no such file or folder"));
}

}  // namespace
}  // namespace hone::test
