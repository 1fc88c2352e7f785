// y = alpha * a * x + beta * y, for contiguous rows that whole work-groups cover. a_offset and a_ld
// are multiples of VW3.
//
// A work-item owns one row. Reading it directly would scatter the group's accesses, so the group
// loads a tile of WPT3 columns along its rows, in vectors of VW3, and shares it out through local
// memory. The next tile is loaded while this one is summed.

// The vectors in one row of the tile, and also those that one item loads.
#define ROT_VECTORS (WPT3 / VW3)
#define ROT_ROWS_AT_ONCE (WGS3 / ROT_VECTORS)

INLINE void load_tile_share(vector(VW3) share[ROT_VECTORS], const __global stored* restrict first,
                            const int a_ld) {
  const int pitch = (uint)a_ld / VW3;
  UNROLL for (int v = 0; v < ROT_VECTORS; ++v) {
    load_vector(VW3, share[v], first, v * ROT_ROWS_AT_ONCE * pitch);
  }
}

__kernel GROUP_SIZE(WGS3, 1) void XgemvFastRot(GEMV_ARGUMENTS) {
  // The padding spreads a column over the banks.
  __local number tile[WGS3][WPT3 + 1];
  __local number xs[WPT3];

  const int item = get_local_id(0);
  const int row = get_local_id(0) / ROT_VECTORS;
  const int column = get_local_id(0) % ROT_VECTORS * VW3;
  const __global stored* first =
      advance(a, a_offset + ((int)get_group_id(0) * WGS3 + row) * a_ld + column);

  vector(VW3) share[ROT_VECTORS];
  load_tile_share(share, first, a_ld);
  number next_x = item < WPT3 ? load(x, x_offset + item * x_inc) : ZERO;
  number sum = ZERO;
  NO_UNROLL for (int next = WPT3; next <= n; next += WPT3) {
    UNROLL for (int v = 0; v < ROT_VECTORS; ++v) {
      UNROLL for (int e = 0; e < VW3; ++e) {
        tile[row + v * ROT_ROWS_AT_ONCE][column + e] = conjugate_if(do_conjugate, share[v].at[e]);
      }
    }
    if (item < WPT3) xs[item] = next_x;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (next < n) {
      load_tile_share(share, advance(first, next), a_ld);
      if (item < WPT3) next_x = load(x, x_offset + (next + item) * x_inc);
    }
    UNROLL for (int c = 0; c < WPT3; ++c) sum = multiply_add(tile[item][c], xs[c], sum);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  update_y(y, y_offset + (int)get_global_id(0) * y_inc, alpha, sum, beta);
}
