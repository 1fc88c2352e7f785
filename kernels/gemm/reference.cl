// Element (row, column) of op(matrix).
number element(const __global stored* matrix, long start, int ld, int transpose, long row,
               long column) {
  const number value = load(matrix, start + (transpose ? row * ld + column : column * ld + row));
  return conjugate_if(transpose == 2, value);
}

// One work-item for each element of c.
__kernel void product(int k, int transpose_a, int transpose_b, number alpha,
                      const __global stored* a, long a_offset, int lda, long a_stride,
                      const __global stored* b, long b_offset, int ldb, long b_stride, number beta,
                      __global stored* c, long c_offset, int ldc, long c_stride) {
  const long row = get_global_id(0);
  const long column = get_global_id(1);
  const long index = get_global_id(2);
  number sum = ZERO;
  for (int l = 0; l < k; ++l) {
    const number left = element(a, a_offset + index * a_stride, lda, transpose_a, row, l);
    const number right = element(b, b_offset + index * b_stride, ldb, transpose_b, l, column);
    sum += multiply(left, right);
    // In step, a processor's items go down the columns, which is many times faster than along rows.
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  const long place = c_offset + index * c_stride + column * ldc + row;
  const number old = is_zero(beta) ? ZERO : load(c, place);
  store(c, place, multiply(alpha, sum) + multiply(beta, old));
}
