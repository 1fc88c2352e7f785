// One work-item for each element of c, with dimension 0 along its lines.
//
// If `row_major`, all three matrices are. If not, a and c are column-major, and b row-major still.
__kernel void gemm(int row_major, int m, int n, int k, number alpha, const __global stored* a,
                   const __global stored* b, number beta, __global stored* c) {
  const int i = get_global_id(row_major ? 1 : 0);
  const int j = get_global_id(row_major ? 0 : 1);
  number sum = ZERO;
  for (int l = 0; l < k; ++l) {
    const number left = load(a, row_major ? i * k + l : l * m + i);
    const number right = load(b, l * n + j);
    sum += multiply(left, right);
  }
  const int place = row_major ? i * n + j : j * m + i;
  const number old = load(c, place);
  store(c, place, multiply(alpha, sum) + multiply(beta, old));
}
