// What all methods share. A group computes a tile of TILE_M by TILE_N elements of one c, over one
// part of k. The file of the chosen METHOD defines the following, and gemm.cl calls it:
//
//   ITEMS, LOCAL_BYTES  a group's work-items and its local memory
//   tile_sums           the type of an item's sums
//   sum_tile()          computes them
//   write_tile()        writes them to a target
#define METHOD_LOCAL 0
#define METHOD_DIRECT 1
#define METHOD_MMA 2
#define METHOD_WGMMA 3

#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define MOST(a, b) ((a) > (b) ? (a) : (b))

#define ELEMENT_BYTES (PRECISION == 16 ? 2 : NUMBER_BYTES)

// The numbers in 16 bytes, the most that a graphics processor moves at once.
#if NUMBER_BYTES == 4
#define WIDEST 4
#elif NUMBER_BYTES == 8
#define WIDEST 2
#else
#define WIDEST 1
#endif

// Whether neighbours in memory differ in k.
#define A_RUNS_ALONG_K (TRANSPOSE_A != 0)
#define B_RUNS_ALONG_K (TRANSPOSE_B == 0)

typedef struct {
  const __global stored* a;  // the first element that the tile needs
  const __global stored* b;
  int lda;
  int ldb;
  int length;   // the terms of k to sum
  int2 extent;  // the rows and columns from the tile's first to the end of c
  int2 begin;   // the first row and column of the tile that it writes
} tile_job;

// Where a tile's sums go, as alpha * sums + beta * old values. With beta zero, none is loaded.
typedef struct {
  __global stored* start;  // the tile's first element
  int ld;
  number alpha;
  number beta;
  bool holds_floats;  // in half precision, partial sums are not rounded to halves
} target;

// Whether vectors of `width` may be used in every column that follows `start`.
INLINE bool is_aligned(const __global stored* start, const int ld, const int width) {
  return ld % width == 0 && (size_t)start % (width * ELEMENT_BYTES) == 0;
}

// The distance to the element that is `line` rows of op(a) or columns of op(b), and `l` terms on.
INLINE long distance_to(const bool runs_along_k, const int ld, const int line, const int l) {
  return runs_along_k ? (long)line * ld + l : (long)l * ld + line;
}

INLINE void write_element(const target* to, const long offset, const number value) {
  if (to->holds_floats) {
    ((__global number*)to->start)[offset] = value;
  } else {
    store(to->start, offset, value);
  }
}
