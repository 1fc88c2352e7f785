// c = alpha * op(a) * op(b) + beta * c, for a batch of column-major matrices of any size.
//
// A group computes a tile of TILE_M by TILE_N elements of one c, over one part of k. With several
// parts, the sums go to `scratch`, and add_parts finishes them. docs/gemm.md has the whole method.

#if IS_COMPLEX
#define ONE ((number)(1, 0))
#else
#define ONE 1
#endif

// Groups are numbered in one dimension, where drivers allow the most: [batch][parts][tiles].
__kernel GROUP_SIZE(ITEMS, 1) void gemm(
    const int m, const int n, const int k, const number alpha,
    const __global stored* a, const long a_offset, const int lda, const long a_stride,
    const __global stored* b, const long b_offset, const int ldb, const long b_stride,
    const number beta, __global stored* c, const long c_offset, const int ldc, const long c_stride,
    __global number* scratch, const int parts, const int part_length) {
  __local vector(WIDEST) memory[MOST(SLABS * SLAB_SIZE, SLICES * COLUMNS_SIZE) / WIDEST];
  __local number* staged = (__local number*)memory;

  // The remainder tells the compiler the range.
  const uint item = (uint)get_local_id(0) % ITEMS;
  const uint group = get_group_id(0);
  const uint tiles_m = (uint)(m - 1) / TILE_M + 1;
  const uint tiles_n = (uint)(n - 1) / TILE_N + 1;
  const uint layer = group / tiles_m / tiles_n;
  const uint product = layer / parts;
  const int first_k = layer % parts * part_length;

  // The group writes from `own` on. A tile that would cross the edge of c moves back to `corner`,
  // and repeats some of its neighbour's sums, which is quicker than checking every load.
  const int2 own = (int2)(group % tiles_m * TILE_M, group / tiles_m % tiles_n * TILE_N);
  const int2 corner = (int2)(max(0, min(own.x, m - TILE_M)), max(0, min(own.y, n - TILE_N)));

  operand a_tile;
  operand b_tile;
  open_operand(&a_tile, TILE_M, TRANSPOSE_A != 0, advance(a, a_offset + product * a_stride), lda,
               corner.x, m, first_k, item);
  open_operand(&b_tile, TILE_N, TRANSPOSE_B == 0, advance(b, b_offset + product * b_stride), ldb,
               corner.y, n, first_k, item);

  // As in BLAS, a and b are not read if alpha is zero.
  number sums[WORK_N][WORK_M];
  const int length = is_zero(alpha) ? 0 : min(part_length, k - first_k);
  sum_products(sums, &a_tile, &b_tile, length, staged, item);

  target to = {advance(c, c_offset + product * c_stride + (long)corner.y * ldc + corner.x), ldc,
               alpha, beta, false};
  if (parts > 1) {
    to.start = (__global stored*)(scratch + (layer * n + corner.y) * m + corner.x);
    to.ld = m;
    to.alpha = ONE;
    to.beta = ZERO;
    to.holds_floats = PRECISION == 16;
  }

  const bool is_direct = SLICES == 1 && m - own.x >= TILE_M && n - own.y >= TILE_N &&
                         !to.holds_floats && is_aligned(to.start, to.ld, WIDTH_M);
  NO_UNROLL for (int j = 0; j < (is_direct ? 0 : min(WORK_N, n)); ++j) {
    barrier(CLK_LOCAL_MEM_FENCE);
    share_column(staged, sums, j, item);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < COLUMNS_SIZE) {
      finish_column(&to, staged, j, own - corner, (int2)(m, n) - corner, item);
    }
  }
  if (is_direct) write_directly(&to, sums, item);
}

// One item for each element of the batch's c. `scratch` is [batch][parts][n][m]. Only small
// products are split, so 32 bits index it.
__kernel void add_parts(const int m, const int n, const int batch, const number alpha,
                        const __global number* scratch, const int parts, const number beta,
                        __global stored* c, const long c_offset, const int ldc,
                        const long c_stride) {
  const uint area = m * n;
  const uint product = (uint)get_global_id(0) / area;
  const uint element = (uint)get_global_id(0) % area;
  if (product >= batch) return;

  scratch += product * parts * area + element;
  number total = ZERO;
  _Pragma("unroll 8") for (int part = 0; part < parts; ++part) total += scratch[part * area];
  total = multiply(alpha, total);

  c = advance(c, c_offset + product * c_stride + (long)(element / m) * ldc + element % m);
  if (!is_zero(beta)) {
    const number old = load(c, 0);
    total = multiply_add(beta, old, total);
  }
  store(c, 0, total);
}
