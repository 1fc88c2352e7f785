#include "base/random.hpp"
#include "base/text.hpp"
#include "tests/generator/workspace.hpp"

namespace hone::test {
namespace {

// The parameter says whether the tree is CLBlast's.
class HandWritten : public testing::TestWithParam<bool>, public Workspace {
 protected:
  HandWritten() : Workspace(GetParam()) {
    add(ClblastFile{gpu("Middle"), {{{1, 1}, 1}}});
    add(ClblastFile{gpu("Radeon", "gfx1030", "AMD"), {{{2, 2}, 1}}});
    generate();
  }

  fs::path file() const { return header_path(options.folder, "demo", Precision::kSingle); }
  std::vector<std::string> lines() const { return split(content_of(file()), '\n'); }

  static std::size_t place_of(const std::vector<std::string>& all, const std::string& part) {
    const auto has_it = [&](const std::string& line) {
      return line.find(part) != std::string::npos;
    };
    return static_cast<std::size_t>(std::ranges::find_if(all, has_it) - all.begin());
  }

  void add_devices() {
    drop_results();
    for (const Device& device :
         {gpu("First"), gpu("Middle"), gpu("Old", "SM3.0"), gpu("Arc", "", "Intel")}) {
      add(ClblastFile{device, {{{3, 3}, 1}}});
    }
    generate();
  }
};

TEST_P(HandWritten, CommentsAndRowsUnderIfZeroStayWithTheirRow) {
  std::vector<std::string> all = lines();
  std::string& row = all.at(place_of(all, "Middle"));
  const std::string retired = "#if 0\n{\"Retired\", it's {7, 7}},\n#endif\n";
  row = "  // keep this small\n" + retired + row + " // 16 hangs it";
  replace_file(file(), join(all, "\n"));
  add_devices();
  EXPECT_EQ(find(gpu("Middle")), "device A=3 B=3");
  all = lines();
  const std::string& now = all.at(place_of(all, "Middle"));
  EXPECT_THAT(now, testing::EndsWith(" // 16 hangs it"));
  EXPECT_THAT(content_of(file()), HasSubstr("\n  // keep this small\n" + retired + now));
  generate();
  EXPECT_THAT(plan.files, testing::IsEmpty());

  drop_results();
  options.remove_devices = {"Middle"};
  generate();
  EXPECT_THAT(content_of(file()), testing::AllOf(HasSubstr(retired), HasSubstr("// 16 hangs it")));
}

TEST_P(HandWritten, CommentsAnywhereStayInOrderAndChangeNoRow) {
  const std::vector<std::string> plain = lines();
  add_devices();
  const Table expected =
      read_header(options.folder, "demo", Precision::kSingle, kClblastDialect)->table;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    std::vector<std::string> all = plain;
    std::vector<std::string> marks;
    for (std::string& line : all) {
      if (random.below(4) > 0 || line.starts_with('#') || line.find("//") != std::string::npos)
        continue;
      const std::string mark = marks.emplace_back(fmt::format("<{}>", marks.size()));
      const std::string forms[] = {fmt::format("// {}\n{}", mark, line),
                                   fmt::format("{} // {}", line, mark),
                                   fmt::format("/* {}\n*/{}", mark, line),
                                   fmt::format("#if 0\n{}\n#else\n{}\n#endif", mark, line)};
      line = forms[random.below(4)];
    }
    replace_file(file(), join(all, "\n"));
    generate();
    const std::string text = content_of(file());
    EXPECT_TRUE(read_header(options.folder, "demo", Precision::kSingle, kClblastDialect)->table ==
                expected)
        << text;
    std::size_t at = 0;
    for (const std::string& mark : marks)
      ASSERT_NE(at = text.find(mark, at), std::string::npos) << mark << text;
    generate();
    ASSERT_EQ(content_of(file()), text);
  }
}

INSTANTIATE_TEST_SUITE_P(Dialects, HandWritten, testing::Bool());

}  // namespace
}  // namespace hone::test
