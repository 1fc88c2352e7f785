// The wgmma method, for halves on NVIDIA's Hopper. Four warps multiply 64 rows of a slab by all its
// columns. The matrix units read local memory themselves, and work while the items fetch a slab.
#if METHOD == METHOD_WGMMA

// Tells the units how a slab is laid out, and the address of the first element to multiply.
INLINE ulong descriptor_of(const slab_shape shape, const uint address) {
  const uint width = panel_width(shape);
  const uint to_next_panel = shape.runs * width;
  const uint to_next_eight_runs = 8 * width;
  const uint order_of_units = width == 128 ? 1 : width == 64 ? 2 : 3;
  return (ulong)(order_of_units << 30 | to_next_eight_runs / 16) << 32 |
         (to_next_panel / 16 << 16) + address / 16;
}

INLINE void sum_tile(tile_sums sums, const tile_job* job, __local uchar* memory, const uint item) {
  require_second_build();
  // Of the slabs, one is being multiplied and one may still be.
  pipeline slabs;
  fetch_first(&slabs, SLABS - 2, job, memory, item);
  clear(sums);

  const uint a = ADDRESS(memory, place_of_element(A_SHAPE, item / 128 * 64, 0));
  const uint b = ADDRESS(memory, A_BYTES);
  uint slab = 0;
  NO_UNROLL for (int left = job->length; left > 0; left -= DEPTH) {
    wait_for_copies(SLABS - 3);
    show_to_wgmma();
    barrier(CLK_LOCAL_MEM_FENCE);
    fetch(&slabs, memory, item);

    begin_wgmmas();
    UNROLL for (int l = 0; l < DEPTH; l += 16) {
      UNROLL for (int i = 0; i < BLOCKS_M; ++i) {
        const uint in_a = place_of_element(A_SHAPE, i * WARPS_M * 16, l);
        const uint in_b = place_of_element(B_SHAPE, 0, l);
        wgmma(sums[0][i], descriptor_of(A_SHAPE, a + slab) + in_a / 16,
              descriptor_of(B_SHAPE, b + slab) + in_b / 16, memory);
      }
    }
    end_wgmmas();
    wait_for_wgmmas(1);
    slab = slab_after(slab);
  }
  wait_for_wgmmas(0);
  FOR_SUMS(i, s) hold_back(sums[0][i][s]);
}
#endif
