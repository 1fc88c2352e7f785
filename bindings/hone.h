/* Hone's run-time library for C99. docs/runtime.md is its manual. Link with `pkg-config hone`. */
#ifndef HONE_H
#define HONE_H

#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(HONE_EXPORTS)
#define HONE_API __declspec(dllexport)
#else
#define HONE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* One family in one precision on one device. Threads may share it. */
typedef struct hone_kernel hone_kernel;

enum { HONE_INTEGER, HONE_NUMBER, HONE_BUFFER };

/* A size, a scalar or a buffer, under its name in the family's description. */
typedef struct {
  const char* name;
  int kind;
  int64_t integer;
  double real, imaginary;
  cl_mem buffer;
} hone_argument;

/* NOLINTBEGIN(modernize-use-nullptr): this is C */
static inline hone_argument hone_integer(const char* name, int64_t value) {
  const hone_argument argument = {name, HONE_INTEGER, value, 0, 0, NULL};
  return argument;
}

static inline hone_argument hone_complex(const char* name, double real, double imaginary) {
  const hone_argument argument = {name, HONE_NUMBER, 0, real, imaginary, NULL};
  return argument;
}
/* NOLINTEND(modernize-use-nullptr) */

static inline hone_argument hone_real(const char* name, double value) {
  return hone_complex(name, value, 0);
}

static inline hone_argument hone_buffer(const char* name, cl_mem buffer) {
  const hone_argument argument = {name, HONE_BUFFER, 0, 0, 0, buffer};
  return argument;
}

/* Its texts live as long as the kernel. */
typedef struct {
  const char* text;   /* "A=1 B=2" */
  const char* origin; /* "results", a level of the database such as "device", or "fallback" */
} hone_row;

/* How far hone_tune has come. */
typedef struct {
  double seconds;
  size_t tried;
  double best_ms;   /* 0 until a row has passed its check */
  const char* file; /* of the result, or empty. It lives until this thread's next hone_tune */
} hone_tuning;

/* Returns 0 to cancel. */
typedef int (*hone_progress)(const hone_tuning* tuning, void* user_data);

/* Those that return a cl_int give CL_SUCCESS, the driver's error code, or CL_INVALID_VALUE for any
 * other failure. This is the message of the calling thread's last failure. */
HONE_API const char* hone_error(void);

/* `family` is a built-in one, or the path of a description, which ends in ".json". `precision` is
 * 16, 32, 64, 3232 or 6464. `results` is a folder that `hone tune` wrote, or NULL. */
HONE_API cl_int hone_open(cl_command_queue queue, const char* family, int precision,
                          const char* results, hone_kernel** kernel);
HONE_API void hone_close(hone_kernel* kernel);

/* Enqueues the launches, and does not wait for them. The last three are as in OpenCL. */
HONE_API cl_int hone_run(hone_kernel* kernel, const hone_argument* arguments, size_t count,
                         cl_uint wait_count, const cl_event* wait_list, cl_event* event);

/* Builds the row that would run at these sizes, and launches nothing. */
HONE_API cl_int hone_get_row(hone_kernel* kernel, const hone_argument* sizes, size_t count,
                             hone_row* row);

/* Finds a fast and right row for these sizes. `progress` and `tuning` may be NULL. */
HONE_API cl_int hone_tune(hone_kernel* kernel, const hone_argument* sizes, size_t count,
                          double seconds, hone_progress progress, void* user_data,
                          hone_tuning* tuning);

#ifdef __cplusplus
}
#endif

#endif
