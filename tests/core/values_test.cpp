#include "base/values.hpp"

#include <cmath>

#include "base/json.hpp"
#include "base/random.hpp"
#include "tests/support/support.hpp"

namespace hone {
namespace {

TEST(Values, PassThroughJsonAsTheyWereWritten) {
  const std::string text = R"([-3,0.5,-1e-07,true,false,"float4","8","","a \"b\""])";
  const Configuration values = JsonValue::parse(text, "v").values();
  EXPECT_EQ(Json(values).line(), text);
  EXPECT_EQ(to_text({{"A", values[0]}, {"B", values[1]}, {"C", values[3]}, {"D", values[5]}}),
            "A=-3 B=0.5 C=true D=float4");
}

TEST(Values, FractionsKeepTheirOrderAndEveryBit) {
  Random random(1);
  const auto fraction = [&] {
    return (random.uniform() - 0.5) * std::pow(10.0, 5 - static_cast<double>(random.below(60)));
  };
  for (int round = 0; round < 1000; ++round) {
    const double a = fraction();
    const double b = round % 2 == 0 ? fraction() : std::nextafter(a, 0);
    EXPECT_EQ(value_number(number_value(a)), a);
    EXPECT_EQ(number_value(a) < number_value(b), a < b);
    EXPECT_EQ(parse_value(value_text(number_value(a))), number_value(a));
  }
}

TEST(Values, RefuseWhatADefineCannotHold) {
  for (const char* text : {R"("a\nb")", R"("a\\")", "1e300", "2305843009213693952", "[]"}) {
    EXPECT_THAT(test::error_of([&] { JsonValue::parse(text, "v").value(); }),
                testing::StartsWith("v: "))
        << text;
  }
}

TEST(Values, AreReadFromAFlag) {
  EXPECT_EQ(to_text(parse_assignments("B = unsigned int, A=0.5,")), "A=0.5 B=unsigned int");
  EXPECT_EQ(parse_assignments("m=0,n=8", 8), (NamedValues{{"m", 0}, {"n", 8}}));
  for (const auto& [text, message] : {std::pair("m", "expected NAME=VALUE, not 'm'"),
                                      {"m=1=2", "expected NAME=VALUE, not 'm=1=2'"},
                                      {"m=9", "m takes a whole number from 0 to 8, not '9'"},
                                      {"m=1,m=1", "m is given twice"}}) {
    EXPECT_EQ(test::error_of([given = text] { parse_assignments(given, 8); }), message);
  }
}

}  // namespace
}  // namespace hone
