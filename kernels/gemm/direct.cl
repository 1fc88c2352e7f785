// The direct method, which has no local memory and no barrier. Each item computes a patch of c by
// itself. It copies a slab of a and one of b, DEPTH long in k, to private memory, and multiplies
// them in blocks of WORK_M by WORK_N sums, with a vector for each column of a block.
//
// On a graphics processor a patch is one block, and everything stays in registers. On a processor
// (ONE_ITEM) it is the whole tile, and the copies keep its data together in the cache.
#if METHOD == METHOD_DIRECT
#if ONE_ITEM
#define PATCH_M TILE_M
#define PATCH_N TILE_N
#define LOOP for
// Of `size` rows, columns or terms, those that it takes to cover what is `left`.
#define NEEDED(size, left, unit) ((min(size, left) + (unit) - 1) / (unit) * (unit))
#else
#define PATCH_M WORK_M
#define PATCH_N WORK_N
#define LOOP UNROLL for
#define NEEDED(size, left, unit) (size)
#endif
#define ITEMS (TILE_M / PATCH_M * (TILE_N / PATCH_N))

typedef vector(WORK_M) tile_sums[PATCH_M / WORK_M][PATCH_N];

// A copy is [blocks][DEPTH][width]. That of b has a width of 1 if b runs along k, which saves
// transposing it.
#define B_WIDTH (B_RUNS_ALONG_K ? 1 : WORK_N)
#define INDEX_IN_COPY(width, line, l) \
  (((line) / (width) * DEPTH + (l)) * (width) + (line) % (width))

#if PRECISION == 16
#define load_four(from) vload_half4(0, from)
#elif IS_COMPLEX
#define load_four(from) vload8(0, from)
#else
#define load_four(from) vload4(0, from)
#endif

// The first row and column in the tile of the item's patch.
INLINE int2 patch_of(const uint item) {
  return (int2)(item % (TILE_M / PATCH_M) * PATCH_M, item / (TILE_M / PATCH_M) * PATCH_N);
}

// `size` is what to copy and `room` what the matrix has, with lines in x and terms of k in y.
// Whatever lies outside the matrix is not read, and counts as zero.
INLINE void copy_slab(number* copy, const uint width, const __global stored* from, const int ld,
                      const bool runs_along_k, const bool conjugated, int2 size, int2 room) {
  size = runs_along_k ? size.yx : size;
  room = runs_along_k ? room.yx : room;
  LOOP (uint y = 0; y < size.y; ++y) {
    LOOP (uint x = 0; x < size.x; x += 4) {
      const __global stored* run = advance(from, (long)y * ld + x);
      const int inside = (int)y < room.y ? room.x - (int)x : 0;
      vector(4) four;
      if (inside >= 4) {
        four.whole = load_four(run);
      } else {
        UNROLL for (int e = 0; e < 4; ++e) four.at[e] = e < inside ? load(run, e) : ZERO;
      }
      number* to = copy + (runs_along_k ? INDEX_IN_COPY(width, y, x) : INDEX_IN_COPY(width, x, y));
      UNROLL for (int e = 0; e < 4; ++e) {
        to[runs_along_k ? e * width : e] = conjugate_if(conjugated, four.at[e]);
      }
    }
  }
}

INLINE void add_to_block(vector(WORK_M) sums[WORK_N], const vector(WORK_M) * a, const number* b,
                         const int depth) {
  vector(WORK_M) block[WORK_N];
  UNROLL for (int j = 0; j < WORK_N; ++j) block[j].whole = sums[j].whole;
  LOOP (int l = 0; l < depth; l += 2) {
    UNROLL for (int next = 0; next < 2; ++next) {
      const vector(WORK_M) column = a[l + next];
#if IS_COMPLEX
      vector(WORK_M) times_i;
      times_i.whole.even = -column.whole.odd;
      times_i.whole.odd = column.whole.even;
#endif
      UNROLL for (int j = 0; j < WORK_N; ++j) {
        const number factor = b[INDEX_IN_COPY(B_WIDTH, j, l + next)];
#if IS_COMPLEX
        block[j].whole += column.whole * factor.x;
        block[j].whole += times_i.whole * factor.y;
#else
        block[j].whole += column.whole * factor;
#endif
      }
    }
  }
  UNROLL for (int j = 0; j < WORK_N; ++j) sums[j].whole = block[j].whole;
}

INLINE void sum_tile(tile_sums sums, const tile_job* job, __local uchar* memory, const uint item) {
  const int2 patch = patch_of(item);
  const int2 room = job->extent - patch;
  const int rows = NEEDED(PATCH_M, room.x, WORK_M);
  const int columns = NEEDED(PATCH_N, room.y, WORK_N);
  LOOP (int i = 0; i < rows / WORK_M; ++i) {
    LOOP (int j = 0; j < columns; ++j) sums[i][j].whole = 0;
  }

  vector(WORK_M) a[PATCH_M / WORK_M * DEPTH];
  number b[PATCH_N * DEPTH] __attribute__((aligned(16)));
  NO_UNROLL for (int left = job->length; left > 0; left -= DEPTH) {
    const int l = job->length - left;
    const int depth = NEEDED(DEPTH, left, 4);
    const long in_a = distance_to(A_RUNS_ALONG_K, job->lda, patch.x, l);
    const long in_b = distance_to(B_RUNS_ALONG_K, job->ldb, patch.y, l);
    copy_slab((number*)a, WORK_M, advance(job->a, in_a), job->lda, A_RUNS_ALONG_K, TRANSPOSE_A == 2,
              (int2)(rows, depth), (int2)(room.x, left));
    copy_slab(b, B_WIDTH, advance(job->b, in_b), job->ldb, B_RUNS_ALONG_K, TRANSPOSE_B == 2,
              (int2)(columns, depth), (int2)(room.y, left));
    LOOP (int i = 0; i < rows / WORK_M; ++i) {
      LOOP (int j = 0; j < columns; j += WORK_N) {
        add_to_block(sums[i] + j, a + i * DEPTH, b + j * DEPTH, depth);
      }
    }
  }
}

// Writes the first `count` sums of a block's column.
INLINE void write_column(const target* to, const long first, vector(WORK_M) sums, const int count) {
  UNROLL for (int e = 0; e < WORK_M; ++e) sums.at[e] = multiply(to->alpha, sums.at[e]);
  if (!is_zero(to->beta)) {
    UNROLL for (int e = 0; e < WORK_M; ++e) {
      const number old = e < count ? load(to->start, first + e) : ZERO;
      sums.at[e] = multiply_add(to->beta, old, sums.at[e]);
    }
  }
  UNROLL for (int e = 0; e < WORK_M; ++e) {
    if (e < count) write_element(to, first + e, sums.at[e]);
  }
}

INLINE void write_tile(const target* to, tile_sums sums, const tile_job* job, __local uchar* memory,
                       const uint item) {
  const int2 patch = patch_of(item);
  const int2 room = job->extent - patch;
  LOOP (int j = 0; j < NEEDED(PATCH_N, room.y, 1); ++j) {
    LOOP (int i = 0; i < NEEDED(PATCH_M, room.x, WORK_M) / WORK_M; ++i) {
      const long first = (long)(patch.y + j) * to->ld + patch.x + i * WORK_M;
      const int inside = j < room.y ? room.x - i * WORK_M : 0;
      // With a constant count, the loops become vector instructions.
      if (inside >= WORK_M) {
        write_column(to, first, sums[i][j], WORK_M);
      } else {
        write_column(to, first, sums[i][j], inside);
      }
    }
  }
}
#endif
