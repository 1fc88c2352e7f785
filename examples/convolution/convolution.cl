// Convolves an image with a square filter. Pixels beyond the edges count as zero.
//
// A work-group of GROUP_X by GROUP_Y items makes one tile of the result, and each item makes
// ROWS_PER_ITEM pixels below one another. With CACHE_TILE, the group first copies the tile's
// input to local memory.
#define RADIUS 3
#define SIDE (2 * RADIUS + 1)
#define INPUT_WIDTH (GROUP_X + 2 * RADIUS)
#define INPUT_HEIGHT (GROUP_Y * ROWS_PER_ITEM + 2 * RADIUS)

float pixel(const __global float* image, int width, int height, int x, int y) {
  return x >= 0 && x < width && y >= 0 && y < height ? image[y * width + x] : 0.0f;
}

__kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1))) void convolve(
    const int width, const int height, const __global float* restrict image,
    const __global float* restrict filter, __global float* restrict result) {
  const int left = get_group_id(0) * GROUP_X;
  const int top = get_group_id(1) * GROUP_Y * ROWS_PER_ITEM;
  const int column = get_local_id(0);
  const int first_row = get_local_id(1) * ROWS_PER_ITEM;

#if CACHE_TILE
  __local float tile[INPUT_HEIGHT][INPUT_WIDTH];
  for (int y = get_local_id(1); y < INPUT_HEIGHT; y += GROUP_Y) {
    for (int x = column; x < INPUT_WIDTH; x += GROUP_X) {
      tile[y][x] = pixel(image, width, height, left + x - RADIUS, top + y - RADIUS);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#define INPUT(x, y) tile[y][x]
#else
#define INPUT(x, y) pixel(image, width, height, left + (x) - RADIUS, top + (y) - RADIUS)
#endif

  // Each input is read once, and added to all of the item's pixels that it reaches.
  float sums[ROWS_PER_ITEM] = {0.0f};
  for (int y = 0; y < ROWS_PER_ITEM + 2 * RADIUS; ++y) {
    for (int x = 0; x < SIDE; ++x) {
      const float value = INPUT(column + x, first_row + y);
      for (int row = 0; row < ROWS_PER_ITEM; ++row) {
        const int filter_y = row + 2 * RADIUS - y;
        if (filter_y >= 0 && filter_y < SIDE) {
          sums[row] += value * filter[filter_y * SIDE + 2 * RADIUS - x];
        }
      }
    }
  }

  for (int row = 0; row < ROWS_PER_ITEM; ++row) {
    const int x = left + column;
    const int y = top + first_row + row;
    if (x < width && y < height) result[y * width + x] = sums[row];
  }
}
