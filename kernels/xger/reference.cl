__kernel void ger(int m, number alpha, const __global stored* x, const __global stored* y,
                  __global stored* a) {
  const int i = get_global_id(0);
  const int j = get_global_id(1);
  const number left = load(x, i);
  const number right = load(y, j);
  const number product = multiply(left, right);
  store(a, j * m + i, multiply(alpha, product) + load(a, j * m + i));
}
