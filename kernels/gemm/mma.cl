// The mma method, for NVIDIA's matrix units from Turing on. A warp reads fragments of a slab into
// its registers, each for 16 rows or columns and STEP terms of k, and multiplies them.
#if METHOD == METHOD_MMA
#if PRECISION == 16
#define STEP 16
#define WORDS 4
typedef uint word;
#else
#define STEP 4
#define WORDS 2
typedef double word;
#endif
#define STEPS (DEPTH / SLICES / STEP)

// A lane's share of a fragment. Its even words are from the first 8 rows or columns.
typedef word fragment[COMPONENTS][WORDS];

typedef struct {
  fragment a[BLOCKS_M];
  fragment b[BLOCKS_N];
} factors;

// Where a lane reads its share of the fragment that starts at `line` and `l`.
INLINE uint place_of_lane(const slab_shape shape, const uint line, const uint l, const uint lane) {
#if PRECISION == 16
  const uint run = lane % 8;
  return place_of_element(shape, line + lane / 8 % 2 * 8 + (shape.runs_along_k ? run : 0),
                          l + lane / 16 * 8 + (shape.runs_along_k ? 0 : run));
#else
  return place_of_element(shape, line + lane / 4, l + lane % 4);
#endif
}

// Reads the fragment that lies `line` and `l` beyond the lane's `own` place in the slab.
// NVIDIA's compiler passes a member of a struct only to a pointer, not to an array.
INLINE void read_fragment(word (*to)[WORDS], const slab_shape shape, const bool conjugated,
                          __local uchar* memory, const uint slab, const uint own, const uint line,
                          const uint l) {
#if PRECISION == 16
  const uint place = slab + add_places(own, place_of_element(shape, line, l));
  load_matrices(to[0], memory, place, !shape.runs_along_k);
#else
  UNROLL for (int w = 0; w < WORDS; ++w) {
    const uint place = slab + add_places(own, place_of_element(shape, line + w * 8, l));
    const number value = *(const __local number*)(memory + place);
#if IS_COMPLEX
    to[0][w] = value.x;
    to[1][w] = conjugated ? -value.y : value.y;
#else
    to[0][w] = value;
#endif
  }
#endif
}

INLINE void read_factors(factors* to, __local uchar* memory, const uint slab, const int step,
                         const uint item) {
  const uint3 warp = warp_of(item);
  const uint in_a = place_of_lane(A_SHAPE, warp.x, warp.z * STEPS * STEP, item % 32);
  const uint in_b = place_of_lane(B_SHAPE, warp.y, warp.z * STEPS * STEP, item % 32);
  UNROLL for (int i = 0; i < BLOCKS_M; ++i) {
    read_fragment(to->a[i], A_SHAPE, TRANSPOSE_A == 2, memory, slab, in_a, i * WARPS_M * 16,
                  step * STEP);
  }
  UNROLL for (int j = 0; j < BLOCKS_N; ++j) {
    read_fragment(to->b[j], B_SHAPE, TRANSPOSE_B == 2, memory, slab + A_BYTES, in_b,
                  j * WARPS_N * 16, step * STEP);
  }
}

INLINE void add_products(tile_sums sums, const factors* of, __local uchar* memory) {
  // The components of a and of b. Two imaginary ones give a negative real product.
  UNROLL for (int pair = 0; pair < COMPONENTS * COMPONENTS; ++pair) {
    const int x = pair / 2;
    const int y = pair % 2;
    UNROLL for (int i = 0; i < BLOCKS_M; ++i) {
      word a[WORDS];
      UNROLL for (int w = 0; w < WORDS; ++w) a[w] = x && y ? -of->a[i][x][w] : of->a[i][x][w];
      UNROLL for (int j = 0; j < 2 * BLOCKS_N; ++j) {
        word b[WORDS / 2];
        UNROLL for (int w = 0; w < WORDS / 2; ++w) b[w] = of->b[j / 2][y][2 * w + j % 2];
        mma(sums[x ^ y][i] + 4 * j, a, b, memory);
      }
    }
  }
}

// Fragments are read a step ahead. So a slab is free, and the next one is needed, as the last step
// of its multiplication begins.
INLINE void sum_tile(tile_sums sums, const tile_job* job, __local uchar* memory, const uint item) {
  pipeline slabs;
  fetch_first(&slabs, SLABS, job, memory, item);
  clear(sums);
  wait_for_copies(SLABS - 1);
  barrier(CLK_LOCAL_MEM_FENCE);

  uint slab = 0;
  factors ahead;
  read_factors(&ahead, memory, slab, 0, item);
  NO_UNROLL for (int left = job->length; left > 0; left -= DEPTH) {
    UNROLL for (int step = 1; step < STEPS; ++step) {
      const factors now = ahead;
      read_factors(&ahead, memory, slab, step, item);
      add_products(sums, &now, memory);
    }
    wait_for_copies(SLABS - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    slab = slab_after(slab);
    const factors now = ahead;
    read_factors(&ahead, memory, slab, 0, item);
    fetch(&slabs, memory, item);
    add_products(sums, &now, memory);
  }
}
#endif
