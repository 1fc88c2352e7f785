// One work-item for each element of c, which is element x of line y.
//
// If `row_major`, all three matrices are. If not, a and c are column-major, and b row-major still.
// Either way, one operand's lines run along those of c.
__kernel void gemm(int row_major, int m, int n, int k, number alpha, const __global stored* a,
                   const __global stored* b, number beta, __global stored* c) {
  const long width = row_major ? n : m;
  const __global stored* along = row_major ? b : a;
  const __global stored* across = row_major ? a : b;
  number sum = ZERO;
  for (int l = 0; l < k; ++l) {
    const size_t x = get_global_id(0);
    const size_t y = get_global_id(1);
    const number left = load(along, l * width + x);
    const number right = load(across, row_major ? y * k + l : (size_t)l * n + y);
    sum += multiply(left, right);
    // In step, a processor's items follow the lines, which is many times faster than down columns.
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  const size_t place = get_global_id(1) * width + get_global_id(0);
  const number old = load(c, place);
  store(c, place, multiply(alpha, sum) + multiply(beta, old));
}
