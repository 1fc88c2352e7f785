// Each element needs all those before it, so this is one work-item.
__kernel void trsv(int n, const __global stored* a, __global stored* x) {
  for (int i = 0; i < n; ++i) {
    number sum = ZERO;
    for (int j = 0; j < i; ++j) {
      const number left = load(a, i * n + j);
      const number right = load(x, j);
      sum += multiply(left, right);
    }
    const number rest = load(x, i) - sum;
    const number diagonal = load(a, i * n + i);
    store(x, i, divide(rest, diagonal));
  }
}
