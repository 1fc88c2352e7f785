// Sharpens a picture: each pixel moves away from the mean of its four neighbours.

#define PIXEL(x, y) read_imagef(source, edges, (int2)(x, y))

// A work-item does PIXELS pixels of a column. With REUSE, it reads each of them only once.
__kernel void sharpen(read_only image2d_t source, sampler_t edges, float strength,
                      write_only image2d_t target) {
  const int x = get_global_id(0);
  const int first = get_global_id(1) * PIXELS;
  if (x >= get_image_width(target)) return;

  float4 centre = PIXEL(x, first - 1);
  float4 below = PIXEL(x, first);
  for (int y = first; y < min(first + PIXELS, get_image_height(target)); ++y) {
    const float4 above = REUSE ? centre : PIXEL(x, y - 1);
    centre = REUSE ? below : PIXEL(x, y);
    below = PIXEL(x, y + 1);
    const float4 mean = 0.25f * (above + below + PIXEL(x - 1, y) + PIXEL(x + 1, y));
    write_imagef(target, (int2)(x, y), centre + strength * (centre - mean));
  }
}

// The same in the plainest way, which every candidate is checked against.
__kernel void sharpen_plainly(read_only image2d_t source, sampler_t edges, float strength,
                              write_only image2d_t target) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  const float4 around = PIXEL(x - 1, y) + PIXEL(x + 1, y) + PIXEL(x, y - 1) + PIXEL(x, y + 1);
  write_imagef(target, (int2)(x, y), (1 + strength) * PIXEL(x, y) - strength / 4 * around);
}
