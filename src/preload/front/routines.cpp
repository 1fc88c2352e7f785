// The entry points of CLBlast that are no matrix product. All of them go on to the library.
#include <string>
#include <unordered_map>

#include "preload/front/entry_points.hpp"

namespace hone::preload {
namespace {

template <auto* Own, typename... Arguments>
clblast::StatusCode count_and_pass(const Site& site, Arguments&... arguments) {
  const EntryOf<Own> entry(site, arguments...);
  if (entry.log != nullptr) entry.log->count(site.routine, {}, {}, Outcome::kNotTimed);
  return entry.call_library(arguments...);
}

template <auto* Own>
clblast::StatusCode clear_caches(const Site& site) {
  const EntryOf<Own> entry(site);
  if (entry.server != nullptr) entry.server->release();
  return entry.call_library();
}

}  // namespace
}  // namespace hone::preload

#define ROUTINE(precisions, Name, stem, ...) \
  HONE_ENTRY_POINTS(HONE_##precisions, count_and_pass, Name, stem, __VA_ARGS__, HONE_QUEUE)
#define N size_t
#define AT HONE_AT
#define STEP HONE_STEP
#define IMAGE KernelMode, N, N, N, N, N, N, N, N, N, N, N

ROUTINE(ALL, Swap, swap, N, STEP, STEP)
ROUTINE(ALL, Scal, scal, N, T, STEP)
ROUTINE(ALL, Copy, copy, N, STEP, STEP)
ROUTINE(ALL, Axpy, axpy, N, T, STEP, STEP)
ROUTINE(REAL, Dot, dot, N, AT, STEP, STEP)
ROUTINE(COMPLEX, Dotu, dotu, N, AT, STEP, STEP)
ROUTINE(COMPLEX, Dotc, dotc, N, AT, STEP, STEP)
ROUTINE(NORM, Nrm2, nrm2, N, AT, STEP)
ROUTINE(NORM, Asum, asum, N, AT, STEP)
ROUTINE(NORM, Sum, sum, N, AT, STEP)
ROUTINE(INDEX, Amax, amax, N, AT, STEP)
ROUTINE(INDEX, Amin, amin, N, AT, STEP)
ROUTINE(INDEX, Max, max, N, AT, STEP)
ROUTINE(INDEX, Min, min, N, AT, STEP)

ROUTINE(ALL, Gemv, gemv, Layout, Transpose, N, N, T, STEP, STEP, T, STEP)
ROUTINE(ALL, Gbmv, gbmv, Layout, Transpose, N, N, N, N, T, STEP, STEP, T, STEP)
ROUTINE(COMPLEX, Hemv, hemv, Layout, Triangle, N, T, STEP, STEP, T, STEP)
ROUTINE(COMPLEX, Hbmv, hbmv, Layout, Triangle, N, N, T, STEP, STEP, T, STEP)
ROUTINE(COMPLEX, Hpmv, hpmv, Layout, Triangle, N, T, AT, STEP, T, STEP)
ROUTINE(REAL, Symv, symv, Layout, Triangle, N, T, STEP, STEP, T, STEP)
ROUTINE(REAL, Sbmv, sbmv, Layout, Triangle, N, N, T, STEP, STEP, T, STEP)
ROUTINE(REAL, Spmv, spmv, Layout, Triangle, N, T, AT, STEP, T, STEP)
ROUTINE(ALL, Trmv, trmv, Layout, Triangle, Transpose, Diagonal, N, STEP, STEP)
ROUTINE(ALL, Tbmv, tbmv, Layout, Triangle, Transpose, Diagonal, N, N, STEP, STEP)
ROUTINE(ALL, Tpmv, tpmv, Layout, Triangle, Transpose, Diagonal, N, AT, STEP)
ROUTINE(NO_HALF, Trsv, trsv, Layout, Triangle, Transpose, Diagonal, N, STEP, STEP)
ROUTINE(REAL, Ger, ger, Layout, N, N, T, STEP, STEP, STEP)
ROUTINE(COMPLEX, Geru, geru, Layout, N, N, T, STEP, STEP, STEP)
ROUTINE(COMPLEX, Gerc, gerc, Layout, N, N, T, STEP, STEP, STEP)
ROUTINE(HERMITIAN, Her, her, Layout, Triangle, N, T, STEP, STEP)
ROUTINE(HERMITIAN, Hpr, hpr, Layout, Triangle, N, T, STEP, AT)
ROUTINE(COMPLEX, Her2, her2, Layout, Triangle, N, T, STEP, STEP, STEP)
ROUTINE(COMPLEX, Hpr2, hpr2, Layout, Triangle, N, T, STEP, STEP, AT)
ROUTINE(REAL, Syr, syr, Layout, Triangle, N, T, STEP, STEP)
ROUTINE(REAL, Spr, spr, Layout, Triangle, N, T, STEP, AT)
ROUTINE(REAL, Syr2, syr2, Layout, Triangle, N, T, STEP, STEP, STEP)
ROUTINE(REAL, Spr2, spr2, Layout, Triangle, N, T, STEP, STEP, AT)

ROUTINE(ALL, Symm, symm, Layout, Side, Triangle, N, N, T, STEP, STEP, T, STEP)
ROUTINE(COMPLEX, Hemm, hemm, Layout, Side, Triangle, N, N, T, STEP, STEP, T, STEP)
ROUTINE(ALL, Syrk, syrk, Layout, Triangle, Transpose, N, N, T, STEP, T, STEP)
ROUTINE(HERMITIAN, Herk, herk, Layout, Triangle, Transpose, N, N, T, STEP, T, STEP)
ROUTINE(ALL, Syr2k, syr2k, Layout, Triangle, Transpose, N, N, T, STEP, STEP, T, STEP)
ROUTINE(ALL, Trmm, trmm, Layout, Side, Triangle, Transpose, Diagonal, N, N, T, STEP, STEP)
ROUTINE(NO_HALF, Trsm, trsm, Layout, Side, Triangle, Transpose, Diagonal, N, N, T, STEP, STEP)

ROUTINE(ALL, Had, had, N, T, STEP, STEP, T, STEP)
ROUTINE(ALL, Omatcopy, omatcopy, Layout, Transpose, N, N, T, STEP, STEP)
ROUTINE(ALL, Im2col, im2col, IMAGE, AT, AT)
ROUTINE(ALL, Col2im, col2im, IMAGE, AT, AT)
ROUTINE(REAL, Convgemm, convgemm, IMAGE, N, N, AT, AT, AT)
ROUTINE(ALL, AxpyBatched, axpyBatched, N, const T*, cl_mem, const N*, N, cl_mem, const N*, N, N)

// The one routine with a complex and a real scalar.
#define HER2K(T, Real) Layout, Triangle, Transpose, N, N, T, STEP, STEP, Real, STEP, HONE_QUEUE
HONE_C_FUNCTION(C, cl_float2, , count_and_pass, her2k, HER2K(T, float))
HONE_C_FUNCTION(Z, cl_double2, , count_and_pass, her2k, HER2K(T, double))

namespace clblast {

template <typename T, typename U>
StatusCode Her2k(HONE_PARAMETERS(HER2K(T, U))) {
  return hone::preload::count_and_pass<&Her2k<T, U>>(HONE_SITE("her2k"),
                                                     HONE_ARGUMENTS(HER2K(T, U)));
}
template StatusCode Her2k(HER2K(std::complex<float>, float));
template StatusCode Her2k(HER2K(std::complex<double>, double));

using Parameters = std::unordered_map<std::string, size_t>;
using hone::preload::clear_caches;
using hone::preload::pass;

// The winners go in first, so they do not replace what the application sets.
StatusCode OverrideParameters(cl_device_id device, const std::string& family, Precision precision,
                              const Parameters& row) {
  return pass<&OverrideParameters>(HONE_SITE(""), device, family, precision, row);
}

extern "C" StatusCode CLBlastOverrideParameters(cl_device_id device, const char* family,
                                                Precision precision, size_t count,
                                                const char** names, const size_t* values) {
  return pass<&CLBlastOverrideParameters>(HONE_SITE(""), device, family, precision, count, names,
                                          values);
}

StatusCode RetrieveParameters(cl_device_id device, const std::string& family, Precision precision,
                              Parameters& row) {
  return pass<&RetrieveParameters>(HONE_SITE(""), device, family, precision, row);
}

StatusCode FillCache(cl_device_id device) {
  return pass<&FillCache>(HONE_SITE(""), device);
}

extern "C" StatusCode CLBlastFillCache(cl_device_id device) {
  return pass<&CLBlastFillCache>(HONE_SITE(""), device);
}

StatusCode ClearCache() {
  return clear_caches<&ClearCache>(HONE_SITE(""));
}

extern "C" StatusCode CLBlastClearCache() {
  return clear_caches<&CLBlastClearCache>(HONE_SITE(""));
}

}  // namespace clblast
