#include <fmt/core.h>

#include <cmath>

#include "base/random.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "family/kernel_source.hpp"
#include "family/run_plan.hpp"
#include "family/t1/python.hpp"
#include "tests/support/support.hpp"

namespace hone {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string shown_value(const PythonValue& value) {
  if (!value.code.empty()) {
    return Expression(value.code, {{"A"}, {}}, "here")
        .evaluate_any(std::vector<std::int64_t>{6})
        .text();
  }
  std::vector<std::string> items;
  for (const PythonValue& item : value.items.value()) items.push_back(shown_value(item));
  return join(items, " ");
}

// The value with A at 6, or the error.
std::string python(const std::string& text) {
  std::string value;
  const std::string error = test::error_of([&] {
    value = shown_value(translate_python(text, {{"A", {"A"}}}, "here"));
  });
  return error == "no error" ? value : error;
}

TEST(Python, MeansWhatItDoesInPython) {
  const std::map<std::string, std::string> cases = {
      {"[-7 // 2, -7 % 2, 7 / 2, -2 ** 2, 2 ** 3 ** 2, 2 ** -1, 1 << 1 + 1]",
       "-4 1 3.5 -4 512 0.5 4"},
      {"[8 > A > 4, 1 < A < 4, not A == 5, 0 or A, A and 3, 0 and 1 // 0]", "1 0 1 6 3 0"},
      {"[A in (2, 6), A not in [2, 6], 1 if A % 4 else 2, 'a' == \"a\", True]", "1 0 1 1 1"},
      {"[1] + list(range(8, 0, -4)) + [2**i for i in range(5) if i != 2]", "1 8 4 1 2 8 16"},
      {"[i * j for i in (1, 10) for j in range(1, 3)]", "1 2 10 20"},
      {"[max(1, A, 3), min([4, 2]), sum(i for i in range(200)), [5, 6][-1], math.ceil(.5)]",
       "6 2 19900 6 1"}};
  for (const auto& [text, value] : cases) EXPECT_EQ(python(text), value) << text;
}

TEST(Python, NamesWhatItCannotDoAndKeepsToItsLimits) {
  EXPECT_THAT(python("np.arange(3)"), HasSubstr("'np' is not supported"));
  EXPECT_THAT(python("open('f')"), HasSubstr("the function open()"));
  EXPECT_THAT(python("A & 1"), HasSubstr("'&' is not supported"));
  EXPECT_THAT(python("range(10**9)"), HasSubstr("limit of 4096 items"));
  EXPECT_THAT(python("[0 for i in range(4000) for j in range(4000) if 0]"), HasSubstr("steps"));
  EXPECT_THAT(python(std::string(200, '[')), HasSubstr("nested deeper"));
  EXPECT_THAT(python("9 ** 9 ** 9"), HasSubstr("overflows"));
}

TEST(Python, DividesAsPythonDoesOnRandomNumbers) {
  Random random(1);
  for (int run = 0; run < 300; ++run) {
    const double a = static_cast<double>(random.below(41)) - 20;
    const double b = static_cast<double>(1 + random.below(9)) * (run % 2 == 0 ? 1 : -1);
    const auto quotient = static_cast<int>(std::floor(a / b));
    EXPECT_EQ(python(fmt::format("[{0} // {1}, {0} % {1}]", a, b)),
              fmt::format("{} {}", quotient, static_cast<int>(a - quotient * b)));
  }
}

constexpr std::string_view kT1 = R"json({
  "Budget": [{"Type": "ConfigurationCount", "BudgetValue": 10}],
  "ConfigurationSpace": {
    "TuningParameters": [{"Name": "x", "Type": "int", "Values": "[2**i for i in range(3)]", "Default": 2},
                         {"Name": "y", "Type": "string", "Values": "['a', 'b']"},
                         {"Name": "z", "Type": "bool", "Values": "[True, False]"},
                         {"Name": "PRECISION", "Type": "uint", "Values": "[64]"}],
    "Conditions": [{"Parameters": ["x"], "Expression": "x < 4 or y == 'b' and z"}]},
  "KernelSpecification": {"Language": "OpenCL", "KernelName": "Blur", "KernelFile": "k.cl",
    "CompilerOptions": ["-w", "-DA"], "Profiling": true, "GlobalSizeType": "CUDA", "ProblemSize": [100, 3],
    "GlobalSize": {"X": "ProblemSize[0] // x", "Y": "3"}, "LocalSize": {"X": "4 * x"},
    "Arguments": [{"Name": "x", "Type": "uint16", "MemoryType": "Vector", "Size": "10 + max(x)"},
                  {"Type": "float4", "MemoryType": "Local", "Size": "x"}]}})json";

