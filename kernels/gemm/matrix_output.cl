// The methods for matrix units: who has which sums, and how they reach global memory.
//
// The warps of a group form SLICES slices, which share out the terms of each slab. Within a slice,
// they take turns in blocks of 16 by 16 sums. Lane 4 * g + t has eight sums of each block: those in
// the rows g and g + 8, and in the columns 2 * t, 2 * t + 1, 2 * t + 8 and 2 * t + 9.
#if METHOD >= METHOD_MMA
#define BLOCKS_M (WORK_M / 2)
#define BLOCKS_N (WORK_N / 4)
#define WARPS_M (TILE_M / 16 / BLOCKS_M)
#define WARPS_N (TILE_N / 16 / BLOCKS_N)

// The units have no single precision for anything but halves, so floats are multiplied as doubles.
#if PRECISION == 16
typedef float unit_sum;
#else
typedef double unit_sum;
#endif
#define COMPONENTS (1 + IS_COMPLEX)
typedef unit_sum tile_sums[COMPONENTS][BLOCKS_M][BLOCKS_N * 8];

#define FOR_SUMS(i, s) \
  UNROLL for (int i = 0; i < BLOCKS_M; ++i) UNROLL for (int s = 0; s < BLOCKS_N * 8; ++s)

// The row and column of the first block of the item's warp, and in z its slice.
INLINE uint3 warp_of(const uint item) {
  const uint warp = item / 32;
  return (uint3)(warp % WARPS_M * 16, warp / WARPS_M % WARPS_N * 16, warp / (WARPS_M * WARPS_N));
}

INLINE void clear(tile_sums sums) {
  FOR_SUMS(i, s) sums[0][i][s] = sums[IS_COMPLEX][i][s] = 0;
}

// The sums go through local memory, as [SLICES][TILE_N][COLUMN]. There the slices are added up, and
// neighbouring items get neighbouring elements. The gap after a column avoids conflicts of banks.
#define COLUMN (TILE_M + WIDEST)
#define USED_BYTES MOST(SLABS * SLAB_BYTES, SLICES * TILE_N * COLUMN * NUMBER_BYTES)
#define LOCAL_BYTES (USED_BYTES + EXCHANGE_BYTES)

INLINE void share_sums(__local number* columns, tile_sums sums, const uint item) {
  const uint3 warp = warp_of(item);
  columns += (warp.z * TILE_N + warp.y + item % 4 * 2) * COLUMN + warp.x + item % 32 / 4;
  FOR_SUMS(i, s) {
    const int row = i * WARPS_M * 16 + s / 2 % 2 * 8;
    const int column = s / 8 * WARPS_N * 16 + s / 4 % 2 * 8 + s % 2;
#if IS_COMPLEX
    columns[column * COLUMN + row] = (number)((real)sums[0][i][s], (real)sums[1][i][s]);
#else
    columns[column * COLUMN + row] = sums[0][i][s];
#endif
  }
}

// WIDEST elements as they lie in memory. NVIDIA's vloada_half4 and vstorea_half4 move halves one by
// one, so here they only convert.
#if PRECISION == 16
typedef union {
  ushort4 whole;
  ushort at[4];
} raw_vector;
typedef ushort raw_element;
#define unpack(to, raw) (to).whole = vloada_half4(0, (const half*)&(raw))
#define pack(raw, from) vstorea_half4((from).whole, 0, (half*)&(raw))
#else
typedef vector(WIDEST) raw_vector;
typedef number raw_element;
#define unpack(to, raw) (to).whole = (raw).whole
#define pack(raw, from) (raw).whole = (from).whole
#endif

// An item loads this many old values before it stores any. A load could not overtake a store that
// might overlap it, and would wait out the memory's latency each time.
#define BATCH LEAST(8, MOST(1, WORK_M * WORK_N / SLICES / WIDEST))

// Writes the tile in vectors of `width`, which is WIDEST or 1.
INLINE void write_columns(const target* to, const __local number* columns, const int2 end,
                          const int width, const uint item) {
  NO_UNROLL for (uint done = 0; done < TILE_M * end.y; done += BATCH * ITEMS * width) {
    const uint first = done + item * width;
    raw_vector old[BATCH];
    uint2 places[BATCH];
    bool is_inside[BATCH];
    UNROLL for (int i = 0; i < BATCH; ++i) {
      const uint step = i * ITEMS * width;
      places[i] = (uint2)(first % TILE_M + step % TILE_M, first / TILE_M + step / TILE_M);
      is_inside[i] = places[i].x < end.x && places[i].y < end.y;
      const __global stored* from = advance(to->start, (long)places[i].y * to->ld + places[i].x);
      old[i].whole = 0;
      if (!is_inside[i] || is_zero(to->beta)) continue;
      if (width == 1) old[i].at[0] = *(const __global raw_element*)from;
      if (width > 1) old[i].whole = ((const __global raw_vector*)from)->whole;
    }
    UNROLL for (int i = 0; i < BATCH; ++i) {
      const __local number* terms = columns + min(places[i].y, TILE_N - 1u) * COLUMN + places[i].x;
      vector(WIDEST) total;
      total.whole = 0;
      UNROLL for (int z = 0; z < SLICES; ++z, terms += TILE_N * COLUMN) {
        if (width == 1) total.at[0] += *terms;
        if (width > 1) total.whole += ((const __local vector(WIDEST)*)terms)->whole;
      }
      vector(WIDEST) before;
      unpack(before, old[i]);
      UNROLL for (int e = 0; e < WIDEST; ++e) {
        total.at[e] = multiply_add(to->beta, before.at[e], multiply(to->alpha, total.at[e]));
      }
      const long offset = (long)places[i].y * to->ld + places[i].x;
      if (!is_inside[i]) continue;
      if (width == 1) {
        write_element(to, offset, total.at[0]);
      } else if (to->holds_floats) {
        ((__global vector(WIDEST)*)((__global number*)to->start + offset))->whole = total.whole;
      } else {
        raw_vector raw;
        pack(raw, total);
        ((__global raw_vector*)advance(to->start, offset))->whole = raw.whole;
      }
    }
  }
}

INLINE void write_tile(const target* to, tile_sums sums, const tile_job* job, __local uchar* memory,
                       const uint item) {
  __local number* columns = (__local number*)memory;
  wait_for_copies(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  share_sums(columns, sums, item);
  barrier(CLK_LOCAL_MEM_FENCE);

  const int2 end = min(job->extent, (int2)(TILE_M, TILE_N));
  if (end.x % WIDEST == 0 && is_aligned(to->start, to->ld, WIDEST)) {
    write_columns(to, columns, end, WIDEST, item);
  } else {
    write_columns(to, columns, end, 1, item);
  }
}
#endif
