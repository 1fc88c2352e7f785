// y += alpha * x, for contiguous vectors that whole work-groups cover.
//
// A work-item updates WPT vectors of VW elements, the global size apart.
__kernel GROUP_SIZE(WGS, 1) void XaxpyFastest(const int n, const number alpha,
                                              const __global stored* restrict x,
                                              __global stored* restrict y) {
  const int first = get_global_id(0);
  const int items = get_global_size(0);

  // All loads come before any store, so that they are in flight together.
  vector(VW) xs[WPT];
  vector(VW) ys[WPT];
  UNROLL for (int w = 0; w < WPT; ++w) {
    load_vector(VW, xs[w], x, first + w * items);
    load_vector(VW, ys[w], y, first + w * items);
  }
  UNROLL for (int w = 0; w < WPT; ++w) {
    UNROLL for (int e = 0; e < VW; ++e) ys[w].at[e] = multiply_add(alpha, xs[w].at[e], ys[w].at[e]);
    store_vector(VW, y, first + w * items, ys[w]);
  }
}
