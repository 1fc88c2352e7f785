// The parts of a matrix product that works on square tiles of side WGD, at any size and alignment.
//
// A group of MDIMCD by NDIMCD work-items computes one tile of the result, and each item a block of
// MWID by NWID. The operands' tiles lie in local memory as they do in global memory, with PADA and
// PADB more elements to a line. An item fetches its share of the next tiles into registers while
// the present ones are multiplied.
#define MWID (WGD / MDIMCD)
#define NWID (WGD / NDIMCD)
#define A_PITCH (WGD + PADA)
#define B_PITCH (WGD + PADB)

// For fetching, the items regroup as `loaders` along a line. Each takes a run of adjacent elements
// in a few consecutive lines.
#define TILE_SHARE (MWID * NWID)
#define RUN_LENGTH(loaders) (WGD / (loaders))
#define RUN_COUNT(loaders) (TILE_SHARE / RUN_LENGTH(loaders))

INLINE uint direct_item(void) { return get_local_id(1) * MDIMCD + get_local_id(0); }

// The first element of the item's share: x along a line, and y across.
INLINE int2 share_corner(const int loaders) {
  return (int2)(direct_item() % loaders * RUN_LENGTH(loaders),
                direct_item() / loaders * RUN_COUNT(loaders));
}

// Defines a function that fetches a share of the tile at `offset`, where `length` elements of a
// line and `lines` lines are left of the matrix. Past those it gives zeros.
#define DEFINE_FETCH(name, WIDTH, LOADERS)                                                        \
  INLINE void name(number share[TILE_SHARE], const __global stored* matrix, const int offset,     \
                   const int ld, const int length, const int lines) {                             \
    const int2 corner = share_corner(LOADERS);                                                    \
    const int first = offset + corner.y * ld + corner.x;                                          \
    if (length >= WGD && lines >= WGD && (offset | ld) % WIDTH == 0) {                            \
      UNROLL for (int s = 0; s < TILE_SHARE; s += WIDTH) {                                        \
        vector(WIDTH) value;                                                                      \
        load_vector(WIDTH, value, advance(matrix, first + s / RUN_LENGTH(LOADERS) * ld),          \
                    s % RUN_LENGTH(LOADERS) / WIDTH);                                             \
        UNROLL for (int e = 0; e < WIDTH; ++e) share[s + e] = value.at[e];                        \
      }                                                                                           \
    } else {                                                                                      \
      UNROLL for (int s = 0; s < TILE_SHARE; ++s) {                                               \
        const int x = s % RUN_LENGTH(LOADERS);                                                    \
        const int y = s / RUN_LENGTH(LOADERS);                                                    \
        const bool inside = corner.x + x < length && corner.y + y < lines;                        \
        share[s] = inside ? load(matrix, first + y * ld + x) : ZERO;                              \
      }                                                                                           \
    }                                                                                             \
  }

DEFINE_FETCH(fetch_a_tile, VWMD, MDIMAD)
DEFINE_FETCH(fetch_b_tile, VWND, NDIMBD)

INLINE void stage_tile(__local number* tile, const int pitch, const int loaders,
                       const number share[TILE_SHARE], const int do_conjugate) {
  const int2 corner = share_corner(loaders);
  __local number* first = tile + corner.y * pitch + corner.x;
  UNROLL for (int s = 0; s < TILE_SHARE; ++s) {
    first[s / RUN_LENGTH(loaders) * pitch + s % RUN_LENGTH(loaders)] =
        conjugate_if(do_conjugate, share[s]);
  }
}

INLINE void clear_block(number sums[MWID][NWID]) {
  UNROLL for (int i = 0; i < MWID; ++i) {
    UNROLL for (int j = 0; j < NWID; ++j) sums[i][j] = ZERO;
  }
}

// a(i, l) is a[i * a_steps.x + l * a_steps.y], and b(l, j) is b[j * b_steps.x + l * b_steps.y].
INLINE void multiply_tiles(number sums[MWID][NWID], const __local number* a, const int2 a_steps,
                           const __local number* b, const int2 b_steps) {
  NO_UNROLL for (int first = 0; first < WGD; first += KWID) {
    UNROLL for (int l = 0; l < KWID; ++l) {
      number b_part[NWID];
      UNROLL for (int j = 0; j < NWID; ++j) b_part[j] = b[j * b_steps.x + (first + l) * b_steps.y];
      UNROLL for (int i = 0; i < MWID; ++i) {
        const number factor = a[i * a_steps.x + (first + l) * a_steps.y];
        UNROLL for (int j = 0; j < NWID; ++j) {
          sums[i][j] = multiply_add(factor, b_part[j], sums[i][j]);
        }
      }
    }
  }
}
