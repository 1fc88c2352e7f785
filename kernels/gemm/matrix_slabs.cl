// The methods for matrix units: how a and b reach local memory. There is room for SLABS slabs, each
// DEPTH long in k, which are filled in turn while earlier ones are multiplied.
//
// A slab keeps the orientation that its matrix has: it consists of runs of neighbours in memory.
// The runs are cut into panels of up to 128 bytes, so the layout is [panels][runs][bytes].
#if METHOD >= METHOD_MMA
#define ITEMS (TILE_M / WORK_M * (TILE_N / WORK_N) * SLICES)
#define A_BYTES (TILE_M * DEPTH * ELEMENT_BYTES)
#define SLAB_BYTES ((TILE_M + TILE_N) * DEPTH * ELEMENT_BYTES)

// All of it is constant once functions are inlined.
typedef struct {
  bool runs_along_k;
  uint runs;
  uint run_bytes;
  uint alignment;  // in bytes, of the start and the end of every run in global memory
} slab_shape;

INLINE slab_shape shape_of(const bool runs_along_k, const uint tile, const uint alignment) {
  const slab_shape shape = {runs_along_k, runs_along_k ? tile : DEPTH,
                            (runs_along_k ? DEPTH : tile) * ELEMENT_BYTES, alignment};
  return shape;
}

#define A_SHAPE shape_of(A_RUNS_ALONG_K, TILE_M, A_ALIGNMENT)
#define B_SHAPE shape_of(B_RUNS_ALONG_K, TILE_N, B_ALIGNMENT)

INLINE uint panel_width(const slab_shape shape) {
  return LEAST(128, shape.run_bytes);
}

// Where byte x of run y lies. A warp reads a few bytes, a `unit`, of several runs at once.
// So the units of every 128 bytes are in another order, which puts those into different banks.
INLINE uint place_of(const slab_shape shape, const uint x, const uint y) {
  const uint width = panel_width(shape);
  const uint unit = PRECISION == 16 ? 16 : shape.runs_along_k ? 4 * ELEMENT_BYTES : 32;
  const uint place = (x / width * shape.runs + y) * width + x % width;
  return place ^ place / 128 % (width / unit) * unit;
}

// The same for term `l` of a row of op(a) or a column of op(b).
INLINE uint place_of_element(const slab_shape shape, const uint line, const uint l) {
  return shape.runs_along_k ? place_of(shape, l * ELEMENT_BYTES, line)
                            : place_of(shape, line * ELEMENT_BYTES, l);
}

// The place of the sum of two positions that have no bit in common. With a constant `step`, most of
// it becomes part of an instruction.
INLINE uint add_places(const uint own, const uint step) {
  return (own ^ step % 128) + step / 128 * 128;
}

// A slab is copied in pieces. Halves that are not aligned in pairs, and all on a device without
// asynchronous copies, pass through registers.
INLINE bool uses_registers(const slab_shape shape) {
  return SM < 80 || shape.alignment == 2;
}

INLINE uint piece_bytes(const slab_shape shape) {
  return uses_registers(shape) ? 4 : shape.alignment;
}

INLINE uint pieces_in(const slab_shape shape) {
  return shape.runs * shape.run_bytes / piece_bytes(shape);
}

// The byte and the run where a piece starts.
INLINE int2 piece_at(const slab_shape shape, const uint index) {
  const uint byte = index % pieces_in(shape) * piece_bytes(shape);
  return (int2)(byte % shape.run_bytes, byte / shape.run_bytes);
}

#define MOST_PIECES MOST(1, MOST(TILE_M, TILE_N) * DEPTH * ELEMENT_BYTES / 4 / ITEMS)
#define FOR_PIECES(i) \
  UNROLL for (int i = 0; i < MOST_PIECES; ++i) if (i * ITEMS < pieces_in(shape))

// One item's progress through a or b.
typedef struct {
  const __global uchar* next;  // its first piece of the next slab
  long ld_bytes;
  int extent;  // the rows or columns from the tile's first to the matrix's end
  int left;    // of k, from the next slab on
  uint2 held[MOST_PIECES];
} reader;

