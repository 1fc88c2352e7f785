// `--clblast` on a small checkout whose kernels are our own, and on Debian's library.
#include <algorithm>

#include "base/os/system.hpp"
#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "family/embedded.hpp"
#include "family/family_reader.hpp"
#include "tests/runs/run_test.hpp"

namespace hone::test {
namespace {

using testing::HasSubstr;

class ClblastSet : public RunTest {
 protected:
  // The built-in kernel goes into the first of the family's files, saved as on Windows.
  void write_checkout(const std::string& name) const {
    const auto write = [&](const std::string& file, std::string_view source) {
      const std::string text =
          "// outside (\nR\"(\n" + std::string(source) + "\n)\"\n// outside )\n";
      replace_file(folder_ / "checkout/src/kernels" / file,
                   "\xef\xbb\xbf" + join(split(text, '\n'), "\r\n"));
    };
    const Family& family = *find_builtin_family(name);
    write("common.opencl", embedded_files().at("common/numbers.cl"));
    const Words& files = family.kernel_sets.at(kClblastSet).files.sources;
    for (const std::string& file : files) write(file, "");
    for (const std::string& own : family.kernel_sets.at(kBuiltinSet).files.sources) {
      const auto source = own.starts_with("builtin:") ? own.substr(8) : join({name, own}, "/");
      write(files[0], embedded_files().at(source));
    }
  }

  Outcome tune_checkout(Words options) const {
    options.insert(options.end(),
                   {"--clblast", (folder_ / "checkout").string(), "--precision", "32"});
    return tune(options);
  }

