// The local method, for any device with local memory. A group's items form SLICES slices, which
// share out the lines of each slab. Within a slice, each item keeps WORK_M by WORK_N sums in
// registers. Its rows and columns come in vectors, which are interleaved with the other items'.
#if METHOD == METHOD_LOCAL
typedef number tile_sums[WORK_N][WORK_M];

#define STEPS (DEPTH / SLICES)

// The elements in one read of a line.
#if WORK_M < WIDEST
#define WIDTH_M WORK_M
#else
#define WIDTH_M WIDEST
#endif
#if WORK_N < WIDEST
#define WIDTH_N WORK_N
#else
#define WIDTH_N WIDEST
#endif

// A slab of a, and one of b behind it.
#define SLAB_SIZE (LINE(TILE_M, DEPTH) + LINE(TILE_N, DEPTH))

// An item's position in its slice, and in z the slice. Four consecutive items form a square, so
// that each vector of a and of b is read by a pair of them. NVIDIA's local memory serves such reads
// at twice the rate.
INLINE int3 position_of(const uint item) {
  const uint high = LEAST(2, ITEMS_M);
  const uint wide = LEAST(2, ITEMS_N);
  const uint square = item % (ITEMS_M * ITEMS_N) / (high * wide);
  return (int3)(square % (ITEMS_M / high) * high + item % high,
                square / (ITEMS_M / high) * wide + item / high % wide, item / (ITEMS_M * ITEMS_N));
}

#define READ_LINE(target, line, WORK, WIDTH, READERS)                             \
  UNROLL for (int v = 0; v < WORK / WIDTH; ++v) {                                 \
    vector(WIDTH) value;                                                          \
    value.whole = ((const __local vector(WIDTH)*)(line))[v * READERS].whole;      \
    UNROLL for (int e = 0; e < WIDTH; ++e) target[v * WIDTH + e] = value.at[e];   \
  }

INLINE void add_outer_product(tile_sums sums, const number a[WORK_M], const number b[WORK_N]) {
  UNROLL for (int j = 0; j < WORK_N; ++j) {
    UNROLL for (int i = 0; i < WORK_M; ++i) sums[j][i] = multiply_add(a[i], b[j], sums[j][i]);
  }
}

// Slabs are fetched before the barrier, which holds the loads in place. Otherwise NVIDIA's compiler
// puts them off until just before their use.
INLINE void sum_tile(tile_sums sums, const tile_job* job, __local uchar* memory, const uint item) {
  operand a;
  operand b;
  open_operand(&a, TILE_M, A_RUNS_ALONG_K, job->a, job->lda, job->extent.x, item);
  open_operand(&b, TILE_N, B_RUNS_ALONG_K, job->b, job->ldb, job->extent.y, item);
  int left = job->length;

  const int3 position = position_of(item);
  const uint first_line = position.z * STEPS;
  const int a_first = LINE(TILE_M, first_line) + position.x * WIDTH_M;
  const int b_first = LINE(TILE_M, DEPTH) + LINE(TILE_N, first_line) + position.y * WIDTH_N;

  vector(VECTOR) a_share[SHARE];
  vector(VECTOR) b_share[SHARE];
  fetch(a_share, &a, left, item);
  fetch(b_share, &b, left, item);

  // A line is multiplied only once the next is being read, so that there is always arithmetic to
  // do while waiting. The first product is one of zeros.
  number a_line[WORK_M];
  number b_line[WORK_N];
  UNROLL for (int i = 0; i < WORK_M; ++i) a_line[i] = ZERO;
  UNROLL for (int j = 0; j < WORK_N; ++j) {
    b_line[j] = ZERO;
    UNROLL for (int i = 0; i < WORK_M; ++i) sums[j][i] = ZERO;
  }

  int current = 0;
  NO_UNROLL while (left > 0) {
    __local number* slab = (__local number*)memory + current;
    stage(slab, a_share, &a, TRANSPOSE_A == 2, item);
    stage(slab + LINE(TILE_M, DEPTH), b_share, &b, TRANSPOSE_B == 2, item);
    left -= DEPTH;
    fetch(a_share, &a, left, item);
    fetch(b_share, &b, left, item);
    barrier(CLK_LOCAL_MEM_FENCE);

    UNROLL for (int l = 0; l < STEPS; ++l) {
      number a_ahead[WORK_M];
      number b_ahead[WORK_N];
      READ_LINE(a_ahead, slab + a_first + LINE(TILE_M, l), WORK_M, WIDTH_M, ITEMS_M)
      READ_LINE(b_ahead, slab + b_first + LINE(TILE_N, l), WORK_N, WIDTH_N, ITEMS_N)
      add_outer_product(sums, a_line, b_line);
      UNROLL for (int i = 0; i < WORK_M; ++i) a_line[i] = a_ahead[i];
      UNROLL for (int j = 0; j < WORK_N; ++j) b_line[j] = b_ahead[j];
    }

#if SLABS == 2
    current = SLAB_SIZE - current;
#else
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }
  add_outer_product(sums, a_line, b_line);
}
#endif
