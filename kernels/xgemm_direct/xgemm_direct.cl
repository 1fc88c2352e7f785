// c = alpha * a * b + beta * c in one launch, with no padded copies. See tiles.cl.
//
// a and b are row-major. So is c if `c_transpose` is set, and otherwise column-major.
__kernel GROUP_SIZE(MDIMCD, NDIMCD) void XgemmDirectTN(
    const int m, const int n, const int k, const number alpha, const number beta,
    const __global stored* restrict a, const int a_offset, const int a_ld,
    const __global stored* restrict b, const int b_offset, const int b_ld,
    __global stored* restrict c, const int c_offset, const int c_ld, const int c_transpose,
    const int a_conjugate, const int b_conjugate) {
  __local number a_tile[WGD * A_PITCH];
  __local number b_tile[WGD * B_PITCH];

  const int tile_i = get_group_id(0) * WGD;
  const int tile_j = get_group_id(1) * WGD;
  // Consecutive items follow the lines of c.
  const uint item = direct_item();
  const int block_i = (c_transpose ? item / NDIMCD : item % MDIMCD) * MWID;
  const int block_j = (c_transpose ? item % NDIMCD : item / MDIMCD) * NWID;

  number sums[MWID][NWID];
  clear_block(sums);
  number next_a[TILE_SHARE];
  number next_b[TILE_SHARE];
  fetch_a_tile(next_a, a, a_offset + tile_i * a_ld, a_ld, k, m - tile_i);
  fetch_b_tile(next_b, b, b_offset + tile_j, b_ld, n - tile_j, k);
  NO_UNROLL for (int next = WGD; next < k + WGD; next += WGD) {
    stage_tile(a_tile, A_PITCH, MDIMAD, next_a, a_conjugate);
    stage_tile(b_tile, B_PITCH, NDIMBD, next_b, b_conjugate);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (next < k) {
      fetch_a_tile(next_a, a, a_offset + tile_i * a_ld + next, a_ld, k - next, m - tile_i);
      fetch_b_tile(next_b, b, b_offset + next * b_ld + tile_j, b_ld, n - tile_j, k - next);
    }
    multiply_tiles(sums, a_tile + block_i * A_PITCH, (int2)(A_PITCH, 1), b_tile + block_j,
                   (int2)(1, B_PITCH));
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  // All of c is loaded before any is stored, and none if beta is zero.
  const int rows = m - tile_i - block_i;
  const int columns = n - tile_j - block_j;
  const int i_step = c_transpose ? c_ld : 1;
  const int j_step = c_transpose ? 1 : c_ld;
  const int first = c_offset + (tile_i + block_i) * i_step + (tile_j + block_j) * j_step;
  UNROLL for (int i = 0; i < MWID; ++i) {
    UNROLL for (int j = 0; j < NWID; ++j) {
      const bool wanted = i < rows && j < columns && !is_zero(beta);
      const number old = wanted ? load(c, first + i * i_step + j * j_step) : ZERO;
      sums[i][j] = multiply_add(beta, old, multiply(alpha, sums[i][j]));
    }
  }
  UNROLL for (int i = 0; i < MWID; ++i) {
    UNROLL for (int j = 0; j < NWID; ++j) {
      if (i < rows && j < columns) store(c, first + i * i_step + j * j_step, sums[i][j]);
    }
  }
}
