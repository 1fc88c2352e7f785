#pragma once

#include <complex>

#include "preload/front/front.hpp"

// Macros that define a routine's C++ template and C functions from the types of its parameters, in
// which T is the element type. Each calls handler<itself>(its Site, its arguments).

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names

// A list of types becomes "A p, B pp, C ppp" or "p, pp, ppp". It may have 27 of them.
#define HONE_PARAMETERS(...) HONE_SCAN27(HONE_EACH(HONE_TYPED, p, __VA_ARGS__))
#define HONE_ARGUMENTS(...) HONE_SCAN27(HONE_EACH(HONE_UNTYPED, p, __VA_ARGS__))
#define HONE_TYPED(type, name) type name
#define HONE_UNTYPED(type, name) name
#define HONE_EACH(form, name, type, ...) \
  form(type, name) __VA_OPT__(, HONE_EACH_LATER HONE_PARENTHESES(form, name##p, __VA_ARGS__))
#define HONE_EACH_LATER() HONE_EACH
#define HONE_PARENTHESES ()
#define HONE_SCAN27(...) HONE_SCAN9(HONE_SCAN9(HONE_SCAN9(__VA_ARGS__)))
#define HONE_SCAN9(...) HONE_SCAN3(HONE_SCAN3(HONE_SCAN3(__VA_ARGS__)))
#define HONE_SCAN3(...) HONE_SCAN(HONE_SCAN(HONE_SCAN(__VA_ARGS__)))
#define HONE_SCAN(...) __VA_ARGS__

// The precisions that a routine comes in: the prefix of the C name, and T in C and in C++.
#define HONE_HALF(each, ...) each(H, cl_half, cl_half, __VA_ARGS__)
#define HONE_SINGLE_DOUBLE(each, ...) \
  each(S, float, float, __VA_ARGS__) each(D, double, double, __VA_ARGS__)
#define HONE_REAL(...) HONE_HALF(__VA_ARGS__) HONE_SINGLE_DOUBLE(__VA_ARGS__)
#define HONE_COMPLEX_AS(single, wide, each, ...)            \
  each(single, cl_float2, std::complex<float>, __VA_ARGS__) \
      each(wide, cl_double2, std::complex<double>, __VA_ARGS__)
#define HONE_COMPLEX(...) HONE_COMPLEX_AS(C, Z, __VA_ARGS__)
#define HONE_ALL(...) HONE_REAL(__VA_ARGS__) HONE_COMPLEX(__VA_ARGS__)
#define HONE_NO_HALF(...) HONE_SINGLE_DOUBLE(__VA_ARGS__) HONE_COMPLEX(__VA_ARGS__)
#define HONE_NORM(...) HONE_REAL(__VA_ARGS__) HONE_COMPLEX_AS(Sc, Dz, __VA_ARGS__)
#define HONE_HERMITIAN(each, ...) \
  each(C, float, float, __VA_ARGS__) each(Z, double, double, __VA_ARGS__)
#define HONE_INDEX(each, ...)                                                 \
  each(iH, cl_half, cl_half, __VA_ARGS__) each(iS, float, float, __VA_ARGS__) \
      each(iD, double, double, __VA_ARGS__) HONE_COMPLEX_AS(iC, iZ, each, __VA_ARGS__)

#define HONE_SITE(routine) (hone::preload::Site{routine, __builtin_return_address(0)})

#define HONE_C_FUNCTION(prefix, CType, CppType, handler, stem, ...)                       \
  namespace clblast::c_##prefix##stem {                                                   \
    using T = CType;                                                                      \
    extern "C" StatusCode CLBlast##prefix##stem(HONE_PARAMETERS(__VA_ARGS__)) {           \
      return hone::preload::handler<&CLBlast##prefix##stem>(HONE_SITE(#stem),             \
                                                            HONE_ARGUMENTS(__VA_ARGS__)); \
    }                                                                                     \
  }

#define HONE_INSTANCE(prefix, CType, CppType, Name) template Name##Type<CppType> Name<CppType>;

#define HONE_TEMPLATE(precisions, handler, Name, stem, ...)                                 \
  namespace clblast {                                                                       \
  template <typename T>                                                                     \
  StatusCode Name(HONE_PARAMETERS(__VA_ARGS__)) {                                           \
    return hone::preload::handler<&Name<T>>(HONE_SITE(#stem), HONE_ARGUMENTS(__VA_ARGS__)); \
  }                                                                                         \
  template <typename T>                                                                     \
  using Name##Type = StatusCode(__VA_ARGS__);                                               \
  precisions(HONE_INSTANCE, Name)                                                           \
  }

#define HONE_ENTRY_POINTS(precisions, handler, Name, stem, ...) \
  HONE_TEMPLATE(precisions, handler, Name, stem, __VA_ARGS__)   \
  precisions(HONE_C_FUNCTION, handler, stem, __VA_ARGS__)

// A buffer with its offset, and with a leading dimension or an increment as well.
#define HONE_AT cl_mem, size_t
#define HONE_STEP cl_mem, size_t, size_t
#define HONE_QUEUE cl_command_queue*, cl_event*

// NOLINTEND(bugprone-macro-parentheses)
