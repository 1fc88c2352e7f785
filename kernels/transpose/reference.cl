// src has n lines of m elements, and dest m lines of n.
__kernel void transpose(int m, int n, const __global stored* src, __global stored* dest,
                        number alpha) {
  const int i = get_global_id(0);
  const int j = get_global_id(1);
  const number value = load(src, i * m + j);
  store(dest, j * n + i, multiply(alpha, value));
}
