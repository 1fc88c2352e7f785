// y = A x for a matrix in compressed rows. LANES work-items share each row.
__kernel void sparse_product(int rows, const __global int* row_starts,
                             const __global ushort* columns, const __global float* values,
                             const __global float* x, __global float* y) {
  __local float sums[GROUP];
  const int item = get_local_id(0);
  const int row = get_global_id(0) / LANES;
  const int lane = item % LANES;

  float sum = 0;
  if (row < rows) {
    for (int i = row_starts[row] + lane; i < row_starts[row + 1]; i += LANES) {
      sum = MULTIPLY_ADD(values[i], x[columns[i]], sum);
    }
  }
  sums[item] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (row < rows && lane == 0) {
    for (int other = 1; other < LANES; ++other) sum += sums[item + other];
    y[row] = sum;
  }
}
