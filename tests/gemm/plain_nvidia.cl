// kernels/gemm/nvidia.cl in plain OpenCL C, as NVIDIA's manual of PTX describes the instructions.
// Nothing is asynchronous here, and lanes pass on their registers behind the kernel's local memory.
#if METHOD >= METHOD_MMA
#define EXCHANGE_BYTES (ITEMS * 24)
#define ADDRESS(memory, place) (place)
#define LANE ((uint)get_local_id(0) % 32)

// Unrolled, the barriers below would take minutes to compile.
#undef UNROLL
#define UNROLL NO_UNROLL

void copy_async(__local uchar* memory, const uint place, const __global uchar* from, const int size,
                const bool is_read) {
  // A device would stop at a piece that is not aligned.
  const bool is_allowed = place % size == 0 && (!is_read || (size_t)from % size == 0);
  NO_UNROLL for (int i = 0; i < size; ++i) memory[place + i] = !is_allowed ? 0xFF : is_read ? from[i] : 0;
}

#define end_batch_of_copies()
#define wait_for_copies(batches_left)

#if METHOD == METHOD_MMA
// What a lane of this warp has passed on.
#define PASSED(type, lane) \
  ((__local type*)(memory + USED_BYTES + (get_local_id(0) / 32 * 32 + (lane)) * 24))

// These are macros, since USED_BYTES is defined in a later file.
#if PRECISION == 16
#define load_matrices(to, memory, place, transposed)                                          \
  *PASSED(uint, LANE) = place;                                                                \
  barrier(CLK_LOCAL_MEM_FENCE);                                                               \
  NO_UNROLL for (int h = 0; h < 8; ++h) {                                                     \
    const uint2 at = (uint2)(LANE / 4, LANE % 4 * 2 + h % 2);                                 \
    const uint row = *PASSED(uint, h / 2 * 8 + (transposed ? at.y : at.x));                   \
    const uint value = ((__local ushort*)(memory + row))[transposed ? at.x : at.y];           \
    (to)[h / 2] = h % 2 == 0 ? value : (to)[h / 2] | value << 16;                             \
  }                                                                                           \
  barrier(CLK_LOCAL_MEM_FENCE)

#define mma(sums, a, b, memory)                                                               \
  for (int w = 0; w < 6; ++w) PASSED(uint, LANE)[w] = w < 4 ? a[w] : b[w - 4];                \
  barrier(CLK_LOCAL_MEM_FENCE);                                                               \
  NO_UNROLL for (int s = 0; s < 4; ++s) {                                                     \
    NO_UNROLL for (int l = 0; l < 16; ++l) {                                                  \
      const __local half* row = PASSED(half, LANE / 4 * 4 + l % 8 / 2);                       \
      const __local half* column = PASSED(half, (LANE % 4 * 2 + s % 2) * 4 + l % 8 / 2);      \
      (sums)[s] += vload_half((l / 8 * 2 + s / 2) * 2 + l % 2, row) *                         \
                   vload_half((4 + l / 8) * 2 + l % 2, column);                               \
    }                                                                                         \
  }                                                                                           \
  barrier(CLK_LOCAL_MEM_FENCE)
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define mma(sums, a, b, memory)                                                               \
  for (int w = 0; w < 3; ++w) PASSED(double, LANE)[w] = w < 2 ? a[w] : b[0];                  \
  barrier(CLK_LOCAL_MEM_FENCE);                                                               \
  NO_UNROLL for (int s = 0; s < 4; ++s) {                                                     \
    NO_UNROLL for (int l = 0; l < 4; ++l) {                                                   \
      (sums)[s] += PASSED(double, LANE / 4 * 4 + l)[s / 2] *                                  \
                   PASSED(double, (LANE % 4 * 2 + s % 2) * 4 + l)[2];                         \
    }                                                                                         \
  }                                                                                           \
  barrier(CLK_LOCAL_MEM_FENCE)
#endif

#else
#define require_second_build()
#define show_to_wgmma()
#define begin_wgmmas()
#define end_wgmmas()
#define wait_for_wgmmas(batches_left)
#define hold_back(sum)

// Term `l` of a row or column of the factor that a descriptor describes.
float described(const ulong descriptor, const bool runs_along_k, const uint line, const uint l,
                __local uchar* memory) {
  const uint start = (descriptor & 0x3FFF) * 16;
  const uint leading = (descriptor >> 16 & 0x3FFF) * 16;
  const uint stride = (descriptor >> 32 & 0x3FFF) * 16;
  const uint width = 256 >> (descriptor >> 62);
  const uint place =
      start + (runs_along_k ? line / 8 * stride + line % 8 * width + l * 2
                            : line * 2 / width * leading + line * 2 % width + l / 8 * stride + l % 8 * width);
  return vload_half(0, (const __local half*)(memory + (place ^ (place >> 3 & (width - 16)))));
}

void wgmma(float* sums, const ulong a, const ulong b, __local uchar* memory) {
  NO_UNROLL for (int s = 0; s < TILE_N / 2; ++s) {
    const uint row = get_local_id(0) % 128 / 32 * 16 + LANE / 4 + s / 2 % 2 * 8;
    const uint column = s / 4 * 8 + LANE % 4 * 2 + s % 2;
    NO_UNROLL for (int l = 0; l < 16; ++l) {
      sums[s] += described(a, A_RUNS_ALONG_K, row, l, memory) *
                 described(b, B_RUNS_ALONG_K, column, l, memory);
    }
  }
}
#endif
#endif