INLINE const __global uchar* source_of(const reader* from, const int2 piece) {
  return from->next + piece.y * from->ld_bytes + piece.x;
}

// Whether the byte at `step` from the item's first piece lies in the matrix. The rest is zeros.
// Runs end at a multiple of their alignment, so no edge cuts an asynchronous copy.
INLINE bool is_inside(const reader* from, const slab_shape shape, const int2 step,
                      const uint item) {
  const int2 end =
      shape.runs_along_k ? (int2)(from->left, from->extent) : (int2)(from->extent, from->left);
  const int2 room = (int2)(min(end.x, 1024) * ELEMENT_BYTES, end.y) - piece_at(shape, item);
  return step.x < room.x && step.y < room.y;
}

INLINE void go_to_next_slab(reader* from, const slab_shape shape) {
  from->next += shape.runs_along_k ? shape.run_bytes : DEPTH * from->ld_bytes;
  from->left -= DEPTH;
}

// Registers are loaded a slab ahead, so that there is arithmetic to do while they wait.
INLINE void hold_next_slab(reader* from, const slab_shape shape, const uint item) {
  FOR_PIECES(i) {
    const int2 step = piece_at(shape, i * ITEMS);
    const __global ushort* halves = (const __global ushort*)source_of(from, step);
    from->held[i].x = is_inside(from, shape, step, item) ? halves[0] : 0;
    from->held[i].y = is_inside(from, shape, step + (int2)(2, 0), item) ? halves[1] : 0;
  }
}

INLINE void open_reader(reader* from, const slab_shape shape, const __global stored* start,
                        const int ld, const int extent, const int length, const uint item) {
  from->next = (const __global uchar*)start;
  from->ld_bytes = (long)ld * ELEMENT_BYTES;
  from->next = source_of(from, piece_at(shape, item));
  from->extent = extent;
  from->left = length;
  if (uses_registers(shape)) hold_next_slab(from, shape, item);
}

INLINE void copy_slab(reader* from, const slab_shape shape, __local uchar* memory, const uint slab,
                      const uint item) {
  const int2 first = piece_at(shape, item);
  const uint own = place_of(shape, first.x, first.y);
  FOR_PIECES(i) {
    const int2 step = piece_at(shape, i * ITEMS);
    const uint place = slab + add_places(own, place_of(shape, step.x, step.y));
    if (item >= pieces_in(shape)) continue;
    if (uses_registers(shape)) {
      *(__local uint*)(memory + place) = from->held[i].x | from->held[i].y << 16;
    }
#if SM >= 80
    if (!uses_registers(shape)) {
      copy_async(memory, place, source_of(from, step), piece_bytes(shape),
                 is_inside(from, shape, step, item));
    }
#endif
  }
  go_to_next_slab(from, shape);
  if (uses_registers(shape)) hold_next_slab(from, shape, item);
}

typedef struct {
  reader a;
  reader b;
  uint slab;  // the place of the one to fill next
} pipeline;

INLINE uint slab_after(const uint slab) {
  return slab == (SLABS - 1) * SLAB_BYTES ? 0 : slab + SLAB_BYTES;
}

// Starts to fill the next slab, as one batch of copies.
INLINE void fetch(pipeline* slabs, __local uchar* memory, const uint item) {
  copy_slab(&slabs->a, A_SHAPE, memory, slabs->slab, item);
  copy_slab(&slabs->b, B_SHAPE, memory, slabs->slab + A_BYTES, item);
  end_batch_of_copies();
  slabs->slab = slab_after(slabs->slab);
}

INLINE void fetch_first(pipeline* slabs, const int count, const tile_job* job,
                        __local uchar* memory, const uint item) {
  open_reader(&slabs->a, A_SHAPE, job->a, job->lda, job->extent.x, job->length, item);
  open_reader(&slabs->b, B_SHAPE, job->b, job->ldb, job->extent.y, job->length, item);
  slabs->slab = 0;
  NO_UNROLL for (int i = 0; i < count; ++i) fetch(slabs, memory, item);
}
#endif
