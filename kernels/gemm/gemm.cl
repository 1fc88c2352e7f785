// c = alpha * op(a) * op(b) + beta * c, for a batch of column-major matrices of any size.
//
// Each group computes one tile, by the method that METHOD chooses: see tile.cl. If k is split into
// several parts, the sums go to `scratch`, and add_parts finishes them.

#if IS_COMPLEX
#define ONE ((number)(1, 0))
#else
#define ONE 1
#endif

// Tiles are taken row by row in bands of this many columns, so that those in progress share the
// most of a and b in the cache. Only matrix units are fast enough to need it.
#define BAND (METHOD >= METHOD_MMA ? LEAST(16, 2048 / TILE_N) : 1)

// NVIDIA's compiler puts a byte of its own first. Asynchronous copies run at half speed unless they
// fill whole lines of 128 bytes, and wgmma's order of bytes repeats after 1024.
#define LOCAL_ALIGNMENT (METHOD == METHOD_WGMMA ? 1024 : METHOD == METHOD_MMA ? 128 : 16)

// The first row and column of tile number `index`.
INLINE int2 start_of_tile(const uint index, const uint tiles_m, const uint tiles_n) {
  const uint first = index / (BAND * tiles_m) * BAND;
  const uint width = BAND == 1 ? 1 : min((uint)BAND, tiles_n - first);
  const uint in_band = index - first * tiles_m;
  return (int2)(in_band / width * TILE_M, (first + in_band % width) * TILE_N);
}

// Groups are numbered in one dimension, where drivers allow the most: [batch][parts][tiles].
__kernel GROUP_SIZE(ITEMS, 1) void gemm(
    const int m, const int n, const int k, const number alpha,
    const __global stored* a, const long a_offset, const int lda, const long a_stride,
    const __global stored* b, const long b_offset, const int ldb, const long b_stride,
    const number beta, __global stored* c, const long c_offset, const int ldc, const long c_stride,
    __global number* scratch, const int parts, const int part_length) {
#if METHOD == METHOD_DIRECT
  __local uchar* memory = 0;
#else
  __local uint4 vectors[LOCAL_BYTES / 16] __attribute__((aligned(LOCAL_ALIGNMENT)));
  __local uchar* memory = (__local uchar*)vectors;
#endif

  // The remainder tells the compiler the range.
  const uint item = (uint)get_local_id(0) % ITEMS;
  const uint group = get_group_id(0);
  const uint tiles_m = (uint)(m - 1) / TILE_M + 1;
  const uint tiles_n = (uint)(n - 1) / TILE_N + 1;
  const uint layer = group / (tiles_m * tiles_n);
  const uint product = layer / parts;
  const int first_k = layer % parts * part_length;

  // The group writes from `own` on. In the local method, a tile that would cross the edge of c
  // moves back to `corner`. Repeating a neighbour's sums is quicker than checking every load.
  const int2 size = (int2)(m, n);
  const int2 own = start_of_tile(group % (tiles_m * tiles_n), tiles_m, tiles_n);
  const int2 last = max(size - (int2)(TILE_M, TILE_N), (int2)(0, 0));
  const int2 corner = METHOD == METHOD_LOCAL ? min(own, last) : own;

  a = advance(a, a_offset + product * a_stride);
  b = advance(b, b_offset + product * b_stride);
  // As in BLAS, a and b are not read if alpha is zero.
  const tile_job job = {advance(a, distance_to(A_RUNS_ALONG_K, lda, corner.x, first_k)),
                        advance(b, distance_to(B_RUNS_ALONG_K, ldb, corner.y, first_k)),
                        lda,
                        ldb,
                        is_zero(alpha) ? 0 : min(part_length, k - first_k),
                        size - corner,
                        own - corner};
  tile_sums sums;
  sum_tile(sums, &job, memory, item);

  target to = {advance(c, c_offset + product * c_stride + (long)corner.y * ldc + corner.x), ldc,
               alpha, beta, false};
  if (parts > 1) {
    to.start = (__global stored*)(scratch + (layer * n + corner.y) * m + corner.x);
    to.ld = m;
    to.alpha = ONE;
    to.beta = ZERO;
    to.holds_floats = PRECISION == 16;
  }
  write_tile(&to, sums, &job, memory, item);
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
