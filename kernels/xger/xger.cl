// a += alpha * x * transposed y, where x runs along the lines of a.
//
// A work-item keeps WPT elements each of x and y, the global size apart, and updates their WPT by
// WPT products. Nothing is conjugated, so `is_rowmajor` makes no difference.
__kernel GROUP_SIZE(WGS1, WGS2) void Xger(const int max1, const int max2, const number alpha,
                                          const __global stored* restrict x, const int x_offset,
                                          const int x_inc, const __global stored* restrict y,
                                          const int y_offset, const int y_inc,
                                          __global stored* restrict a, const int a_offset,
                                          const int a_ld, const int is_rowmajor) {
  int is[WPT];
  int js[WPT];
  number xs[WPT];
  number ys[WPT];
  UNROLL for (int w = 0; w < WPT; ++w) {
    is[w] = w * get_global_size(0) + get_global_id(0);
    js[w] = w * get_global_size(1) + get_global_id(1);
    xs[w] = is[w] < max1 ? load(x, x_offset + is[w] * x_inc) : ZERO;
    ys[w] = js[w] < max2 ? load(y, y_offset + js[w] * y_inc) : ZERO;
  }

  // All loads come before any store, so that they are in flight together.
  number old[WPT][WPT];
  UNROLL for (int v = 0; v < WPT; ++v) {
    UNROLL for (int w = 0; w < WPT; ++w) {
      old[v][w] = is[w] < max1 && js[v] < max2 ? load(a, a_offset + js[v] * a_ld + is[w]) : ZERO;
    }
  }
  UNROLL for (int v = 0; v < WPT; ++v) {
    const number factor = multiply(alpha, ys[v]);
    UNROLL for (int w = 0; w < WPT; ++w) {
      if (is[w] < max1 && js[v] < max2) {
        store(a, a_offset + js[v] * a_ld + is[w], multiply_add(factor, xs[w], old[v][w]));
      }
    }
  }
}
