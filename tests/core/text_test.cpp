#include "base/text.hpp"

#include "base/random.hpp"
#include "tests/support/support.hpp"

namespace hone {
namespace {

TEST(Text, SuggestsTheNearestName) {
  const std::vector<std::string> names = {"pad", "xgemm", "xgemv"};
  EXPECT_EQ(unknown_name("family", "pda", names), "unknown family 'pda'; did you mean 'pad'?");
  EXPECT_EQ(nearest_name("XGEMM", names), "xgemm");
  EXPECT_EQ(unknown_name("family", "fourier", names),
            "unknown family 'fourier'; choose from pad, xgemm, xgemv");
}

TEST(Text, ParsesWholeFiniteNumbersOnly) {
  EXPECT_EQ(parse_integer("-12"), -12);
  EXPECT_EQ(parse_real("1e-3"), 1e-3);
  for (const char* bad : {"", "12x", "nan", "inf", "1e999"}) {
    EXPECT_FALSE(parse_integer(bad)) << bad;
    EXPECT_FALSE(parse_real(bad)) << bad;
  }
}

TEST(Text, AnyDeviceNameGivesASafeFileName) {
  EXPECT_EQ(file_name_for("../../NVIDIA H100"), "nvidia-h100");
  EXPECT_NE(file_name_for("NUL"), "nul");
  EXPECT_NE(file_name_for("GPU \xc3\xa4"), file_name_for("GPU \xc3\xb6"));

  Random random(1);
  for (int round = 0; round < 500; ++round) {
    std::string name(random.below(300), ' ');
    for (char& c : name) c = static_cast<char>(random.next());
    const std::string file = file_name_for(name);
    EXPECT_TRUE(!file.empty() && file.size() < 100) << file;
    EXPECT_EQ(file.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-"), std::string::npos);
  }
}

}  // namespace
}  // namespace hone
