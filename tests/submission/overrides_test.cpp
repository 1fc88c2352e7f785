#include <fmt/core.h>

#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "family/family_reader.hpp"
#include "tests/submission/samples.hpp"

namespace hone::test {
namespace {

using testing::HasSubstr;

constexpr const char* kPartInC = R"(#include "hone_overrides.h"
int apply_in_c(cl_device_id device) { return hone_apply_overrides(device); }
)";

// Only the library's C++ interface tells which parameters are in force.
constexpr const char* kPartInCpp = R"(#include <clblast.h>
#include "hone_overrides.h"
extern "C" int apply_in_c(cl_device_id device);
int main() {
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  printf("%d ", apply_in_c(device));
  std::unordered_map<std::string, size_t> row;
  clblast::RetrieveParameters(device, "Xdot", clblast::Precision::kDouble, row);
  printf("WGS1=%zu WGS2=%zu %d", row["WGS1"], row["WGS2"], hone_apply_overrides(device));
}
)";

TEST(Overrides, CompileAsCAndCppAndSetOnlyThisDevicesRows) {
  if (!has_clblast_library() ||
      run({"c++", "-E", "-xc++", "-include", "clblast.h", "/dev/null"}).status != 0) {
    GTEST_SKIP() << "CLBlast's library and headers are not installed";
  }
  const TempFolder folder;
  const JsonValue device =
      JsonValue::parse(run({program("hone"), "devices", "--json"}).out, "devices").items().at(0);
  const Device here{device["vendor"].text(), device["type"].text(), device["architecture"].text(),
                    device["name"].text()};
  std::size_t count = 0;
  std::string expected;
  for (const Family& family : builtin_families()) {
    if (!family.foreign_tuner) continue;
    Result result = sample_result(family.name, kClblastSet, 1, Precision::kDouble);
    result.device = here;
    save(result, folder / "results");
    ++count;
    if (family.name == "xdot")
      expected = to_text(name_values(result.parameter_names, result.winner));
  }
  Result other = sample_result("xdot", kClblastSet, 2, Precision::kDouble);
  other.device.name =
      "*/ \"\\ ?\?/ \xc3\xa9"
      "1\n";
  save(other, folder / "results");
  other.device = here;
  other.device.architecture = "another";
  save(other, folder / "results");
  const Outcome exported =
      hone_db(folder.path(), {"export", "--format", "overrides", "--out", "."});
  ASSERT_EQ(exported.status, 0) << exported.err;

  replace_file(folder / "part.c", kPartInC);
  replace_file(folder / "main.cpp", kPartInCpp);
  const Outcome outcome =
      run_in(folder.path(), {"sh", "-c",
                             "f='-Wall -Wextra -Wpedantic -Werror -DCL_TARGET_OPENCL_VERSION=120' "
                             "&& cc -std=c99 $f -c part.c && "
                             "c++ -std=c++11 $f main.cpp part.o -lclblast -lOpenCL && ./a.out"});
  EXPECT_EQ(outcome.out, fmt::format("{0} {1} {0}", count, expected)) << outcome.err;
}

TEST(Overrides, NeverGuessTheOtherStage) {
  const TempFolder folder;
  replace_file(folder / "results/1.json", clblast_text("xdot_1", {}, {{{"WGS1", 256}}}));
  const Outcome outcome = hone_db(folder.path(), {"export", "--format", "overrides", "--out", "."});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("only one stage"));
}

}  // namespace
}  // namespace hone::test
