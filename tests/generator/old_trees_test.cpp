#include "tests/generator/workspace.hpp"

// tests/data has a header as each earlier form of Hone's dialect wrote it.
namespace hone::test {
namespace {

class OldTree : public testing::Test, public Workspace {
 protected:
  void take(const char* sample) const {
    fs::create_directories(options.folder);
    fs::copy(source_folder() / "tests" / "data" / sample, options.folder,
             fs::copy_options::recursive);
  }

  std::string ask(const std::string& family, const Device& device, const Request& request) const {
    const auto row =
        read_header(options.folder, family, Precision::kSingle)->find_row(device, request);
    return row ? std::string(name_of(row->level)) + ' ' + to_text(row->parameters) : "none";
  }
};

TEST_F(OldTree, OpensWholeAndStaysSoWhenWrittenAnew) {
  take("tree-2");
  const Table before = read_header(options.folder, "demo", Precision::kSingle)->table;
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(ask("demo", gpu("Card"), {{{"n", 1 << 17}}}), "device A=256 B=wide");
    EXPECT_EQ(ask("demo", gpu("Card"), {{{"n", 1001}}}), "vendor A=32 B=narrow");
    EXPECT_EQ(ask("demo", gpu("Card"), {{{"n", 4096}}, {}, 4}), "global A=1 B=narrow");
    EXPECT_EQ(ask("demo", gpu("Card"), {{}, 16}), "global A=8 B=narrow");
    EXPECT_EQ(ask("demo", gpu("Toy"), {}), "device A=8 B=0.5");
    EXPECT_EQ(ask("demo", gpu("Newer", "SM12.0"), {}), "vendor A=64 B=wide");
    apply(plan_generation({}, options));
  }
  EXPECT_TRUE(read_header(options.folder, "demo", Precision::kSingle)->table == before);
  const std::string text = files().at("kernels/demo/demo_32.hpp");
  EXPECT_THAT(text, HasSubstr(R"({"device", "Toy", {8, "0.5"}, "partial slight"},)"));
  EXPECT_THAT(text, HasSubstr("B != ('wide')"));
  EXPECT_THAT(text, Not(testing::AnyOf(HasSubstr("DETAILS"), HasSubstr("/*"))));
}

TEST_F(OldTree, WithoutRequirementsGetsThoseOfTheBuiltinFamily) {
  take("tree-1");
  const Device card = gpu("NVIDIA H100 80GB HBM3");
  EXPECT_EQ(ask("pad", card, {}), "device PAD_DIMX=8 PAD_DIMY=32 PAD_WPTX=4 PAD_WPTY=1");
  EXPECT_THAT(ask("pad", card, {{}, 128}), testing::StartsWith("global PAD_DIMX=8 PAD_DIMY=8"));
}

TEST_F(OldTree, BesideTheNewLookupTellsTheCompilersUserWhatToDo) {
  take("tree-1");
  // Of the old lookup, only its include guard matters.
  replace_file(options.folder / "lookup.hpp",
               "#ifndef HONE_DATABASE_LOOKUP_HPP\n#define HONE_DATABASE_LOOKUP_HPP\n#endif\n");
  for (const char* text :
       {"#include \"database/lookup.hpp\"\n#include \"kernels/pad/pad_32.hpp\"\n",
        "#include \"lookup.hpp\"\n#include \"database/lookup.hpp\"\n"}) {
    replace_file(options.folder / "app.cpp", text);
    const std::string said =
        run({HONE_CXX, "-std=c++17", "-fsyntax-only", "-I", (source_folder() / "src").string(),
             (options.folder / "app.cpp").string()})
            .err;
    const std::size_t first = said.find("error");
    ASSERT_NE(first, std::string::npos);
    EXPECT_THAT(said.substr(first, said.find('\n', first) - first), HasSubstr("hone-db generate"));
  }
}

}  // namespace
}  // namespace hone::test
