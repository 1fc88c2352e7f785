// c = alpha * a * b + beta * c, for matrices that whole tiles cover.
//
// A group of MDIMC by NDIMC work-items computes MWG by NWG elements of c, and each item keeps MWI
// by NWI of them in registers. MWG runs along the lines of c, in vectors of VWM.
//
//              a(i, l)     b(l, j)     c(i, j)
//   GEMMK=0    l * m + i   l * n + j   j * m + i
//   GEMMK=1    i * k + l   l * n + j   i * n + j
//
// b_offset counts vectors of VWN, and c_offset vectors of VWM.
#define MWI (MWG / MDIMC)
#define NWI (NWG / NDIMC)

// Each of `items` has `count` vectors of a line: interleaved with the others' if `strided`, else
// side by side. The two parts are kept apart so that the second becomes a constant in an address.
#define FIRST_VECTOR(strided, item, count) ((int)(item) * ((strided) ? 1 : (count)))
#define SPACING(strided, items) ((strided) ? (items) : 1)

// An item's position in the tile. Four consecutive items form a square, so that each vector of a
// and of b is read by a pair of them. NVIDIA's local memory serves such reads at twice the rate.
INLINE int2 position_in_tile(const uint item) {
  const uint square = item / 4;
  return (int2)(square % (MDIMC / 2) * 2 + item % 2, square / (MDIMC / 2) * 2 + item / 2 % 2);
}

// The line of c that belongs to sums[j], counted from the item's first.
#define LINE_OF(j) ((j) / VWN * SPACING(STRN, NDIMC) * VWN + (j) % VWN)

// All of c is loaded before any is stored: a load could not overtake a store that might overlap
// it, and would wait out the memory's latency each time. c is not read when beta is zero.
INLINE void update_c(__global stored* c, const int ld, const int2 position, const number alpha,
                     number sums[NWI][MWI], const number beta) {
  const int line = get_group_id(1) * NWG + FIRST_VECTOR(STRN, position.y, NWI / VWN) * VWN;
  const int column = get_group_id(0) * MWG + FIRST_VECTOR(STRM, position.x, MWI / VWM) * VWM;
  c = advance(c, line * ld + column);
  UNROLL for (int j = 0; j < NWI; ++j) {
    UNROLL for (int i = 0; i < MWI; ++i) sums[j][i] = multiply(alpha, sums[j][i]);
  }
  if (!is_zero(beta)) {
    UNROLL for (int j = 0; j < NWI; ++j) {
      UNROLL for (int v = 0; v < MWI / VWM; ++v) {
        vector(VWM) old;
        load_vector(VWM, old, advance(c, LINE_OF(j) * ld), v * SPACING(STRM, MDIMC));
        UNROLL for (int e = 0; e < VWM; ++e) {
          sums[j][v * VWM + e] = multiply_add(beta, old.at[e], sums[j][v * VWM + e]);
        }
      }
    }
  }
  UNROLL for (int j = 0; j < NWI; ++j) {
    UNROLL for (int v = 0; v < MWI / VWM; ++v) {
      vector(VWM) result;
      UNROLL for (int e = 0; e < VWM; ++e) result.at[e] = sums[j][v * VWM + e];
      store_vector(VWM, advance(c, LINE_OF(j) * ld), v * SPACING(STRM, MDIMC), result);
    }
  }
}

INLINE void add_outer_product(number sums[NWI][MWI], const number along[MWI],
                              const number across[NWI]) {
  UNROLL for (int j = 0; j < NWI; ++j) {
    UNROLL for (int i = 0; i < MWI; ++i) sums[j][i] = multiply_add(along[i], across[j], sums[j][i]);
  }
}

#if GEMMK == 0

