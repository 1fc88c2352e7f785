__kernel void copy(const __global stored* src, __global stored* dest, number alpha) {
  const int i = get_global_id(0);
  const number value = load(src, i);
  store(dest, i, multiply(alpha, value));
}
