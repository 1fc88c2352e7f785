// y = alpha * a * x + beta * y, at any size and in either layout.
//
// A work-item owns WPT1 rows, the global size apart. x passes through local memory WGS1 elements
// at a time, and a is loaded one batch of columns ahead of its use.
#define GEMV_BATCH (GEMV_IN_FLIGHT / WPT1 < WGS1 ? GEMV_IN_FLIGHT / WPT1 : WGS1)

INLINE void load_columns(number columns[GEMV_BATCH][WPT1], const __global stored* restrict a,
                         const int rows[WPT1], const int first, const int column_pitch) {
  UNROLL for (int c = 0; c < GEMV_BATCH; ++c) {
    UNROLL for (int w = 0; w < WPT1; ++w) {
      columns[c][w] = load(a, rows[w] + (first + c) * column_pitch);
    }
  }
}

__kernel GROUP_SIZE(WGS1, 1) void Xgemv(GEMV_ARGUMENTS) {
  __local number xs[WGS1];

  const int item = get_local_id(0);
  const int column_pitch = a_rotated ? 1 : a_ld;
  int rows[WPT1];
  number sums[WPT1];
  UNROLL for (int w = 0; w < WPT1; ++w) {
    // Items past the end repeat the last row, which spares the loops a guard.
    const int i = min((int)(w * get_global_size(0) + get_global_id(0)), m - 1);
    rows[w] = a_offset + i * (a_rotated ? a_ld : 1);
    sums[w] = ZERO;
  }

  const int staged = n - n % WGS1;
  number columns[GEMV_BATCH][WPT1];
  number next_x = ZERO;
  if (staged > 0) {
    next_x = load(x, x_offset + item * x_inc);
    load_columns(columns, a, rows, 0, column_pitch);
  }
  NO_UNROLL for (int start = 0; start < staged; start += WGS1) {
    xs[item] = next_x;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (start + WGS1 < staged) next_x = load(x, x_offset + (start + WGS1 + item) * x_inc);
    NO_UNROLL for (int batch = 0; batch < WGS1; batch += GEMV_BATCH) {
      UNROLL for (int c = 0; c < GEMV_BATCH; ++c) {
        UNROLL for (int w = 0; w < WPT1; ++w) {
          const number element = conjugate_if(do_conjugate, columns[c][w]);
          sums[w] = multiply_add(element, xs[batch + c], sums[w]);
        }
      }
      const int next = start + batch + GEMV_BATCH;
      if (next < staged) load_columns(columns, a, rows, next, column_pitch);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (int j = staged; j < n; ++j) {
    const number factor = load(x, x_offset + j * x_inc);
    UNROLL for (int w = 0; w < WPT1; ++w) {
      const number loaded = load(a, rows[w] + j * column_pitch);
      const number element = conjugate_if(do_conjugate, loaded);
      sums[w] = multiply_add(element, factor, sums[w]);
    }
  }

  UNROLL for (int w = 0; w < WPT1; ++w) {
    const int i = w * get_global_size(0) + get_global_id(0);
    if (i < m) update_y(y, y_offset + i * y_inc, alpha, sums[w], beta);
  }
}
