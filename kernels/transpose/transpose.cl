// dest = alpha * transposed src, for square matrices that whole work-groups cover.
//
// A work-item loads a square of TRA_WPT vectors, swaps it for that of its mirror image in the
// group through local memory, and transposes it in registers. Both the loads and the stores of
// neighbouring items are then neighbours in memory.
__kernel GROUP_SIZE(TRA_DIM, TRA_DIM) void TransposeMatrixFast(
    const int ld, const __global stored* restrict src, __global stored* restrict dest,
    const number alpha) {
  // The padding spreads a column over the banks.
  __local vector(TRA_WPT) tile[TRA_WPT][TRA_DIM][TRA_DIM + TRA_PAD];

  const int pitch = (uint)ld / TRA_WPT;
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int block_x = get_group_id(0);
#if TRA_SHUFFLE
  // Groups that run together lie on a diagonal, and so use different memory channels.
  const int blocks = get_num_groups(0);
  const int shifted = block_x + (int)get_group_id(1);
  const int block_y = shifted < blocks ? shifted : shifted - blocks;
#else
  const int block_y = get_group_id(1);
#endif

  const int from = (block_x * TRA_DIM + y) * ld + block_y * TRA_DIM + x;
  vector(TRA_WPT) square[TRA_WPT];
  UNROLL for (int w = 0; w < TRA_WPT; ++w) load_vector(TRA_WPT, square[w], src, from + w * pitch);
  UNROLL for (int w = 0; w < TRA_WPT; ++w) tile[w][y][x].whole = square[w].whole;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int w = 0; w < TRA_WPT; ++w) square[w].whole = tile[w][x][y].whole;

  const int to = (block_y * TRA_DIM + y) * ld + block_x * TRA_DIM + x;
  UNROLL for (int w = 0; w < TRA_WPT; ++w) {
    vector(TRA_WPT) column;
    UNROLL for (int e = 0; e < TRA_WPT; ++e) column.at[e] = multiply(alpha, square[e].at[w]);
    store_vector(TRA_WPT, dest, to + w * pitch, column);
  }
}
