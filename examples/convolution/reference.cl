// The definition of a convolution, which every candidate's output is compared with.
__kernel void convolve_plainly(int width, int height, int radius, const __global float* image,
                               const __global float* filter, __global float* result) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  float sum = 0.0f;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      if (x - dx < 0 || x - dx >= width || y - dy < 0 || y - dy >= height) continue;
      const float weight = filter[(dy + radius) * (2 * radius + 1) + dx + radius];
      sum += weight * image[(y - dy) * width + x - dx];
    }
  }
  result[y * width + x] = sum;
}
