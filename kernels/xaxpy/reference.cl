__kernel void axpy(number alpha, const __global stored* x, __global stored* y) {
  const int i = get_global_id(0);
  const number value = load(x, i);
  store(y, i, multiply(alpha, value) + load(y, i));
}
