// The dot product of x and y, in two launches: Xdot leaves one sum for each of its 2 * WGS2
// groups, and XdotEpilogue adds those up.

// How many terms a work-item loads before it uses the first.
#define DOT_BATCH 4

// Leaves the sum of all items' values in sums[0], for item 0. `count` is a power of two.
INLINE void sum_over_group(__local number* sums, const int count, const number value) {
  const int item = get_local_id(0);
  sums[item] = value;
  for (int distance = count / 2; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < distance) sums[item] += sums[item + distance];
  }
}

__kernel GROUP_SIZE(WGS1, 1) void Xdot(const int n, const __global stored* restrict x,
                                       const int x_offset, const int x_inc,
                                       const __global stored* restrict y, const int y_offset,
                                       const int y_inc, __global stored* restrict output,
                                       const int do_conjugate) {
  __local number sums[WGS1];

  const int items = get_global_size(0);
  number sum = ZERO;
  NO_UNROLL for (int first = get_global_id(0); first < n; first += DOT_BATCH * items) {
    number xs[DOT_BATCH];
    number ys[DOT_BATCH];
    UNROLL for (int w = 0; w < DOT_BATCH; ++w) {
      const int i = first + w * items;
      xs[w] = i < n ? load(x, x_offset + i * x_inc) : ZERO;
      ys[w] = i < n ? load(y, y_offset + i * y_inc) : ZERO;
    }
    UNROLL for (int w = 0; w < DOT_BATCH; ++w) {
      const number factor = conjugate_if(do_conjugate, xs[w]);
      sum = multiply_add(factor, ys[w], sum);
    }
  }

  sum_over_group(sums, WGS1, sum);
  if (get_local_id(0) == 0) store(output, get_group_id(0), sums[0]);
}

__kernel GROUP_SIZE(WGS2, 1) void XdotEpilogue(const __global stored* restrict input,
                                               __global stored* restrict result,
                                               const int result_offset) {
  __local number sums[WGS2];

  const int item = get_local_id(0);
  sum_over_group(sums, WGS2, load(input, item) + load(input, item + WGS2));
  if (item == 0) store(result, result_offset, sums[0]);
}
