// One running sum of millions of terms would be less accurate than the kernels that it checks, so
// this sums in parts. They are kept as numbers, which in half precision are wider than elements.
__kernel void sum_parts(int n, const __global stored* x, const __global stored* y,
                        __global number* parts) {
  number sum = ZERO;
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    const number left = load(x, i);
    const number right = load(y, i);
    sum += multiply(left, right);
  }
  parts[get_global_id(0)] = sum;
}

__kernel void add_parts(int count, const __global number* parts, __global stored* result) {
  number sum = ZERO;
  for (int i = 0; i < count; ++i) sum += parts[i];
  store(result, 0, sum);
}
