// Solves a * x = b in place by forward substitution, in one work-group. a is row-major and lower
// triangular, with n rows, at most TRSV_BLOCK_SIZE. A work-item owns one row.
__kernel GROUP_SIZE(TRSV_BLOCK_SIZE, 1) void SubstituteForward(
    const int n, const __global stored* restrict a, const int a_offset, const int a_ld,
    __global stored* restrict x, const int x_offset) {
  // The padding spreads a column over the banks.
  __local number block[TRSV_BLOCK_SIZE][TRSV_BLOCK_SIZE + 1];
  __local number solved[TRSV_BLOCK_SIZE];

  const int item = get_local_id(0);
  UNROLL for (int i = 0; i < TRSV_BLOCK_SIZE; ++i) {
    block[i][item] = i < n && item <= i ? load(a, a_offset + i * a_ld + item) : ZERO;
  }
  number rest = item < n ? load(x, x_offset + item) : ZERO;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int j = 0; j < n; ++j) {
    if (item == j) solved[j] = divide(rest, block[j][j]);
    barrier(CLK_LOCAL_MEM_FENCE);
    rest -= multiply(block[item][j], solved[j]);
  }
  if (item < n) store(x, x_offset + item, solved[item]);
}