  static bool has_library() {
    return error_of([] {
             os::SharedLibrary(os::SharedLibrary::file_names("clblast")[0]).symbol("x");
           }) == "no error";
  }
};

TEST_F(ClblastSet, AFolderThatIsNoCheckoutIsNamed) {
  const Outcome outcome = tune_checkout({"pad"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("is not a CLBlast checkout"));
}

TEST_F(ClblastSet, HalfIsSkippedWithoutTheExtension) {
  write_checkout("pad");
  const Outcome outcome =
      tune({"pad", "--clblast", (folder_ / "checkout").string(), "--precision", "16"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("lacks cl_khr_fp16"));
}

TEST_F(ClblastSet, EachVendorGetsItsIdentityAndBuildOptions) {
  struct Vendor {
    Pose pose;
    Device identity;
    Words defines;
    std::string options = "-cl-std=CL1.1 -DEXTRA";
  };
  const cl_device_type gpu = CL_DEVICE_TYPE_GPU;
  const std::vector<Vendor> vendors = {
      {{.type = gpu,
        .vendor = "Advanced Micro Devices, Inc.",
        .name = "gfx900",
        .extensions = "cl_amd_device_attribute_query",
        .amd_board_name = "Radeon RX Vega"},
       {"AMD", "GPU", "Vega", "Radeon RX Vega"},
       {"USE_CL_MAD", "USE_STAGGERED_INDICES"}},
      {{.type = gpu,
        .vendor = "Intel(R) Corporation",
        .name = "Intel(R) Arc(TM)",
        .extensions = "cl_intel_subgroups"},
       {"Intel", "GPU", "", "Intel(R) Arc(TM)"},
       {"SUBGROUP_SHUFFLING_INTEL", "USE_SUBGROUP_SHUFFLING"},
       "-cl-std=CL1.2 -DEXTRA"},
      {{.type = gpu, .vendor = "ARM", .name = "Mali-G78"},
       {"ARM", "GPU", "", "Mali-G78"},
       {"GLOBAL_MEM_FENCE", "USE_INLINE_KEYWORD"}},
      {{.type = gpu,
        .vendor = "QUALCOMM",
        .name = "QUALCOMM Adreno(TM)",
        .opencl_c_version = "OpenCL C 3.0 Adreno(TM) 730"},
       {"QUALCOMM", "GPU", "OpenCL C 3.0 Adreno(TM) 730", "QUALCOMM Adreno(TM)"},
       {"GLOBAL_MEM_FENCE", "RELAX_WORKGROUP_SIZE", "USE_CL_MAD", "USE_INLINE_KEYWORD"}},
      {{.type = gpu, .vendor = "Apple", .name = "Apple M2"}, {"Apple", "GPU", "", "Apple M2"}, {}},
      {{.type = gpu,
        .vendor = "NVIDIA Corporation",
        .name = "NVIDIA GeForce RTX 5090",
        .extensions = "cl_nv_device_attribute_query",
        .nvidia_capability = {12, 0}},
       {"NVIDIA", "GPU", "SM12.0", "NVIDIA GeForce RTX 5090"},
       {"SUBGROUP_SHUFFLING_NVIDIA_POST_VOLTA", "USE_INLINE_KEYWORD", "USE_SUBGROUP_SHUFFLING"}}};
  write_checkout("xaxpy");
  environment_["CLBLAST_BUILD_OPTIONS"] = "-DEXTRA";
  for (const Vendor& vendor : vendors) {
    std::filesystem::remove_all(out());
    driver_.pose({.extensions = "cl_khr_icd"});
    driver_.pose(vendor.pose);
    const Outcome outcome =
        tune_checkout({"xaxpy", "--evaluations", "1", "-n", "4096", "--no-verify"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(result("xaxpy_32.json").device, vendor.identity);
    EXPECT_EQ(result("xaxpy_32.json").kernel_set, "clblast");
    const std::vector<DriverCall> builds = driver_.calls("build");
    const DriverCall& build =
        *std::find_if(builds.rbegin(), builds.rend(), [](const DriverCall& call) {
          return call.source.find("#define WGS ") != std::string::npos;
        });
    std::string start = "#define PRECISION 32\n";
    for (const std::string& name : vendor.defines) start += "#define " + name + " 1\n";
    EXPECT_EQ(build.source.substr(0, build.source.find("//")), start);
    EXPECT_EQ(build.detail, vendor.options + " -cl-kernel-arg-info");
  }
}

TEST_F(ClblastSet, WhatBreaksOtherRoutinesWinsOnlyOnRequest) {
  write_checkout("xgemm");
  driver_.make_cheap();
  driver_.add({Fault::kFixedTime, Moment::kLaunch, "#define GEMMK 0\n", 120});
  driver_.add({Fault::kFixedTime, Moment::kLaunch, "#define GEMMK 1\n", 100});
  Words options = {"xgemm",         "-m", "8",          "-n", "8", "-k", "8", "--search", "random",
                   "--evaluations", "12", "--no-verify"};
  const Outcome safe = tune_checkout(options);
  ASSERT_EQ(safe.status, 0) << safe.err;
  EXPECT_EQ(result("xgemm_32.json").winner[0], 0);
  EXPECT_THAT(safe.out, HasSubstr("safety cost 20.0% in speed"));
  options.emplace_back("--gemm-only");
  EXPECT_THAT(tune_checkout(options).out, HasSubstr("for callers of GEMM only"));
  EXPECT_EQ(result("xgemm_32.json").winner[0], 1);
}

TEST_F(ClblastSet, AFinalistThatFailsInTheLibraryDoesNotWin) {
  if (!has_library()) GTEST_SKIP() << "CLBlast's library is not installed";
  write_checkout("transpose");
  driver_.make_cheap();
  driver_.add({Fault::kFixedTime, Moment::kLaunch, "#define TRA_SHUFFLE 0\n", 100});
  driver_.add({Fault::kFixedTime, Moment::kLaunch, "#define TRA_SHUFFLE 1\n", 110});
  // Only the library's programs define a routine, and the first to be verified is the fastest.
  driver_.add({Fault::kCorrupt, Moment::kLaunch, "#define ROUTINE_", 0, 1});
  const Outcome outcome =
      tune_checkout({"transpose", "-m", "4", "-n", "4", "--search", "exhaustive"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Result tuned = result("transpose_32.json");
  EXPECT_EQ(std::ranges::count(tuned.measurements, Status::kWrongInLibrary, &Measurement::status),
            1);
  EXPECT_THAT(tuned.verified, testing::Contains("OMATCOPY"));
  EXPECT_THAT(outcome.out, HasSubstr("was rejected: OMATCOPY"));
  EXPECT_EQ(start({program("hone"), "verify", out().string()}).status, 0);
}

TEST_F(ClblastSet, OnACpuFamiliesFollowEachOtherAndAreVerifiedLast) {
  if (!has_library()) GTEST_SKIP() << "CLBlast's library is not installed";
  write_checkout("transpose");
  write_checkout("xaxpy");
  // Not made cheap: without optimisation, PoCL 5 hangs in the library's SCAL.
  const Outcome outcome = tune_checkout(
      {"transpose", "xaxpy", "-m", "1024", "-n", "1024", "--evaluations", "6", "--jobs", "1"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  Words order;
  for (const DriverCall& build : driver_.calls("build")) {
    for (const char* mark : {"#define ROUTINE_", "#define TRA_DIM", "#define WGS "}) {
      if (build.source.find(mark) == std::string::npos) continue;
      if (order.empty() || order.back() != mark) order.emplace_back(mark);
      break;
    }
  }
  // One job of each goes first, to show what the run will cost.
  EXPECT_EQ(order, (Words{"#define TRA_DIM", "#define WGS ", "#define TRA_DIM", "#define WGS ",
                          "#define ROUTINE_"}));
}

TEST_F(ClblastSet, TheLibraryCompilesBeforeItsWorkerTakesTheDevice) {
  if (!has_library()) GTEST_SKIP() << "CLBlast's library is not installed";
  write_checkout("pad");
  driver_.make_cheap();
  const Outcome outcome =
      tune_checkout({"trsv_routine", "-n", "128", "--evaluations", "1", "--no-verify"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::vector<DriverCall> builds = driver_.calls("build");
  const DriverCall first_launch = driver_.calls("launch").at(0);
  EXPECT_EQ(first_launch.detail, "trsv") << "the reference";
  for (const char* mark : {"#define ROUTINE_TRSV", "#define ROUTINE_GEMV"}) {
    const auto routine = std::ranges::find_if(builds, [&](const DriverCall& build) {
      return build.source.find(mark) != std::string::npos;
    });
    ASSERT_NE(routine, builds.end()) << mark;
    EXPECT_LT(routine->end, first_launch.start) << mark;
  }
}

TEST_F(ClblastSet, VerifyNamesTheRoutineThatARowBreaks) {
  if (!has_library()) GTEST_SKIP() << "CLBlast's library is not installed";
  driver_.make_cheap();
  const Outcome outcome =
      start({program("hone"), "verify", "--set", "xgemv_fast:VW2=1,WGS2=16,wpt2=4"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("wrong: GEMV at"));
  EXPECT_EQ(start({program("hone"), "verify", "--set", "xgemv_fast:VW2=1"}).status, 2);
}

}  // namespace
}  // namespace hone::test