std::string t1_with(const std::string& from, const std::string& to) {
  std::string text(kT1);
  return text.replace(text.find(from), from.size(), to);
}

RunPlan default_plan(const Family& family) {
  return plan_run(family, family.kernel_sets.at("own").procedure, family.fallback(), {});
}

TEST(T1, BecomesAFamily) {
  const Family family = parse_family(kT1, "t1.json");
  EXPECT_EQ(to_text(name_values(family.parameter_names(), family.fallback())), "x=2 y=a z=true");
  EXPECT_THAT(family.precisions, ElementsAre(Precision::kDouble));
  EXPECT_EQ(family.constraints.at(0).holds.evaluate(
                family.bind({4, text_value("a"), boolean_value(true)}, {})),
            0);
  EXPECT_EQ(family.constraints[0].holds.evaluate(
                family.bind({4, text_value("b"), boolean_value(true)}, {})),
            1);
  EXPECT_THAT(buffer_bytes(family, {}), ElementsAre(28));
  EXPECT_THAT(default_plan(family)[0].global, ElementsAre(400, 3, 1));
  EXPECT_EQ(std::get<LocalBytes>(default_plan(family)[0].arguments.at(1)).count, 32U);
  EXPECT_EQ(family.kernel_sets.at("own").build_options, "-w -DA");
  EXPECT_EQ(family.budget_evaluations, 10);
  EXPECT_THAT(family.notes, ElementsAre(HasSubstr("KernelSpecification.Profiling")));

  const Family divided =
      parse_family(t1_with(R"("Profiling": true)", R"("GridDivX": ["x", "16"])"), "t1.json");
  EXPECT_THAT(default_plan(divided)[0].global, ElementsAre(32, 3, 1));
}

TEST(T1, MeansWhatItDoesToKernelTuner) {
  const Family family = parse_family(t1_with("ProblemSize[0] // x", "8"), "t1.json");
  EXPECT_THAT(default_plan(family)[0].global, ElementsAre(104, 3, 1));
  const KernelSet& set = family.kernel_sets.at("own");
  NamedValues defines =
      candidate_defines(family, set, family.bind(family.fallback(), {}), set.defines);
  EXPECT_EQ(defines["kernel_tuner"], 1);
  EXPECT_EQ(defines["grid_size_x"], 13);
  EXPECT_EQ(defines["block_size_x"], 8);
  EXPECT_EQ(parse_family(t1_with(R"("Default": 2)", R"("Default": [4])"), "t1.json").fallback()[0],
            4);
  EXPECT_EQ(
      parse_family(t1_with("-w", "-std=c++11"), "t1.json").kernel_sets.at("own").build_options,
      "-DA");
}

TEST(T1, ToleratesWhatKttDoes) {
  const auto tolerance = [](const std::string& keys) {
    std::string text = t1_with("uint16", "float");
    text.insert(
        text.find(R"("Arguments")"),
        R"("ReferenceArguments": [{"TargetName": "x", "FillType": "Constant")" + keys + "}],");
    const Tolerance read = parse_family(text, "t1.json").buffers.at(0).tolerance.value();
    return std::pair(read.absolute, read.relative);
  };
  EXPECT_EQ(tolerance(""), std::pair(1e-4, 0.0));
  EXPECT_EQ(
      tolerance(
          R"(, "ValidationMethod": "SideBySideRelativeComparison", "ValidationThreshold": 0.5)"),
      std::pair(1e-4, 0.5));
}

TEST(T1, NamesAFeatureThatItCannotHonour) {
  const auto error = [](const std::string& from, const std::string& to) {
    return test::error_of([&] { parse_family(t1_with(from, to), "t1.json"); });
  };
  EXPECT_THAT(error("OpenCL", "CUDA"), HasSubstr("Language: 'CUDA' is not supported"));
  EXPECT_THAT(error("\"Local\"", "\"Symbol\""), HasSubstr("Arguments[1].MemoryType: 'Symbol'"));
  EXPECT_THAT(error("\"Size\"", R"("FillType": "Script", "Size")"),
              HasSubstr("FillType: 'Script'"));
  EXPECT_THAT(error("[64]", "[32, 64]"), HasSubstr("'PRECISION' is taken by Hone"));
}

TEST(T1, DamagedTextIsReadOrRefusedByName) {
  const std::string_view letters = "[]()'*/.-09x ";
  Random random(1);
  for (int run = 0; run < 300; ++run) {
    std::string text(kT1);
    text[random.below(text.size())] = letters[random.below(letters.size())];
    ASSERT_THAT(test::error_of([&] { parse_family(text, "t1.json"); }),
                testing::AnyOf("no error", testing::StartsWith("t1.json")))
        << text;
  }
}

}  // namespace
}  // namespace hone
