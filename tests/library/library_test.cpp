#include <CL/cl.h>

#include <array>
#include <optional>
#include <ostream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "tests/faulty_driver/faulty_driver.hpp"
#include "tuner/clblast/routines/routine_check.hpp"

namespace hone {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

// "A=1 B=2", where a later value replaces an earlier one.
NamedValues row_of(const std::string& text) {
  NamedValues row;
  for (const std::string& word : split(text, ' ')) {
    const std::vector<std::string> sides = split(word, '=');
    row[sides.at(0)] = std::stoi(sides.at(1));
  }
  return row;
}

// A winner of CLBlast's own tuner, with which SYRK is wrong.
std::string gemmk1(const std::string& changes = "GEMMK=1") {
  return "GEMMK=1 KREG=4 KWG=1 KWI=1 MDIMA=8 MDIMC=8 MWG=32 NDIMB=8 NDIMC=8 NWG=32 SA=0 SB=0 "
         "STRM=0 "
         "STRN=0 VWM=2 VWN=2 " +
         changes;
}

// The installed CLBlast on the first device. The layer only makes compiling cheap, except that it
// spoils the xaxpy rows with WGS=24 and WGS=40.
class RealLibrary : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    if (queue != nullptr) return;
    driver().make_cheap();
    driver().add({.fault = test::Fault::kCorrupt, .containing = "#define WGS 24\n"});
    driver().add({.fault = test::Fault::kOverrun, .containing = "#define WGS 40\n"});
    for (const auto& [name, value] : driver().environment()) os::set_environment(name, value);
    cl_platform_id platform = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    ASSERT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), CL_SUCCESS);
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueue(context, device, 0, nullptr);
  }

  void SetUp() override {
    if (!test::has_clblast_library()) GTEST_SKIP() << "CLBlast's library is not installed";
    library.emplace();
  }

  static test::FaultyDriver& driver() {
    static test::FaultyDriver shared;
    return shared;
  }

  std::vector<std::string> failures(const std::string& routine, const std::string& family,
                                    const std::string& row,
                                    Precision precision = Precision::kSingle) {
    std::size_t calls = 0;
    std::vector<std::string> found = check_routine(*library, queue, precision, routine, family,
                                                   row_of(row), 1, [&] { ++calls; });
    EXPECT_GT(calls, 0);
    return found;
  }

  template <typename Numbers>
  static cl_mem upload(Numbers numbers) {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, &numbers, nullptr);
  }

  template <typename Numbers>
  static Numbers download(cl_mem buffer) {
    Numbers numbers{};
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof numbers, &numbers, 0, nullptr, nullptr);
    return numbers;
  }

  static inline cl_device_id device = nullptr;
  static inline cl_context context = nullptr;
  static inline cl_command_queue queue = nullptr;
  std::optional<Library> library;
};

TEST(Library, SaysWhyAFileIsOfNoUse) {
  EXPECT_THAT(test::error_of([] { const Library library("no-such-library.so"); }),
              AllOf(HasSubstr("cannot load"), HasSubstr("no-such-library.so")));
  const std::string other = HONE_FAULTY_LAYER;
  EXPECT_THAT(test::error_of([&] { const Library library(other); }),
              HasSubstr("is not the CLBlast library"));
}

TEST(Library, KnowsWhichRoutinesShareARow) {
  EXPECT_THAT(routines_sharing("xgemm", Precision::kSingle),
              ElementsAre("SYRK", "GEMMBATCHED", "GEMM"));
  EXPECT_THAT(routines_sharing("xgemm", Precision::kComplexSingle, Breadth::kEveryRoutine),
              AllOf(Contains("HER2K"), Contains("TRSM")));
  EXPECT_THAT(routines_sharing("xgemm", Precision::kHalf),
              ElementsAre("SYRK", "GEMMSTRIDEDBATCHED", "GEMM"));
  EXPECT_THAT(routines_sharing("xdot", Precision::kHalf),
              AllOf(Contains("DOT"), Not(Contains("DOTC"))));
  EXPECT_THAT(routines_sharing("trsv_routine", Precision::kHalf), IsEmpty());
  EXPECT_THAT(routines_sharing("xconvgemm", Precision::kComplexDouble), IsEmpty());
  EXPECT_THAT(test::error_of([] { routines_sharing("xgem", Precision::kSingle); }),
              HasSubstr("did you mean"));
}

