__kernel void pad(int m, const __global stored* src, __global stored* dest, number alpha) {
  const int i = get_global_id(0);
  const int j = get_global_id(1);
  const number value = load(src, j * m + i);
  store(dest, j * m + i, multiply(alpha, value));
}
