// Each family's kernels against its reference, away from the defaults and at awkward sizes.
#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "tests/kernels/trial.hpp"
#include "tests/support/support.hpp"

namespace hone::test {
namespace {

struct Case {
  const char* family;
  int precision;
  const char* values;
};

std::ostream& operator<<(std::ostream& stream, const Case& tried) {
  return stream << tried.family << ' ' << tried.precision << ' ' << tried.values;
}

const Case kKernelCases[] = {
    {"copy", 16, "m=96 n=32 COPY_VW=4 COPY_WPT=2"},
    {"pad", 3232, "m=37 n=70 PAD_WPTX=2 PAD_WPTY=4"},
    {"transpose", 3232, "m=48 n=48 TRA_DIM=4 TRA_WPT=4 TRA_PAD=1 TRA_SHUFFLE=1"},
    {"padtranspose", 64, "m=37 n=70 PADTRA_WPT=2 PADTRA_PAD=1"},
    {"xaxpy", 6464, "n=1536 VW=4 WPT=2"},
    {"xdot", 16, "n=30011 WGS1=32 WGS2=64"},
    {"xger", 32, "m=37 n=70 WGS1=4 WGS2=2 WPT=4"},
    {"xgemv", 32, "m=101 n=150 WPT1=2"},
    {"xgemv_fast", 64, "m=128 n=48 WGS2=16 WPT2=4 VW2=2"},
    {"xgemv_fast_rot", 3232, "m=64 n=48 WPT3=16 VW3=4"},
    {"xgemm", 32, "m=128 n=96 k=48 MWG=64 MDIMA=16 SA=1 SB=1 STRM=1 STRN=1 VWM=4 VWN=2"},
    {"xgemm", 6464, "m=32 n=64 k=128 KWG=32 SA=1 SB=1 VWM=2"},
    {"xgemm", 16, "m=96 n=32 k=12 GEMMK=1 KWG=1 KWI=1 KREG=4 MWG=16 VWM=2 VWN=2"},
    {"xgemm_direct", 32, "m=130 n=293 k=237 WGD=32 MDIMAD=16 VWMD=2 VWND=4"},
    {"xgemm_direct", 3232, "m=16 n=500 k=64 NDIMCD=16 VWMD=2 PADA=0"},
    {"xconvgemm", 16,
     "channels=5 height=11 width=8 kernel_w=2 num_kernels=19 batch_count=2 VWND=2"},
    {"invert", 32, "n=86 m=64 LOCALPAD=1"},
};

// With the threshold at 64, the first is direct, the second in place and the third padded.
const Case kRoutineCases[] = {
    {"gemm_routine", 32, "m=33 n=20 k=47 XGEMM_MIN_INDIRECT_SIZE=64"},
    {"gemm_routine", 32, "m=96 n=64 k=48 XGEMM_MIN_INDIRECT_SIZE=64"},
    {"gemm_routine", 32, "m=101 n=67 k=50 XGEMM_MIN_INDIRECT_SIZE=64"},
    {"gemm_routine", 16, "m=96 n=64 k=48 XGEMM_MIN_INDIRECT_SIZE=64 GEMMK=1 KWG=1 KREG=4 MWG=16"},
    {"gemm_routine", 16, "m=101 n=67 k=50 XGEMM_MIN_INDIRECT_SIZE=64 GEMMK=1 KWG=1 KREG=4 MWG=16"},
    {"trsv_routine", 3232, "n=131 TRSV_BLOCK_SIZE=24 WPT1=2"},
};

std::optional<std::string> fault_of(const Case& tried, const std::string& kernel_set) {
  NamedValues values;
  for (const std::string& setting : split(tried.values, ' ')) {
    const std::vector<std::string> sides = split(setting, '=');
    values[sides.at(0)] = std::stoll(sides.at(1));
  }
  auto precision = static_cast<Precision>(tried.precision);
  // CLBlast's kernels need half arithmetic, which few devices have.
  if (kernel_set == kClblastSet && precision == Precision::kHalf) precision = Precision::kSingle;
  return Trial(tried.family, precision, values, kernel_set).find_fault();
}

std::string name_of(const testing::TestParamInfo<Case>& test) {
  return std::string(test.param.family) + "_" + std::to_string(test.index);
}

class BuiltinKernel : public testing::TestWithParam<Case> {};

TEST_P(BuiltinKernel, MatchesTheReference) {
  EXPECT_EQ(fault_of(GetParam(), kBuiltinSet), std::nullopt);
}

INSTANTIATE_TEST_SUITE_P(Kernels, BuiltinKernel, testing::ValuesIn(kKernelCases), name_of);
INSTANTIATE_TEST_SUITE_P(Routines, BuiltinKernel, testing::ValuesIn(kRoutineCases), name_of);

class ClblastKernel : public testing::TestWithParam<Case> {};

TEST_P(ClblastKernel, MatchesTheReference) {
  if (!clblast_checkout()) GTEST_SKIP() << "CLBLAST_CHECKOUT is not set";
  EXPECT_EQ(fault_of(GetParam(), kClblastSet), std::nullopt);
}

INSTANTIATE_TEST_SUITE_P(Kernels, ClblastKernel, testing::ValuesIn(kKernelCases), name_of);

}  // namespace
}  // namespace hone::test
