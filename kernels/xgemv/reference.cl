// Element (i, j) of a is at i * row_pitch + j * column_pitch.
__kernel void gemv(int n, number alpha, const __global stored* a, int row_pitch, int column_pitch,
                   const __global stored* x, number beta, __global stored* y) {
  const int i = get_global_id(0);
  number sum = ZERO;
  for (int j = 0; j < n; ++j) {
    const number left = load(a, i * row_pitch + j * column_pitch);
    const number right = load(x, j);
    sum += multiply(left, right);
  }
  const number old = load(y, i);
  store(y, i, multiply(alpha, sum) + multiply(beta, old));
}
