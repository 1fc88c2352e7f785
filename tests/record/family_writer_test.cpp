#include "base/random.hpp"
#include "base/text.hpp"
#include "family/capture/captured_launch.hpp"
#include "family/data/data_file.hpp"
#include "family/family_reader.hpp"
#include "family/program_text.hpp"
#include "tests/support/support.hpp"

namespace hone::test {
namespace {

TEST(CapturedProgram, NumericOptionsBecomeParameters) {
  CapturedProgram program{
      "", R"(-D A=1 -DB=-0.5f -D A=2 -D T=float4 -DON -D "S=a b" -D step=4 -DH=0x10 -w)"};
  EXPECT_EQ(to_text(extract_numeric_defines(program)), "A=2 B=-0.5f H=0x10");
  EXPECT_EQ(program.options, R"(-D T=float4 -DON -D "S=a b" -D step=4 -w)");
}

TEST(CapturedProgram, OnlyDefinesThatHoldThroughoutLeaveTheSource) {
  CapturedProgram program{
      "# define A 1 // one\n#ifndef B\n#define B 2\n#endif\n#ifndef A\n#define A 8\n#endif\n"
      "#if X\n#define C 3\n#endif\n#define D 4\n#undef D\n#ifndef GUARD\n#define GUARD 1\nint "
      "x;\n#endif\n"
      "int E;\n#define E 5\n/*\n#define F 6\n*/\n#ifndef G\n#define G 7\n#endif\n#define H(x) 1\n",
      "-DG=9"};
  const std::string rest = program.source.substr(program.source.find('\n'));
  EXPECT_EQ(to_text(extract_numeric_defines(program)), "A=1 B=2 G=9");
  EXPECT_EQ(program.source, "// A is a parameter." + rest);
}

TEST(CapturedProgram, SplittingOptionsLosesNothingButBlanks) {
  Random random(1);
  const auto without_blanks = [](std::string text) {
    std::erase(text, ' ');
    return text;
  };
  for (int round = 0; round < 2000; ++round) {
    std::string options;
    while (random.below(20) > 0) options += "-DI \"\\a="[random.below(8)];
    EXPECT_EQ(without_blanks(join(split_options(options), "")), without_blanks(options));
  }
}

TEST(CapturedLaunch, ScalarsAndDataComeBackBitForBit) {
  Random random(2);
  const auto bytes_of = [&](std::size_t count) {
    std::string bytes(count, '\0');
    for (char& byte : bytes)
      byte = static_cast<char>(random.below(2) == 0 ? random.next() : 128 * random.below(2));
    return bytes;
  };
  for (std::size_t component = 0; component <= static_cast<std::size_t>(Component::kDouble);
       ++component) {
    const ElementType type{static_cast<Component>(component), 1 + component % 2};
    CapturedLaunch launch;
    launch.kernel = "k";
    launch.global = {1 + random.below(5000)};
    launch.buffers = {{"y", type, {}, false, bytes_of(64), bytes_of(64)}};
    for (int i = 0; i < 100; ++i)
      launch.arguments.emplace_back("s" + std::to_string(i),
                                    ValueBytes{bytes_of(type.bytes()), type});
    const TempFolder folder;
    write_family(launch, folder.path());

    const Family family = read_family(folder / "family.json");
    for (const std::int64_t side : family.parameters.at(0).values) {
      const RunPlan plan = plan_run(family, family.kernel_sets.at("own").procedure, {side},
                                    Problem{Precision::kSingle, family.sizes, {}});
      ASSERT_EQ(plan.size(), 1U);
      EXPECT_EQ(plan[0].global, launch.global);
      EXPECT_EQ(plan[0].local.empty(), side == 0);
      for (std::size_t i = 0; i < launch.arguments.size(); ++i)
        EXPECT_EQ(std::get<ValueBytes>(plan[0].arguments[i]).bytes,
                  std::get<ValueBytes>(launch.arguments[i].second).bytes);
    }
    EXPECT_EQ(read_data_file(folder / "y.npy", type), launch.buffers[0].before);
    EXPECT_EQ(read_data_file(folder / "y.expected.npy", type), launch.buffers[0].after);
  }
}

}  // namespace
}  // namespace hone::test
