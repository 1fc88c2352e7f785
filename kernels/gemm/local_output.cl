// The local method: how a tile's sums reach global memory.
//
// Old values are all loaded before any is stored: a load could not overtake a store that might
// overlap it, and would wait out the memory's latency each time.
#if METHOD == METHOD_LOCAL

// The column of the tile that belongs to sums[j], counted from the item's first.
#define COLUMN_OF(j) ((uint)(j) / WIDTH_N * ITEMS_N * WIDTH_N + (uint)(j) % WIDTH_N)

// The quick way, for one slice and a whole, aligned tile: vectors go straight from registers.
INLINE void write_from_registers(const target* to, tile_sums sums, const uint item) {
  const int3 position = position_of(item);
  __global stored* first =
      advance(to->start, (long)position.y * WIDTH_N * to->ld + position.x * WIDTH_M);
  UNROLL for (int j = 0; j < WORK_N; ++j) {
    UNROLL for (int i = 0; i < WORK_M; ++i) sums[j][i] = multiply(to->alpha, sums[j][i]);
  }
  if (!is_zero(to->beta)) {
    UNROLL for (int j = 0; j < WORK_N; ++j) {
      UNROLL for (int v = 0; v < WORK_M / WIDTH_M; ++v) {
        vector(WIDTH_M) old;
        load_vector(WIDTH_M, old, advance(first, (long)COLUMN_OF(j) * to->ld), v * ITEMS_M);
        UNROLL for (int e = 0; e < WIDTH_M; ++e) {
          sums[j][v * WIDTH_M + e] = multiply_add(to->beta, old.at[e], sums[j][v * WIDTH_M + e]);
        }
      }
    }
  }
  UNROLL for (int j = 0; j < WORK_N; ++j) {
    UNROLL for (int v = 0; v < WORK_M / WIDTH_M; ++v) {
      vector(WIDTH_M) value;
      UNROLL for (int e = 0; e < WIDTH_M; ++e) value.at[e] = sums[j][v * WIDTH_M + e];
      store_vector(WIDTH_M, advance(first, (long)COLUMN_OF(j) * to->ld), v * ITEMS_M, value);
    }
  }
}

// The general way leads through local memory, one column of each item's sums at a time. There the
// slices are added up, and neighbouring items get neighbouring elements, whatever the alignment.
// The layout is [SLICES][ITEMS_N][TILE_M], and an item finishes FINISHED elements of it.
#define COLUMNS_SIZE (ITEMS_N * TILE_M)
#define FINISHED MOST(1, WORK_M / SLICES)

INLINE void share_column(__local number* columns, tile_sums sums, const int j, const uint item) {
  const int3 position = position_of(item);
  columns += position.z * COLUMNS_SIZE + position.y * TILE_M + position.x * WIDTH_M;
  // Only constant indices keep the sums in registers.
  UNROLL for (int each = 0; each < WORK_N; ++each) {
    if (each != j) continue;
    UNROLL for (int v = 0; v < WORK_M / WIDTH_M; ++v) {
      vector(WIDTH_M) value;
      UNROLL for (int e = 0; e < WIDTH_M; ++e) value.at[e] = sums[each][v * WIDTH_M + e];
      ((__local vector(WIDTH_M)*)columns)[v * ITEMS_M].whole = value.whole;
    }
  }
}

// The row and column in the tile of element `index` of the shared columns, if j is 0.
INLINE int2 place_in_tile(const uint index) {
  return (int2)(index % TILE_M, index / TILE_M * WIDTH_N);
}

// Writes those of the item's elements that lie from `begin` up to `end` in the tile.
INLINE void finish_column(const target* to, const __local number* columns, const int j,
                          const int2 begin, const int2 end, const uint item) {
  const int2 first = place_in_tile(item) + (int2)(0, COLUMN_OF(j));
  number totals[FINISHED];
  long offsets[FINISHED];
  bool is_written[FINISHED];
  UNROLL for (int i = 0; i < FINISHED; ++i) {
    const int2 step = place_in_tile(i * ITEMS);
    offsets[i] = ((long)first.y * to->ld + first.x) + ((long)step.y * to->ld + step.x);
    is_written[i] = (uint)(first.x - begin.x + step.x) < (uint)(end.x - begin.x) &&
                    (uint)(first.y - begin.y + step.y) < (uint)(end.y - begin.y);
    const __local number* terms = columns + item + i * ITEMS;
    totals[i] = terms[0];
    UNROLL for (int s = 1; s < SLICES; ++s) totals[i] += terms[s * COLUMNS_SIZE];
    totals[i] = multiply(to->alpha, totals[i]);
  }
  if (!is_zero(to->beta)) {
    UNROLL for (int i = 0; i < FINISHED; ++i) {
      const number old = is_written[i] ? load(to->start, offsets[i]) : ZERO;
      totals[i] = multiply_add(to->beta, old, totals[i]);
    }
  }
  UNROLL for (int i = 0; i < FINISHED; ++i) {
    if (is_written[i]) write_element(to, offsets[i], totals[i]);
  }
}

#define LOCAL_BYTES (MOST(SLABS * SLAB_SIZE, SLICES * COLUMNS_SIZE) * NUMBER_BYTES)

INLINE void write_tile(const target* to, tile_sums sums, const tile_job* job, __local uchar* memory,
                       const uint item) {
  __local number* columns = (__local number*)memory;
  const int2 owned = job->extent - job->begin;
  const bool is_quick = SLICES == 1 && owned.x >= TILE_M && owned.y >= TILE_N &&
                        !to->holds_floats && is_aligned(to->start, to->ld, WIDTH_M);
  NO_UNROLL for (int j = 0; j < (is_quick ? 0 : min(WORK_N, job->extent.y)); ++j) {
    barrier(CLK_LOCAL_MEM_FENCE);
    share_column(columns, sums, j, item);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < COLUMNS_SIZE) finish_column(to, columns, j, job->begin, job->extent, item);
  }
  if (is_quick) write_from_registers(to, sums, item);
}
#endif
