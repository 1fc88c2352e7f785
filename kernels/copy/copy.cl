// dest = alpha * src, for matrices that whole work-groups cover.
//
// A work-item moves one vector of COPY_VW elements in each of COPY_WPT lines.
__kernel GROUP_SIZE(COPY_DIMX, COPY_DIMY) void CopyMatrixFast(
    const int ld, const __global stored* restrict src, __global stored* restrict dest,
    const number alpha) {
  const int pitch = (uint)ld / COPY_VW;
  const int first_line = get_group_id(1) * COPY_WPT * COPY_DIMY + get_local_id(1);
  const int first = first_line * pitch + (int)get_global_id(0);

  // All loads come before any store, so that they are in flight together.
  vector(COPY_VW) values[COPY_WPT];
  UNROLL for (int w = 0; w < COPY_WPT; ++w) {
    load_vector(COPY_VW, values[w], src, first + w * COPY_DIMY * pitch);
  }
  UNROLL for (int w = 0; w < COPY_WPT; ++w) {
    UNROLL for (int e = 0; e < COPY_VW; ++e) values[w].at[e] = multiply(alpha, values[w].at[e]);
    store_vector(COPY_VW, dest, first + w * COPY_DIMY * pitch, values[w]);
  }
}