// The sum over k goes in slabs of KWG lines. With SA or SB, an operand's slab passes through local
// memory: `fetch` loads an item's share of it into registers, and `stage` stores that share.
// `read` gives an item its part of one line, from there or else from global memory.
//
// For fetching, the items regroup as LOADERS along a line, each taking a few consecutive lines.
#define SHARE_LINES(LOADERS) (KWG * LOADERS / (MDIMC * NDIMC))
#define DEFINE_OPERAND(name, TILE, WIDTH, READERS, LOADERS, STRIDED, STAGED)                       \
  typedef struct {                                                                                 \
    vector(WIDTH) at[STAGED ? SHARE_LINES(LOADERS) : 1][TILE / WIDTH / LOADERS];                   \
  } name##_share;                                                                                  \
                                                                                                   \
  INLINE int name##_corner(const uint item, const int pitch) {                                     \
    return (int)(item / LOADERS) * SHARE_LINES(LOADERS) * pitch +                                  \
           FIRST_VECTOR(STRIDED, item % LOADERS, TILE / WIDTH / LOADERS);                          \
  }                                                                                                \
                                                                                                   \
  INLINE void fetch_##name(name##_share* share, const __global stored* slab, const int ld,         \
                           const uint item) {                                                      \
    slab = advance(slab, name##_corner(item, (uint)ld / WIDTH) * WIDTH);                           \
    UNROLL for (int l = 0; l < SHARE_LINES(LOADERS); ++l) {                                        \
      UNROLL for (int v = 0; v < TILE / WIDTH / LOADERS; ++v) {                                    \
        load_vector(WIDTH, share->at[l][v], advance(slab, l * ld), v * SPACING(STRIDED, LOADERS)); \
      }                                                                                            \
    }                                                                                              \
  }                                                                                                \
                                                                                                   \
  INLINE void stage_##name(__local vector(WIDTH)* slab, const name##_share* share,                 \
                           const uint item) {                                                      \
    slab += name##_corner(item, TILE / WIDTH);                                                     \
    UNROLL for (int l = 0; l < SHARE_LINES(LOADERS); ++l) {                                        \
      UNROLL for (int v = 0; v < TILE / WIDTH / LOADERS; ++v) {                                    \
        slab[l * TILE / WIDTH + v * SPACING(STRIDED, LOADERS)].whole = share->at[l][v].whole;      \
      }                                                                                            \
    }                                                                                              \
  }                                                                                                \
                                                                                                   \
  INLINE void read_##name(number* part, const __local vector(WIDTH)* staged,                       \
                          const __global stored* line) {                                           \
    UNROLL for (int v = 0; v < TILE / WIDTH / READERS; ++v) {                                      \
      vector(WIDTH) value;                                                                         \
      if (STAGED) {                                                                                \
        value.whole = staged[v * SPACING(STRIDED, READERS)].whole;                                 \
      } else {                                                                                     \
        load_vector(WIDTH, value, line, v * SPACING(STRIDED, READERS));                            \
      }                                                                                            \
      UNROLL for (int e = 0; e < WIDTH; ++e) part[v * WIDTH + e] = value.at[e];                    \
    }                                                                                              \
  }

DEFINE_OPERAND(a, MWG, VWM, MDIMC, MDIMA, STRM, SA)
DEFINE_OPERAND(b, NWG, VWN, NDIMC, NDIMB, STRN, SB)

// With room for two slabs, one is filled while the other is still read, which saves a barrier.
// NVIDIA's compiler needs a few of the 48 KiB for itself.
#define SLABS (2 * KWG * (SA * MWG + SB * NWG) * NUMBER_BYTES < 48 * 1024 ? 2 : 1)

