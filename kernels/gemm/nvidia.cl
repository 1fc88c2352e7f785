// NVIDIA's instructions, as inline PTX. SM is the device's generation, such as 90. The tests
// replace this file with one that has the same instructions in plain OpenCL C.
//
// `memory` is the group's local memory, and `place` counts bytes in it.
#if METHOD >= METHOD_MMA
#define EXCHANGE_BYTES 0
#define ADDRESS(memory, place) ((uint)(size_t)(memory) + (place))

#if SM >= 80
// Starts to copy a piece of `size` bytes. If it is not to be read, zeros are written.
INLINE void copy_async(__local uchar* memory, const uint place, const __global uchar* from,
                       const int size, const bool is_read) {
#define COPY(caches, size)                                                         \
  __asm__ volatile("{ .reg .pred skip; setp.eq.s32 skip, %2, 0; "                  \
                   "cp.async." caches ".shared.global [%0], [%1], " #size ", skip; }" \
                   ::"r"(ADDRESS(memory, place)), "l"((ulong)from), "r"((int)is_read))
  if (size == 16) COPY("cg", 16);
  if (size == 8) COPY("ca", 8);
  if (size == 4) COPY("ca", 4);
}

#define end_batch_of_copies() __asm__ volatile("cp.async.commit_group;")
#define wait_for_copies(batches_left) \
  __asm__ volatile("cp.async.wait_group %0;" ::"n"(batches_left) : "memory")
#else
#define end_batch_of_copies()
#define wait_for_copies(batches_left)
#endif

#if METHOD == METHOD_MMA && PRECISION == 16
// Each lane of a warp names one row of four matrices of 8 by 8 halves, and gets two halves of each.
INLINE void load_matrices(uint* to, __local uchar* memory, const uint place,
                          const bool transposed) {
#define LOAD(how)                                                                           \
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0,%1,%2,%3}, [%4];" \
                   : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])                     \
                   : "r"(ADDRESS(memory, place)))
  if (transposed) {
    LOAD(".trans");
  } else {
    LOAD("");
  }
}

// A warp adds the product of 16 by 16 halves and 16 by 8 halves to its sums.
INLINE void mma(float sums[4], const uint a[4], const uint b[2], __local uchar* memory) {
#if SM >= 80
  __asm__("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
          "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
          : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
  UNROLL for (int i = 0; i < 2; ++i) {
    __asm__("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
            "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
            : "r"(a[2 * i]), "r"(a[2 * i + 1]), "r"(b[i]));
  }
#endif
}

#elif METHOD == METHOD_MMA
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
// A warp adds the product of 16 by 4 doubles and 4 by 8 doubles to its sums.
INLINE void mma(double sums[4], const double a[2], const double b[1], __local uchar* memory) {
#if SM >= 90
  __asm__("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
          "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
          : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
          : "d"(a[0]), "d"(a[1]), "d"(b[0]));
#else
  UNROLL for (int i = 0; i < 2; ++i) {
    __asm__("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
            : "+d"(sums[2 * i]), "+d"(sums[2 * i + 1])
            : "d"(a[i]), "d"(b[0]));
  }
#endif
}

#else
// The driver builds for sm_90, and wgmma needs sm_90a. So these instructions pass as comments, and
// Hone takes the marks off the PTX and builds it again. If it were not, the kernel would stop here.
#define ARCH_SPECIFIC "//@"
#define require_second_build() __asm__ volatile(ARCH_SPECIFIC "/*\ntrap;\n" ARCH_SPECIFIC "*/")

// Lets wgmma see what this item has written to local memory.
#define show_to_wgmma() __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory")
#define begin_wgmmas() __asm__ volatile(ARCH_SPECIFIC "wgmma.fence.sync.aligned;" ::: "memory")
#define end_wgmmas() __asm__ volatile(ARCH_SPECIFIC "wgmma.commit_group.sync.aligned;" ::: "memory")
#define wait_for_wgmmas(batches_left) \
  __asm__ volatile(ARCH_SPECIFIC "wgmma.wait_group.sync.aligned %0;" ::"n"(batches_left) : "memory")
// Keeps the compiler from using a sum before the wait.
#define hold_back(sum) __asm__ volatile("" : "+f"(sum)::"memory")

// The operands for the sums of so many columns.
#define SUMS_8(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_8(i), SUMS_8(i + 4)
#define SUMS_32(i) SUMS_16(i), SUMS_16(i + 8)
#define SUMS_64(i) SUMS_32(i), SUMS_32(i + 16)
#define SUMS_128(i) SUMS_64(i), SUMS_64(i + 32)
#define SUMS_256(i) SUMS_128(i), SUMS_128(i + 64)
#define FIVE(tens, a, b, c, d, e) \
  ",%" #tens #a ",%" #tens #b ",%" #tens #c ",%" #tens #d ",%" #tens #e
#define TEN(tens) FIVE(tens, 0, 1, 2, 3, 4) FIVE(tens, 5, 6, 7, 8, 9)
#define NAMES_16 "%0,%1,%2,%3,%4,%5,%6,%7"
#define NAMES_32 NAMES_16 ",%8,%9,%10,%11,%12,%13,%14,%15"
#define NAMES_64 NAMES_32 ",%16,%17,%18,%19" TEN(2) ",%30,%31"
#define NAMES_128 NAMES_64 ",%32,%33,%34,%35,%36,%37,%38,%39" TEN(4) TEN(5) ",%60,%61,%62,%63"
#define NAMES_256                                                                 \
  NAMES_128 ",%64,%65,%66,%67,%68,%69" TEN(7) TEN(8) TEN(9) TEN(10) TEN(11) \
            ",%120,%121,%122,%123,%124,%125,%126,%127"
#define TEXT_NOW(x) #x
#define TEXT(x) TEXT_NOW(x)

// Four warps start to add the product of 64 by 16 halves and 16 by TILE_N halves to their sums.
// The factors lie in local memory, as their descriptors say.
INLINE void wgmma(float sums[TILE_N / 2], const ulong a, const ulong b, __local uchar* memory) {
  __asm__ volatile(ARCH_SPECIFIC "wgmma.mma_async.sync.aligned.m64n" TEXT(TILE_N) "k16.f32.f16.f16 "
                   "{" PASTE(NAMES_, TILE_N) "}, %[a], %[b], 1, 1, 1, %[a_across], %[b_across];"
                   : PASTE(SUMS_, TILE_N)(0)
                   : [a] "l"(a), [b] "l"(b), [a_across] "n"(!A_RUNS_ALONG_K),
                     [b_across] "n"(!B_RUNS_ALONG_K));
}
#endif
#endif
