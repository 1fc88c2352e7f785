#include "family/family_reader.hpp"

#include "base/files.hpp"
#include "base/text.hpp"
#include "family/kernel_source.hpp"
#include "tests/support/support.hpp"

namespace hone {
namespace {

constexpr std::string_view kSmallFamily = R"({
  "version": 1, "name": "scale", "precisions": [64, 32],
  "parameters": {"WPT": {"values": [4, 1]}, "GROUP": {"values": [8, 16], "default": 16}},
  "sizes": {"n": 64}, "scalars": {"alpha": 2},
  "buffers": {"x": {"elements": "n", "role": "output"}},
  "launches": [{"kernel": "f", "arguments": ["x", "alpha", "n"], "global": ["n / WPT"]}],
  "work": {"bytes": "n"},
  "reference": {"sources": ["r.cl"], "launches": [{"kernel": "r", "arguments": [], "global": [1]}]},
  "kernel_sets": {"mine": {"sources": ["f.cl"], "hazards": [{"when": "WPT > 1", "why": "no"}]}}
})";

std::string error_with(const std::string& from, const std::string& to) {
  std::string text(kSmallFamily);
  text.replace(text.find(from), from.size(), to);
  return test::error_of([&] { parse_family(text, "f.json"); });
}

TEST(FamilyReader, SortsParametersAndKeepsTheirDefaults) {
  const Family family = parse_family(kSmallFamily, "f.json");
  EXPECT_THAT(family.parameter_names(), testing::ElementsAre("GROUP", "WPT"));
  EXPECT_EQ(family.fallback(), (Configuration{16, 4}));
  EXPECT_NE(family.find_hazard("mine", {8, 4}, Precision::kSingle), nullptr);
  EXPECT_EQ(family.find_hazard("mine", {8, 4}, Precision::kSingle, true), nullptr);
  EXPECT_EQ(family.find_hazard("mine", {8, 1}, Precision::kSingle), nullptr);
}

TEST(FamilyReader, ReadsAFileAsWindowsSavesIt) {
  std::string text = "\xef\xbb\xbf";
  for (const char c : kSmallFamily) text += c == '\n' ? std::string("\r\n") : std::string(1, c);
  const test::TempFolder folder;
  replace_file(folder / "f.json", text);
  EXPECT_EQ(read_family(folder / "f.json").text, kSmallFamily);
}

TEST(FamilyReader, ErrorsPointAtThePlace) {
  using testing::HasSubstr;
  EXPECT_THAT(error_with("n / WPT", "n / WTP"),
              HasSubstr("f.json: launches[0].global[0]: in \"n / WTP\": unknown name 'WTP'"));
  EXPECT_THAT(error_with("\"sizes\"", "\"sises\""), HasSubstr("did you mean 'sizes'"));
  EXPECT_THAT(error_with("\"alpha\", \"n\"", "\"alhpa\""), HasSubstr("did you mean 'alpha'"));
  EXPECT_THAT(error_with("\"bytes\": \"n\"", "\"bytes\": \"WPT\""),
              HasSubstr("work.bytes: it cannot depend on the parameter WPT"));
  EXPECT_THAT(error_with("output", "input"), HasSubstr("nothing could be checked"));
  EXPECT_THAT(error_with("\"version\": 1", "\"version\": 2"), HasSubstr("upgrade Hone"));
  EXPECT_THAT(error_with("\"scale\"", "\"../up\""), HasSubstr("f.json: name:"));
  EXPECT_THAT(error_with("\"n\": 64", "\"n\": 1e300"), HasSubstr("sizes.n: expected a whole"));
  EXPECT_THAT(error_with("\"n\": 64", "\"n\": 1, \"n\": 2"), HasSubstr("given twice"));
  EXPECT_THAT(error_with("64}", std::string(100, '[')), HasSubstr("nested deeper"));
}

TEST(FamilyReader, SaysWhoHasTakenAName) {
  using testing::HasSubstr;
  EXPECT_THAT(error_with("\"n\": 64", "\"step\": 64"),
              HasSubstr("'step' is taken by Hone, which reserves it for the count of repeats"));
  EXPECT_THAT(error_with("\"alpha\": 2", "\"n\": 2"), HasSubstr("'n' is taken by a size"));
  EXPECT_THAT(error_with("\"n\": 64", R"("n": "m", "m": "n")"), HasSubstr("in a circle"));
}

TEST(FamilyReader, SourcesWithoutIncludesHashAsTheirPlainText) {
  const test::TempFolder folder;
  const std::string source =
      "#pragma once\n#if A\n#line 7\n#else // #include \"f.cl\"\n#endif\nlast";
  replace_file(folder / "f.json", kSmallFamily);
  replace_file(folder / "f.cl", source);
  EXPECT_EQ(read_kernel_source(read_family(folder / "f.json"), "mine").hash,
            fingerprint(source + '\n'));
}

TEST(FamilyReader, EveryTruncationIsAnError) {
  for (std::size_t size = 0; size < kSmallFamily.size(); ++size) {
    EXPECT_THAT(test::error_of([&] { parse_family(kSmallFamily.substr(0, size), "f.json"); }),
                testing::StartsWith("f.json: "));
  }
}

}  // namespace
}  // namespace hone
