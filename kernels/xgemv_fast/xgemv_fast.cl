// y = alpha * a * x + beta * y, for contiguous columns that whole work-groups cover. a_offset and
// a_ld are multiples of VW2.
//
// A work-item owns WPT2 adjacent rows, which it loads as vectors of VW2, one batch of columns ahead
// of their use. x passes through local memory WGS2 elements at a time.
#define FAST_BATCH (GEMV_IN_FLIGHT / WPT2 < WGS2 ? GEMV_IN_FLIGHT / WPT2 : WGS2)
#define FAST_VECTORS (WPT2 / VW2)

INLINE void load_vector_columns(vector(VW2) columns[FAST_BATCH][FAST_VECTORS],
                                const __global stored* restrict rows, const int first,
                                const int a_ld) {
  const int pitch = (uint)a_ld / VW2;
  UNROLL for (int c = 0; c < FAST_BATCH; ++c) {
    UNROLL for (int v = 0; v < FAST_VECTORS; ++v) {
      load_vector(VW2, columns[c][v], rows, (first + c) * pitch + v);
    }
  }
}

__kernel GROUP_SIZE(WGS2, 1) void XgemvFast(GEMV_ARGUMENTS) {
  __local number xs[WGS2];

  const int item = get_local_id(0);
  const int first_row = get_global_id(0) * WPT2;
  const __global stored* rows = advance(a, a_offset + first_row);
  number sums[WPT2];
  UNROLL for (int w = 0; w < WPT2; ++w) sums[w] = ZERO;

  number next_x = load(x, x_offset + item * x_inc);
  vector(VW2) columns[FAST_BATCH][FAST_VECTORS];
  load_vector_columns(columns, rows, 0, a_ld);
  NO_UNROLL for (int start = 0; start < n; start += WGS2) {
    xs[item] = next_x;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (start + WGS2 < n) next_x = load(x, x_offset + (start + WGS2 + item) * x_inc);
    NO_UNROLL for (int batch = 0; batch < WGS2; batch += FAST_BATCH) {
      UNROLL for (int c = 0; c < FAST_BATCH; ++c) {
        UNROLL for (int w = 0; w < WPT2; ++w) {
          const number element = conjugate_if(do_conjugate, columns[c][w / VW2].at[w % VW2]);
          sums[w] = multiply_add(element, xs[batch + c], sums[w]);
        }
      }
      const int next = start + batch + FAST_BATCH;
      if (next < n) load_vector_columns(columns, rows, next, a_ld);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  UNROLL for (int w = 0; w < WPT2; ++w) {
    update_y(y, y_offset + (first_row + w) * y_inc, alpha, sums[w], beta);
  }
}
