// dest = alpha * transposed src, with zeros wherever dest is larger.
//
// A group turns a square in local memory, so that it both reads and writes along lines. A
// work-item moves PADTRA_WPT by PADTRA_WPT elements, PADTRA_TILE apart.
#define PADTRA_SIDE (PADTRA_TILE * PADTRA_WPT)

__kernel GROUP_SIZE(PADTRA_TILE, PADTRA_TILE) void TransposePadMatrix(
    const int src_one, const int src_two, const int src_ld, const int src_offset,
    const __global stored* restrict src, const int dest_one, const int dest_two, const int dest_ld,
    const int dest_offset, __global stored* restrict dest, const number alpha,
    const int do_conjugate) {
  // The padding spreads a column over the banks.
  __local number tile[PADTRA_SIDE][PADTRA_SIDE + PADTRA_PAD];

  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int first_i = get_group_id(0) * PADTRA_SIDE;
  const int first_j = get_group_id(1) * PADTRA_SIDE;

  // All loads come before any use, so that they are in flight together.
  number values[PADTRA_WPT][PADTRA_WPT];
  UNROLL for (int v = 0; v < PADTRA_WPT; ++v) {
    UNROLL for (int w = 0; w < PADTRA_WPT; ++w) {
      const int i = first_i + y + v * PADTRA_TILE;
      const int j = first_j + x + w * PADTRA_TILE;
      values[v][w] = i < src_two && j < src_one ? load(src, src_offset + i * src_ld + j) : ZERO;
    }
  }
  UNROLL for (int v = 0; v < PADTRA_WPT; ++v) {
    UNROLL for (int w = 0; w < PADTRA_WPT; ++w) {
      tile[y + v * PADTRA_TILE][x + w * PADTRA_TILE] = values[v][w];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLL for (int v = 0; v < PADTRA_WPT; ++v) {
    UNROLL for (int w = 0; w < PADTRA_WPT; ++w) {
      const int i = first_i + x + w * PADTRA_TILE;
      const int j = first_j + y + v * PADTRA_TILE;
      const number turned = tile[x + w * PADTRA_TILE][y + v * PADTRA_TILE];
      const number value = conjugate_if(do_conjugate, turned);
      if (i < dest_one && j < dest_two) {
        store(dest, dest_offset + j * dest_ld + i, multiply(alpha, value));
      }
    }
  }
}