TEST_F(RealLibrary, RefusesWhatItCannotJudge) {
  const auto error = [&](const char* routine, const char* row) {
    return test::error_of([&] { failures(routine, "xaxpy", row); });
  };
  EXPECT_THAT(error("AXPY", "WGS=64 WPT=1"), HasSubstr("lacks VW"));
  EXPECT_THAT(error("AXPY", "VW=1 WGS=0 WPT=1"), HasSubstr("WGS=0"));
  EXPECT_THAT(error("AXPY", "VW=1 WGS=2000000000 WPT=1"), HasSubstr("WGS=2000000000"));
  EXPECT_THAT(error("GEMM", "VW=1 WGS=64 WPT=1"), HasSubstr("does not use"));
  EXPECT_THAT(test::error_of([&] {
                library->override_parameters(device, "xdot", Precision::kSingle, {{"WGS1", 64}});
              }),
              HasSubstr("-2047 (the row lacks a parameter"));
}

TEST_F(RealLibrary, RunsTheRoutinesThatAreTimed) {
  using Complex = std::array<std::complex<float>, 2>;
  const std::array buffers = {upload(Complex{1, 2}), upload(Complex{3, 4}), upload(Complex{1, 7}),
                              upload(std::array{2.0, 99.0, 1.0, 4.0}),
                              upload(std::array{2.0, 9.0})};
  library->gemm(queue, Precision::kComplexSingle, 1, 1, 2, {0, 1}, buffers[0], buffers[1], 2,
                buffers[2]);
  EXPECT_EQ(download<Complex>(buffers[2]), (Complex{std::complex<float>(2, 11), 7}));
  library->trsv(queue, Precision::kDouble, 2, buffers[3], buffers[4]);
  EXPECT_THAT((download<std::array<double, 2>>(buffers[4])), ElementsAre(1, 2));
  EXPECT_THAT(
      test::error_of([&] { library->trsv(queue, Precision::kDouble, 3, buffers[3], buffers[4]); }),
      HasSubstr("the buffer of A is too small"));
  for (cl_mem buffer : buffers) clReleaseMemObject(buffer);
}

TEST_F(RealLibrary, SeesWrongEntriesAndOverrunsAndThenTheNextRow) {
  EXPECT_THAT(failures("AXPY", "xaxpy", "VW=1 WGS=24 WPT=1"),
              ElementsAre(StartsWith("AXPY at n=72 (no offsets) gets 2 of 72 entries of y wrong")));
  EXPECT_THAT(failures("AXPY", "xaxpy", "VW=1 WGS=40 WPT=1"),
              ElementsAre(HasSubstr("writes 1 elements outside the output")));
  EXPECT_THAT(failures("AXPY", "xaxpy", "VW=1 WGS=32 WPT=1"), IsEmpty());
}

TEST_F(RealLibrary, LeavesNoEarlierRowInForce) {
  const std::string broken = "COPY_DIMX=8 COPY_DIMY=8 COPY_VW=5 COPY_WPT=1";
  EXPECT_THAT(failures("OMATCOPY", "copy", broken), ElementsAre(HasSubstr("do not compile")));
  EXPECT_THAT(failures("OMATCOPY", "transpose", "TRA_DIM=4 TRA_PAD=1 TRA_SHUFFLE=1 TRA_WPT=2"),
              IsEmpty());
}

TEST_F(RealLibrary, CatchesSyrkWithGemmk1ThoughGemmIsRight) {
  EXPECT_THAT(failures("GEMM", "xgemm", gemmk1()), IsEmpty());
  for (const std::string& row : {gemmk1(), gemmk1("MWG=16 NWG=64")}) {
    EXPECT_THAT(failures("SYRK", "xgemm", row),
                ElementsAre(AllOf(StartsWith("SYRK at n="), HasSubstr("entries of C wrong"))));
  }
}

TEST_F(RealLibrary, CatchesBatchedGemmWithGemmk1) {
  const std::string scalar = "KREG=1 VWM=1 VWN=1";
  EXPECT_THAT(failures("GEMMBATCHED", "xgemm", gemmk1(scalar)), IsEmpty());
  for (const char* change : {" KREG=4", " VWM=2", " MWG=16", " NWG=16"}) {
    EXPECT_THAT(failures("GEMMBATCHED", "xgemm", gemmk1(scalar + change)), Not(IsEmpty()))
        << change;
  }
}

TEST_F(RealLibrary, CatchesGemmWithUnequalTilesBefore163) {
  // The library has no call that gives its version.
  const test::Outcome version = test::run({"pkg-config", "--max-version=1.6.2", "clblast"});
  if (version.status != 0) GTEST_SKIP() << "needs a CLBlast older than 1.6.3";
  for (const char* change : {"MWG=16", "NWG=16"}) {
    EXPECT_THAT(failures("GEMM", "xgemm", gemmk1(change)), Not(IsEmpty())) << change;
  }
}

