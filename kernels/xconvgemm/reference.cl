// Dimension 0 is the output pixel, 1 the filter and 2 the image.
__kernel void convolve(int channels, int height, int width, int kernel_h, int kernel_w,
                       const __global stored* images, const __global stored* weights,
                       __global stored* result) {
  const int output_w = width - kernel_w + 1;
  const int x = get_global_id(0) % output_w;
  const int y = get_global_id(0) / output_w;
  const int filter = get_global_id(1);
  const int image = get_global_id(2);
  number sum = ZERO;
  for (int c = 0; c < channels; ++c) {
    for (int u = 0; u < kernel_h; ++u) {
      for (int v = 0; v < kernel_w; ++v) {
        sum += load(weights, ((filter * channels + c) * kernel_h + u) * kernel_w + v) *
               load(images, ((image * channels + c) * height + y + u) * width + x + v);
      }
    }
  }
  store(result, (image * get_global_size(1) + filter) * get_global_size(0) + get_global_id(0), sum);
}
