#if PRECISION == 64
typedef double real;
#else
typedef float real;
#endif
