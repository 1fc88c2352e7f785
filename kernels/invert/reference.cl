// Element (i, j) of the lower left quarter of one page, which is dimension 2.
__kernel void multiply_quarters(int n, int m, const __global stored* src, __global stored* dest) {
  const int i = get_global_id(0);
  const int j = get_global_id(1);
  const int page = get_global_id(2);
  const int pages_per_block = m / 32;
  const int corner = page / pages_per_block * m * m + page % pages_per_block * 32 * (m + 1);
  number sum = ZERO;
  if (32 * page + 16 + i < n) {
    for (int l = 0; l < 16; ++l) {
      const number left = load(src, 32 * page * (n + 1) + 16 + i + l * n);
      const number right = load(dest, corner + l + j * m);
      sum += multiply(left, right);
    }
  }
  store(dest, corner + 16 + i + j * m, sum);
}