TEST_F(RealLibrary, CatchesGemvWritingPastY) {
  EXPECT_THAT(
      failures("GEMV", "xgemv_fast", "VW2=1 WGS2=16 WPT2=2"),
      Contains(AllOf(HasSubstr("row-major, A transposed"), HasSubstr("outside the output"))));
}

TEST_F(RealLibrary, CatchesRulesThatOnlyTheValueListsKeep) {
  EXPECT_THAT(failures("DOT", "xdot", "WGS1=48 WGS2=32"), Not(IsEmpty()));
}

struct SoundRow {
  std::string family;
  Precision precision;
  std::string routines;
  std::string row;
  // A kernel that takes the row.
  std::string kernel;
};

std::ostream& operator<<(std::ostream& stream, const SoundRow& sound) {
  return stream << sound.family << "_" << number_of(sound.precision);
}

class SoundRows : public RealLibrary, public testing::WithParamInterface<SoundRow> {};

TEST_P(SoundRows, PassOnTheirOwnKernel) {
  const SoundRow& sound = GetParam();
  const std::size_t earlier = driver().calls("launch").size();
  for (const std::string& routine : split(sound.routines, ' ')) {
    EXPECT_THAT(failures(routine, sound.family, sound.row, sound.precision), IsEmpty());
  }
  std::vector<std::string> kernels;
  for (const test::DriverCall& call : driver().calls("launch")) kernels.push_back(call.detail);
  kernels.erase(kernels.begin(), kernels.begin() + static_cast<std::ptrdiff_t>(earlier));
  EXPECT_THAT(kernels, Contains(sound.kernel));
}

std::vector<SoundRow> sound_rows() {
  using enum Precision;
  const std::string direct =
      "KWID=2 MDIMAD=4 MDIMCD=4 NDIMBD=4 NDIMCD=4 PADA=1 PADB=1 VWMD=2 VWND=1 WGD=8";
  return {
      {"copy", kDouble, "OMATCOPY IM2COL COL2IM", "COPY_DIMX=8 COPY_DIMY=4 COPY_VW=2 COPY_WPT=2",
       "CopyMatrixFast"},
      {"pad", kComplexSingle, "HEMM TRMM", "PAD_DIMX=8 PAD_DIMY=8 PAD_WPTX=2 PAD_WPTY=1",
       "CopyPadMatrix"},
      {"transpose", kSingle, "OMATCOPY", "TRA_DIM=4 TRA_PAD=1 TRA_SHUFFLE=1 TRA_WPT=2",
       "TransposeMatrixFast"},
      {"padtranspose", kComplexDouble, "HERK HER2K", "PADTRA_PAD=1 PADTRA_TILE=8 PADTRA_WPT=2",
       "TransposePadMatrix"},
      {"xaxpy", kComplexSingle, "AXPY SWAP SCAL HAD AXPYBATCHED", "VW=2 WGS=64 WPT=2",
       "XaxpyFastest"},
      {"xdot", kComplexDouble, "DOTC NRM2 SUM AMIN", "WGS1=64 WGS2=32", "XdotEpilogue"},
      {"xger", kComplexSingle, "GERC HER HPR2", "WGS1=8 WGS2=4 WPT=2", "Xger"},
      {"xgemv", kComplexSingle, "GBMV HPMV TBMV", "WGS1=32 WPT1=2", "Xgemv"},
      {"xgemv_fast", kSingle, "GEMV", "VW2=1 WGS2=16 WPT2=1", "XgemvFast"},
      {"xgemv_fast_rot", kSingle, "GEMV", "VW3=2 WGS3=16 WPT3=4", "XgemvFastRot"},
      {"xgemm", kSingle, "SYRK SYR2K GEMMSTRIDEDBATCHED",
       gemmk1("GEMMK=0 KREG=1 KWG=16 KWI=2 NWG=16 SA=1 SB=1"), "XgemmStridedBatched"},
      {"xgemm_direct", kSingle, "GEMM", direct, "XgemmDirectTN"},
      {"xconvgemm", kSingle, "CONVGEMM", direct, "XconvgemmFlip"},
      {"invert", kSingle, "TRSM", "INTERNAL_BLOCK_SIZE=16 LOCALPAD=1 TMMWGSX=4 TMMWGSY=4",
       "InvertDiagonalBlock"},
      {"gemm_routine", kSingle, "GEMM", "XGEMM_MIN_INDIRECT_SIZE=24", "XgemmDirectNN"},
      {"trsv_routine", kDouble, "TRSV", "TRSV_BLOCK_SIZE=24", "trsv_forward"},
  };
}

INSTANTIATE_TEST_SUITE_P(EveryFamily, SoundRows, testing::ValuesIn(sound_rows()));

}  // namespace
}  // namespace hone
