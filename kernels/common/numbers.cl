// Number types and arithmetic for all five precisions, so that a kernel is written once.
//
//   stored     one real component in global memory
//   real       one real component in a register; half is storage only, and computes as float
//   number     one element: a real, or a (re, im) pair
//   vector(W)  W elements, where W is 1, 2, 4, 8 or 16
//
// Buffers are pointers to `stored`, and are indexed in elements through load() and store().

#if PRECISION == 64 || PRECISION == 6464
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#else
#define REAL float
#endif

#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)
#define IS_COMPLEX (PRECISION > 64)
#define GROUP_SIZE(x, y) __attribute__((reqd_work_group_size(x, y, 1)))
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
// A private array stays in registers only if the functions that take it are inlined.
#define INLINE inline __attribute__((always_inline))
#define NUMBER_BYTES (PRECISION == 6464 ? 16 : PRECISION >= 64 ? 8 : 4)

typedef REAL real;
#if PRECISION == 16
#define stored half
#else
#define stored REAL
#endif

#if IS_COMPLEX
typedef PASTE(REAL, 2) number;
#define multiply(a, b) ((a).x * (b) + (a).y * (number)(-(b).y, (b).x))
#define multiply_add(a, b, sum) ((sum) + (a).x * (b) + (a).y * (number)(-(b).y, (b).x))
#define conjugate(a) ((number)((a).x, -(a).y))
#define divide(a, b) (multiply(a, conjugate(b)) / ((b).x * (b).x + (b).y * (b).y))
#define is_zero(a) ((a).x == 0 && (a).y == 0)
#else
typedef real number;
#define multiply(a, b) ((a) * (b))
#define multiply_add(a, b, sum) ((sum) + (a) * (b))
#define conjugate(a) (a)
#define divide(a, b) ((a) / (b))
#define is_zero(a) ((a) == 0)
#endif
#define ZERO ((number)0)
#define conjugate_if(condition, a) ((condition) ? conjugate(a) : (a))

// The same buffer, starting `elements` further on.
#define advance(buffer, elements) ((buffer) + (elements) * (IS_COMPLEX ? 2L : 1L))

#if PRECISION == 16
#define load(buffer, index) vload_half(index, buffer)
#define store(buffer, index, value) vstore_half(value, index, buffer)
#else
#define load(buffer, index) (((const __global number*)(buffer))[index])
#define store(buffer, index, value) (((__global number*)(buffer))[index] = (value))
#endif

// A vector moves as `whole`, in the widest accesses that the device has, and is computed on through
// `at`. With constant indices it stays in registers.
#define VECTOR_OF(width, type) \
  typedef union {              \
    type whole;                \
    number at[width];          \
  } vector##width;

#if IS_COMPLEX
typedef struct {
  PASTE(REAL, 16) halves[2];
} thirty_two_reals;
VECTOR_OF(1, number)
VECTOR_OF(2, PASTE(REAL, 4))
VECTOR_OF(4, PASTE(REAL, 8))
VECTOR_OF(8, PASTE(REAL, 16))
VECTOR_OF(16, thirty_two_reals)
#else
VECTOR_OF(1, number)
VECTOR_OF(2, PASTE(REAL, 2))
VECTOR_OF(4, PASTE(REAL, 4))
VECTOR_OF(8, PASTE(REAL, 8))
VECTOR_OF(16, PASTE(REAL, 16))
#endif
#define vector(width) PASTE(vector, width)

// Statements that move vector number `index`, which counts in vectors from an aligned start.
#if PRECISION == 16
#define LOAD_HALVES_1 vload_half
#define LOAD_HALVES_2 vloada_half2
#define LOAD_HALVES_4 vloada_half4
#define LOAD_HALVES_8 vloada_half8
#define LOAD_HALVES_16 vloada_half16
#define STORE_HALVES_1 vstore_half
#define STORE_HALVES_2 vstorea_half2
#define STORE_HALVES_4 vstorea_half4
#define STORE_HALVES_8 vstorea_half8
#define STORE_HALVES_16 vstorea_half16
#define load_vector(width, target, buffer, index) \
  (target).whole = PASTE(LOAD_HALVES_, width)(index, buffer)
#define store_vector(width, buffer, index, source) \
  PASTE(STORE_HALVES_, width)((source).whole, index, buffer)
#else
#define load_vector(width, target, buffer, index) \
  (target).whole = ((const __global vector(width)*)(buffer))[index].whole
#define store_vector(width, buffer, index, source) \
  ((__global vector(width)*)(buffer))[index].whole = (source).whole
#endif
