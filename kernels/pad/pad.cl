// dest = alpha * src, with zeros wherever dest is larger than src.
//
// A work-item moves PAD_WPTX by PAD_WPTY elements, a work-group's width apart so that neighbouring
// items touch neighbouring memory.
__kernel GROUP_SIZE(PAD_DIMX, PAD_DIMY) void CopyPadMatrix(
    const int src_one, const int src_two, const int src_ld, const int src_offset,
    const __global stored* restrict src, const int dest_one, const int dest_two, const int dest_ld,
    const int dest_offset, __global stored* restrict dest, const number alpha,
    const int do_conjugate) {
  const int first_i = get_group_id(0) * PAD_WPTX * PAD_DIMX + get_local_id(0);
  const int first_j = get_group_id(1) * PAD_WPTY * PAD_DIMY + get_local_id(1);

  // All loads come before any store, so that they are in flight together.
  number values[PAD_WPTY][PAD_WPTX];
  UNROLL for (int y = 0; y < PAD_WPTY; ++y) {
    UNROLL for (int x = 0; x < PAD_WPTX; ++x) {
      const int i = first_i + x * PAD_DIMX;
      const int j = first_j + y * PAD_DIMY;
      values[y][x] = i < src_one && j < src_two ? load(src, src_offset + j * src_ld + i) : ZERO;
    }
  }

  UNROLL for (int y = 0; y < PAD_WPTY; ++y) {
    UNROLL for (int x = 0; x < PAD_WPTX; ++x) {
      const int i = first_i + x * PAD_DIMX;
      const int j = first_j + y * PAD_DIMY;
      const number value = conjugate_if(do_conjugate, values[y][x]);
      if (i < dest_one && j < dest_two) {
        store(dest, dest_offset + j * dest_ld + i, multiply(alpha, value));
      }
    }
  }
}
