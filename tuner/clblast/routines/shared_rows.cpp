#include "tuner/clblast/routines/shared_rows.hpp"

#include <algorithm>
#include <initializer_list>
#include <numeric>

#include "base/error.hpp"

namespace hone::blas {
namespace {

using Sizes = std::vector<Size>;

constexpr bool kTight = true;
constexpr std::int64_t kMaxTile = 1 << 20;

// The product of these parameters.
std::size_t tile(const NamedValues& row, std::initializer_list<const char*> names) {
  std::int64_t product = 1;
  for (const char* name : names) {
    const std::int64_t value = row.at(name);
    if (value < 1 || value > kMaxTile / product) {
      throw Error("{}={} cannot be checked: a tile must have 1 to {} elements a side", name, value,
                  kMaxTile);
    }
    product *= value;
  }
  return static_cast<std::size_t>(product);
}

// Two tiles and a part of a third. It is odd, so no vector width divides it.
std::size_t ragged(std::size_t side) {
  return (2 * side + std::min<std::size_t>(side / 2, 18)) | 1;
}

// The fast transpose takes only squares, and a non-square tile fits only one layout.
Sizes copy_sizes(std::size_t one, std::size_t two) {
  const std::size_t side = std::lcm(one, two);
  return {{3 * side, 3 * side, side, kTight},
          {2 * side, side, side, kTight},
          {ragged(side), ragged(side) + 2, ragged(side)}};
}

Sizes xaxpy_sizes(const NamedValues& row) {
  const std::size_t group = tile(row, {"WGS", "WPT", "VW"});
  const std::size_t item = tile(row, {"WPT", "VW"});
  return {{1, 3 * group, 1, kTight}, {1, 2 * group + item, 1, kTight}, {1, ragged(group)}, {1, 3}};
}

// The library launches 2 * WGS2 groups, and the first size gives each of them work.
Sizes xdot_sizes(const NamedValues& row) {
  const std::size_t group = tile(row, {"WGS1"});
  return {{1, 2 * tile(row, {"WGS1", "WGS2"}) + group + 1, 1, kTight},
          {1, ragged(group)},
          {1, group, 1, kTight}};
}

Sizes xger_sizes(const NamedValues& row) {
  const std::size_t one = tile(row, {"WGS1", "WPT"});
  const std::size_t two = tile(row, {"WGS2", "WPT"});
  // The symmetric routines are n by n, so n spans one long tile rather than several.
  return {{ragged(one), ragged(two)}, {two, one, 1, kTight}, {ragged(two), one + 3}};
}

Sizes xgemv_sizes(const NamedValues& row) {
  const std::size_t group = tile(row, {"WGS1"});
  const std::size_t rows = tile(row, {"WGS1", "WPT1"});
  return {{ragged(rows), ragged(group), 5}, {rows, rows, group / 2}};
}

// The library tests m against the rows of a group, even where the output has n entries.
Sizes fast_gemv_sizes(std::size_t group, std::size_t rows) {
  return {{rows, group, 1, kTight}, {2 * rows, 3 * group, 1, kTight}};
}

// The library's routines disagree on which tile side pads which size, and on what k is padded to.
// That shows where a size is a multiple of the shorter side only, and where k is odd.
Sizes xgemm_sizes(const NamedValues& row) {
  const std::size_t m = tile(row, {"MWG"});
  const std::size_t n = tile(row, {"NWG"});
  const std::size_t both = std::lcm(m, n);
  const std::size_t shorter = std::min(m, n);
  const std::size_t depth = std::lcm(tile(row, {"KWG", "KREG"}), std::size_t{16});
  return {{2 * both, 2 * both, depth + 1, kTight},
          {both, 2 * both + shorter, 2 * depth, kTight},
          {2 * both + shorter, both + shorter, depth, kTight},
          {ragged(m), ragged(both), ragged(depth)}};
}

Sizes direct_sizes(const NamedValues& row) {
  const std::size_t side = tile(row, {"WGD"});
  return {{2 * side, 3 * side, 2 * side, kTight},
          {ragged(side), ragged(side) + 2, ragged(side) + 4},
          {3, 5, 7}};
}

// Both sides of the threshold, unless the upper one would take the host too long.
Sizes threshold_sizes(const NamedValues& row) {
  const auto side =
      static_cast<std::size_t>(std::clamp<std::int64_t>(row.at("XGEMM_MIN_INDIRECT_SIZE"), 2, 192));
  return {{side, side, side - 1}, {side, side, side, kTight}};
}

Sizes block_sizes(std::size_t block) {
  return {{ragged(block), ragged(block), ragged(block)}, {block, 3 * block, 2 * block, kTight}};
}

}  // namespace

const std::vector<SharedRow>& shared_rows() {
  using Row = const NamedValues&;
  static const NamedValues kDirect = {{"KWID", 1},   {"MDIMAD", 4}, {"MDIMCD", 4}, {"NDIMBD", 4},
                                      {"NDIMCD", 4}, {"PADA", 0},   {"PADB", 0},   {"VWMD", 1},
                                      {"VWND", 1},   {"WGD", 4}};
  static const NamedValues kIndirect = {{"GEMMK", 0}, {"KREG", 1},  {"KWG", 1}, {"KWI", 1},
                                        {"MDIMA", 4}, {"MDIMC", 4}, {"MWG", 4}, {"NDIMB", 4},
                                        {"NDIMC", 4}, {"NWG", 4},   {"SA", 0},  {"SB", 0},
                                        {"STRM", 0},  {"STRN", 0},  {"VWM", 1}, {"VWN", 1}};
  static const std::vector<SharedRow> kRows = {
      {"copy",
       {{"COPY_DIMX", 4}, {"COPY_DIMY", 4}, {"COPY_VW", 1}, {"COPY_WPT", 1}},
       "OMATCOPY IM2COL COL2IM",
       "SYRK",
       [](Row row) {
         return copy_sizes(tile(row, {"COPY_DIMX", "COPY_VW"}),
                           tile(row, {"COPY_DIMY", "COPY_WPT"}));
       }},
      {"pad",
       {{"PAD_DIMX", 4}, {"PAD_DIMY", 4}, {"PAD_WPTX", 1}, {"PAD_WPTY", 1}},
       "OMATCOPY SYMM",
       "GEMM HEMM TRMM SYRK HERK GEMMBATCHED GEMMSTRIDEDBATCHED",
       [](Row row) {
         return copy_sizes(tile(row, {"PAD_DIMX", "PAD_WPTX"}),
                           tile(row, {"PAD_DIMY", "PAD_WPTY"}));
       }},
      {"transpose",
       {{"TRA_DIM", 4}, {"TRA_PAD", 0}, {"TRA_SHUFFLE", 0}, {"TRA_WPT", 1}},
       "OMATCOPY",
       "GEMM SYRK",
       [](Row row) {
         return copy_sizes(tile(row, {"TRA_DIM", "TRA_WPT"}), 1);
       }},
      {"padtranspose",
       {{"PADTRA_PAD", 0}, {"PADTRA_TILE", 4}, {"PADTRA_WPT", 1}},
       "OMATCOPY SYRK",
       "GEMM HERK SYR2K HER2K GEMMBATCHED GEMMSTRIDEDBATCHED",
       [](Row row) {
         return copy_sizes(tile(row, {"PADTRA_TILE", "PADTRA_WPT"}), 1);
       }},
      {"xaxpy",
       {{"VW", 1}, {"WGS", 16}, {"WPT", 1}},
       "AXPY SWAP SCAL COPY HAD AXPYBATCHED",
       "",
       xaxpy_sizes},
      {"xdot",
       {{"WGS1", 16}, {"WGS2", 16}},
       "DOT DOTU DOTC AMAX NRM2 ASUM",
       "SUM AMIN MAX MIN",
       xdot_sizes},
      {"xger",
       {{"WGS1", 4}, {"WGS2", 4}, {"WPT", 1}},
       "GER GERU GERC SYR HER SYR2 HER2",
       "SPR HPR SPR2 HPR2",
       xger_sizes},
      {"xgemv",
       {{"WGS1", 32}, {"WPT1", 1}},
       "GEMV GBMV SYMV HEMV",
       "SBMV HBMV SPMV HPMV TRMV TBMV TPMV TRSV",
       xgemv_sizes},
      {"xgemv_fast",
       {{"VW2", 1}, {"WGS2", 4}, {"WPT2", 1}},
       "GEMV",
       "",
       [](Row row) {
         return fast_gemv_sizes(tile(row, {"WGS2"}), tile(row, {"WGS2", "WPT2"}));
       }},
      {"xgemv_fast_rot",
       {{"VW3", 1}, {"WGS3", 4}, {"WPT3", 1}},
       "GEMV",
       "",
       [](Row row) {
         return fast_gemv_sizes(tile(row, {"WGS3"}), tile(row, {"WGS3", "WPT3"}));
       }},
      {"xgemm", kIndirect, "SYRK GEMMBATCHED GEMM",
       "GEMMSTRIDEDBATCHED HERK SYR2K HER2K SYMM HEMM TRMM TRSM", xgemm_sizes},
      {"xgemm_direct", kDirect, "GEMM GEMMBATCHED", "GEMMSTRIDEDBATCHED SYMM HEMM TRMM TRSM",
       direct_sizes},
      {"xconvgemm", kDirect, "CONVGEMM", "", direct_sizes},
      {"invert",
       {{"INTERNAL_BLOCK_SIZE", 16}, {"LOCALPAD", 0}, {"TMMWGSX", 4}, {"TMMWGSY", 4}},
       "TRSM",
       "",
       [](Row row) { return block_sizes(tile(row, {"INTERNAL_BLOCK_SIZE"})); }},
      {"gemm_routine",
       {{"XGEMM_MIN_INDIRECT_SIZE", 0}},
       "GEMM",
       "GEMMBATCHED GEMMSTRIDEDBATCHED",
       threshold_sizes},
      {"trsv_routine",
       {{"TRSV_BLOCK_SIZE", 16}},
       "TRSV",
       "",
       [](Row row) { return block_sizes(tile(row, {"TRSV_BLOCK_SIZE"})); }},
  };
  return kRows;
}

}  // namespace hone::blas
