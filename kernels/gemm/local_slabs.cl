// The local method: how a and b reach local memory. A group takes its rows of a and columns of b in
// slabs that are DEPTH long in k. `fetch` loads an item's share of a slab into registers, and
// `stage` stores that share. A staged slab has one line for each k, whatever the transposition.
#if METHOD == METHOD_LOCAL
#define ITEMS_M (TILE_M / WORK_M)
#define ITEMS_N (TILE_N / WORK_N)
#define ITEMS (ITEMS_M * ITEMS_N * SLICES)

// The elements in one load from a or b.
#if VECTORS
#define VECTOR WIDEST
#else
#define VECTOR 1
#endif

// The vectors in an item's share of the larger slab.
#define SHARE MOST(1, MOST(TILE_M, TILE_N) * DEPTH / VECTOR / ITEMS)

// Where line `l` of a staged slab starts. A gap after every VECTOR lines spreads the stores of a
// slab that is being transposed over the banks of local memory.
#define GAP (WIDEST * MOST(1, 8 * VECTOR / DEPTH))
#define LINE(tile, l) ((l) * (tile) + (l) / VECTOR * GAP)

// One group's view of a or b. `tile` and `runs_along_k` are constants once all is inlined.
typedef struct {
  int tile;
  bool runs_along_k;
  int ld;
  int extent;  // the rows or columns from the tile's first to the matrix's end
  bool has_vectors;
  const __global stored* next;  // this item's first element of the next slab
} operand;

INLINE uint vectors_in(const operand* matrix) {
  return matrix->tile * DEPTH / VECTOR;
}

// The place of a slab's vector number `index`: x counts elements in memory, and y counts in `ld`.
// All sizes are powers of two, so the place of `item + i * ITEMS` is the sum of the two places.
// Items beyond a small slab fetch its vectors again, since a branch crashes PoCL 5's compiler.
INLINE int2 place_in_slab(const operand* matrix, const uint index) {
  const uint element = index % vectors_in(matrix) * VECTOR;
  const uint run = matrix->runs_along_k ? DEPTH : matrix->tile;
  return (int2)(element % run, element / run);
}

INLINE void open_operand(operand* matrix, const int tile, const bool runs_along_k,
                         const __global stored* start, const int ld, const int extent,
                         const uint item) {
  matrix->tile = tile;
  matrix->runs_along_k = runs_along_k;
  matrix->ld = ld;
  matrix->extent = extent;
  matrix->has_vectors = is_aligned(start, ld, VECTOR);
  const int2 place = place_in_slab(matrix, item);
  matrix->next = advance(start, (long)place.y * ld + place.x);
}

// The first element of this item's vector number `i` in the next slab.
INLINE const __global stored* source_of(const operand* matrix, const int i) {
  const int2 place = place_in_slab(matrix, i * ITEMS);
  return advance(matrix->next, (long)place.y * matrix->ld + place.x);
}

#define FOR_SHARE(i) UNROLL for (int i = 0; i < SHARE; ++i) if (i * ITEMS < vectors_in(matrix))

// `left` is what remains of k. Whatever lies outside the matrix is not read, and counts as zero.
INLINE void fetch(vector(VECTOR) share[SHARE], operand* matrix, const int left, const uint item) {
  const bool is_whole = matrix->extent >= matrix->tile && left >= DEPTH;
  if (is_whole && matrix->has_vectors) {
    FOR_SHARE(i) load_vector(VECTOR, share[i], source_of(matrix, i), 0);
  } else if (is_whole) {
    FOR_SHARE(i) {
      UNROLL for (int e = 0; e < VECTOR; ++e) share[i].at[e] = load(source_of(matrix, i), e);
    }
  } else {
    const int2 end =
        matrix->runs_along_k ? (int2)(left, matrix->extent) : (int2)(matrix->extent, left);
    const int2 room = end - place_in_slab(matrix, item);
    FOR_SHARE(i) {
      const int2 place = place_in_slab(matrix, i * ITEMS);
      const int inside = place.y < room.y ? room.x : 0;
      UNROLL for (int e = 0; e < VECTOR; ++e) {
        share[i].at[e] = place.x + e < inside ? load(source_of(matrix, i), e) : ZERO;
      }
    }
  }
  matrix->next = advance(matrix->next, matrix->runs_along_k ? DEPTH : (long)DEPTH * matrix->ld);
}

INLINE void stage(__local number* slab, const vector(VECTOR) share[SHARE], const operand* matrix,
                  const bool conjugated, const uint item) {
  if (item >= vectors_in(matrix)) return;
  const int2 first = place_in_slab(matrix, item);
  slab += matrix->runs_along_k ? LINE(matrix->tile, first.x) + first.y
                               : LINE(matrix->tile, first.y) + first.x;
  FOR_SHARE(i) {
    const int2 place = place_in_slab(matrix, i * ITEMS);
    vector(VECTOR) value;
    UNROLL for (int e = 0; e < VECTOR; ++e) value.at[e] = conjugate_if(conjugated, share[i].at[e]);
    if (matrix->runs_along_k) {
      UNROLL for (int e = 0; e < VECTOR; ++e) {
        slab[LINE(matrix->tile, place.x + e) + place.y] = value.at[e];
      }
    } else {
      __local number* to = slab + LINE(matrix->tile, place.y) + place.x;
      ((__local vector(VECTOR)*)to)->whole = value.whole;
    }
  }
}
#endif