// Nothing is `restrict`, and slabs are fetched before the barrier, which then holds the loads in
// place. Otherwise NVIDIA's compiler puts them off until just before their use.
__kernel GROUP_SIZE(MDIMC, NDIMC) void Xgemm(const int m, const int n, const int k,
                                             const number alpha, const number beta,
                                             const __global stored* a, const __global stored* b,
                                             __global stored* c, const int b_offset,
                                             const int c_offset) {
  __local vector(VWM) a_slabs[SLABS][SA ? KWG * MWG / VWM : 1];
  __local vector(VWN) b_slabs[SLABS][SB ? KWG * NWG / VWN : 1];

  const uint item = get_local_id(1) * MDIMC + get_local_id(0);
  const int2 position = position_in_tile(item);
  const int a_first = FIRST_VECTOR(STRM, position.x, MWI / VWM);
  const int b_first = FIRST_VECTOR(STRN, position.y, NWI / VWN);
  const __global stored* a_slab = advance(a, (int)get_group_id(0) * MWG);
  const __global stored* b_slab = advance(b, b_offset * VWN + (int)get_group_id(1) * NWG);

  a_share next_a;
  b_share next_b;
  if (SA) fetch_a(&next_a, a_slab, m, item);
  if (SB) fetch_b(&next_b, b_slab, n, item);

  // A line is multiplied only once the next is being read, so that there is always arithmetic to
  // do while waiting. The first product is one of zeros.
  number sums[NWI][MWI];
  number a_line[MWI];
  number b_line[NWI];
  UNROLL for (int i = 0; i < MWI; ++i) a_line[i] = ZERO;
  UNROLL for (int j = 0; j < NWI; ++j) {
    b_line[j] = ZERO;
    UNROLL for (int i = 0; i < MWI; ++i) sums[j][i] = ZERO;
  }

  int current = 0;
  NO_UNROLL for (int left = k; left > 0; left -= KWG) {
    if (SA) stage_a(a_slabs[current], &next_a, item);
    if (SB) stage_b(b_slabs[current], &next_b, item);
    if (left > KWG) {
      if (SA) fetch_a(&next_a, advance(a_slab, KWG * m), m, item);
      if (SB) fetch_b(&next_b, advance(b_slab, KWG * n), n, item);
    }
#if SA || SB
    barrier(CLK_LOCAL_MEM_FENCE);
#endif

    NO_UNROLL for (int first = 0; first < KWG; first += KWI) {
      const __local vector(VWM)* a_staged = a_slabs[current] + a_first + first * (MWG / VWM);
      const __local vector(VWN)* b_staged = b_slabs[current] + b_first + first * (NWG / VWN);
      const __global stored* a_lines = advance(a_slab, first * m + a_first * VWM);
      const __global stored* b_lines = advance(b_slab, first * n + b_first * VWN);
      UNROLL for (int l = 0; l < KWI; ++l) {
        number a_ahead[MWI];
        number b_ahead[NWI];
        read_a(a_ahead, a_staged + l * (MWG / VWM), advance(a_lines, l * m));
        read_b(b_ahead, b_staged + l * (NWG / VWN), advance(b_lines, l * n));
        add_outer_product(sums, a_line, b_line);
        UNROLL for (int i = 0; i < MWI; ++i) a_line[i] = a_ahead[i];
        UNROLL for (int j = 0; j < NWI; ++j) b_line[j] = b_ahead[j];
      }
    }

    a_slab = advance(a_slab, KWG * m);
    b_slab = advance(b_slab, KWG * n);
#if SLABS == 2
    current = 1 - current;
#else
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }
  add_outer_product(sums, a_line, b_line);

  update_c(advance(c, c_offset * VWM), m, position, alpha, sums, beta);
}

#else

// No local memory: each step loads NWI rows of a, KREG long, and KREG lines of b into registers.
// The rows of a are read in vectors of VWN, and b in vectors of VWM, to which it must be aligned.
__kernel GROUP_SIZE(MDIMC, NDIMC) void Xgemm(const int m, const int n, const int k,
                                             const number alpha, const number beta,
                                             const __global stored* restrict a,
                                             const __global stored* restrict b,
                                             __global stored* restrict c, const int b_offset,
                                             const int c_offset) {
  const int2 position = position_in_tile(get_local_id(1) * MDIMC + get_local_id(0));
  const __global stored* rows = advance(a, ((int)get_group_id(1) * NWG + position.y * NWI) * k);
  const __global stored* lines =
      advance(b, b_offset * VWN + (int)get_group_id(0) * MWG + position.x * MWI);

  number sums[NWI][MWI];
  UNROLL for (int j = 0; j < NWI; ++j) {
    UNROLL for (int i = 0; i < MWI; ++i) sums[j][i] = ZERO;
  }

  NO_UNROLL for (int left = k; left > 0; left -= KREG) {
    number a_parts[KREG][NWI];
    UNROLL for (int j = 0; j < NWI; ++j) {
      UNROLL for (int v = 0; v < KREG / VWN; ++v) {
        vector(VWN) value;
        load_vector(VWN, value, advance(rows, j * k), v);
        UNROLL for (int e = 0; e < VWN; ++e) a_parts[v * VWN + e][j] = value.at[e];
      }
    }
    UNROLL for (int l = 0; l < KREG; ++l) {
      number b_part[MWI];
      UNROLL for (int v = 0; v < MWI / VWM; ++v) {
        vector(VWM) value;
        load_vector(VWM, value, advance(lines, l * n), v);
        UNROLL for (int e = 0; e < VWM; ++e) b_part[v * VWM + e] = value.at[e];
      }
      add_outer_product(sums, b_part, a_parts[l]);
    }
    rows = advance(rows, KREG);
    lines = advance(lines, KREG * n);
  }

  update_c(advance(c, c_offset * VWM), n, position, alpha, sums, beta);
}

#endif
