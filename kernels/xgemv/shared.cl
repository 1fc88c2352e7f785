// What the three kernels for y = alpha * a * x + beta * y have in common.
//
// a has m rows and n columns. Its columns are contiguous, or its rows if `a_rotated` is set. The
// last three arguments describe banded and triangular matrices, which these kernels do not take.
#define GEMV_ARGUMENTS                                                                      \
  const int m, const int n, const number alpha, const number beta, const int a_rotated,     \
      const __global stored* restrict a, const int a_offset, const int a_ld,                \
      const __global stored* restrict x, const int x_offset, const int x_inc,               \
      __global stored* y, const int y_offset, const int y_inc, const int do_conjugate,      \
      const int parameter, const int kl, const int ku

// With one work-item to a row there are too few items to hide the memory's latency, so each keeps
// this many elements of a in flight.
#define GEMV_IN_FLIGHT (256 / NUMBER_BYTES)

// y is not read when beta is zero, so it may hold anything.
INLINE void update_y(__global stored* y, const int index, const number alpha, const number sum,
                     const number beta) {
  const number old = is_zero(beta) ? ZERO : load(y, index);
  store(y, index, multiply_add(alpha, sum, multiply(beta, old)));
}
