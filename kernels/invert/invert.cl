// One step in inverting the diagonal blocks of a lower triangular matrix: from inverses of side 16
// towards inverses of side 32.
//
// A page is a square of side 32 on the diagonal. dest holds blocks of side `block_size`, one after
// another. The lower left quarter of each page in dest becomes that quarter of src, times the upper
// left quarter in dest. One group does one page, and one work-item one row. `current_size` is the
// side of a quarter, and must equal INTERNAL_BLOCK_SIZE.
#define QUARTER INTERNAL_BLOCK_SIZE

__kernel GROUP_SIZE(TMMWGSX, TMMWGSY) void TripleMatMul16Part1Lower(
    const int n, const __global stored* restrict src, const int a_offset, const int lda,
    __global stored* restrict dest, const int current_size, const int num_pages,
    const int block_size) {
  __local number inverse[QUARTER][QUARTER + LOCALPAD];

  const int i = get_local_id(1) * TMMWGSX + get_local_id(0);
  const int page = (int)get_group_id(1) % num_pages;
  const int diagonal = page * 2 * current_size;
  const int corner =
      diagonal / block_size * block_size * block_size + diagonal % block_size * (block_size + 1);

  const int src_row = diagonal + current_size + i;
  number row[QUARTER];
  UNROLL for (int l = 0; l < QUARTER; ++l) {
    row[l] = src_row < n ? load(src, a_offset + (diagonal + l) * lda + src_row) : ZERO;
    inverse[i][l] = load(dest, corner + l * block_size + i);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLL for (int j = 0; j < QUARTER; ++j) {
    number sum = ZERO;
    UNROLL for (int l = 0; l < QUARTER; ++l) sum = multiply_add(row[l], inverse[l][j], sum);
    store(dest, corner + j * block_size + current_size + i, sum);
  }
}
