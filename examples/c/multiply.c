/* Tunes a matrix product for the first OpenCL device, and then runs it.
 *
 *   cc multiply.c $(pkg-config --cflags --libs hone) -o multiply && ./multiply [SECONDS]
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <hone.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { M = 96, N = 64, K = 80 };

static void check(cl_int status) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "multiply: error %d. %s\n", status, hone_error());
  exit(1);
}

static cl_mem filled(cl_context context, cl_command_queue queue, size_t count, float value) {
  cl_int status;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, count * sizeof value, NULL, &status);
  check(status);
  check(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, count * sizeof value, 0, NULL,
                            NULL));
  return buffer;
}

static int show(const hone_tuning* tuning, void* stream) {
  fprintf(stream, "\r%.1f s: %zu rows tried", tuning->seconds, tuning->tried);
  return 1; /* 0 would cancel */
}

int main(int argc, char** argv) {
  cl_platform_id platform;
  cl_device_id device;
  cl_int status;
  check(clGetPlatformIDs(1, &platform, NULL));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  check(status);

  hone_kernel* gemm;
  check(hone_open(queue, "gemm", 32, NULL, &gemm));
  const hone_argument sizes[] = {hone_integer("m", M), hone_integer("n", N), hone_integer("k", K)};
  hone_row row;
  check(hone_get_row(gemm, sizes, 3, &row));
  /* The answer is kept, so only the first start has to tune. */
  if (strcmp(row.origin, "results") != 0) {
    hone_tuning tuning;
    check(hone_tune(gemm, sizes, 3, argc > 1 ? atof(argv[1]) : 5, show, stderr, &tuning));
    printf("\ntuned to %.3g ms, in %s\n", tuning.best_ms, tuning.file);
    check(hone_get_row(gemm, sizes, 3, &row));
  }
  printf("%s: %s\n", row.origin, row.text);

  cl_mem a = filled(context, queue, M * K, 2);
  cl_mem b = filled(context, queue, K * N, 3);
  cl_mem c = filled(context, queue, M * N, 0);
  const hone_argument arguments[] = {sizes[0],
                                     sizes[1],
                                     sizes[2],
                                     hone_real("alpha", 1),
                                     hone_real("beta", 0),
                                     hone_buffer("a", a),
                                     hone_buffer("b", b),
                                     hone_buffer("c", c)};
  check(hone_run(gemm, arguments, sizeof arguments / sizeof *arguments, 0, NULL, NULL));
  static float product[M * N];
  check(clEnqueueReadBuffer(queue, c, CL_TRUE, 0, sizeof product, product, 0, NULL, NULL));
  int wrong = 0;
  for (int i = 0; i < M * N; ++i) wrong += product[i] != 2 * 3 * K;
  printf("the product is %s\n", wrong ? "WRONG" : "right");

  hone_close(gemm);
  clReleaseMemObject(a);
  clReleaseMemObject(b);
  clReleaseMemObject(c);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return wrong != 0;
}
