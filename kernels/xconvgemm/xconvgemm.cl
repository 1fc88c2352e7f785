// A batch of convolutions (strictly, cross-correlations), each as a matrix product whose first
// operand is gathered from the image. See xgemm_direct/tiles.cl.
//
// Row i of that operand is the patch under output pixel i, and column j of the second is filter j.
// The gather is by single elements, so VWMD has no effect.
typedef struct {
  int height;
  int width;
  int kernel_h;
  int kernel_w;
  int dilation_h;
  int dilation_w;
  int patch_size;
} image_shape;

// Gives zeros outside the image and past the end of a patch.
INLINE void gather_patches(number share[TILE_SHARE], const __global stored* image,
                           const image_shape* shape, const int2 origins[RUN_LENGTH(MDIMAD)],
                           const int start) {
  const uint first = start + share_corner(MDIMAD).y;
  int u = first / shape->kernel_w % shape->kernel_h;
  int v = first % shape->kernel_w;
  int channel = first / shape->kernel_w / shape->kernel_h;
  UNROLL for (int line = 0; line < RUN_COUNT(MDIMAD); ++line) {
    UNROLL for (int p = 0; p < RUN_LENGTH(MDIMAD); ++p) {
      const int x = origins[p].x + v * shape->dilation_w;
      const int y = origins[p].y + u * shape->dilation_h;
      // As unsigned numbers, negative coordinates are too large.
      const bool inside = first + line < (uint)shape->patch_size &&
                          (uint)x < (uint)shape->width && (uint)y < (uint)shape->height;
      share[line * RUN_LENGTH(MDIMAD) + p] =
          inside ? load(image, (channel * shape->height + y) * shape->width + x) : ZERO;
    }
    // Counting on is far cheaper than dividing again.
    if (++v == shape->kernel_w) {
      v = 0;
      if (++u == shape->kernel_h) {
        u = 0;
        ++channel;
      }
    }
  }
}

__kernel GROUP_SIZE(MDIMCD, NDIMCD) void XconvgemmNormal(
    const int num_patches, const int num_kernels, const int patch_size,
    const __global stored* restrict weights, const int kernel_offset,
    __global stored* restrict result, const int result_offset, const int result_stride,
    const __global stored* restrict images, const int image_offset, const int height,
    const int width, const int channels, const int kernel_h, const int kernel_w, const int pad_h,
    const int pad_w, const int stride_h, const int stride_w, const int dilation_h,
    const int dilation_w, const int output_h, const int output_w) {
  __local number a_tile[WGD * A_PITCH];
  __local number b_tile[WGD * B_PITCH];

  const int tile_i = get_group_id(0) * WGD;
  const int tile_j = get_group_id(1) * WGD;
  const int batch = get_group_id(2);
  const int block_i = get_local_id(0) * MWID;
  const int block_j = get_local_id(1) * NWID;
  const image_shape shape = {height, width, kernel_h, kernel_w, dilation_h, dilation_w, patch_size};
  const __global stored* image = advance(images, image_offset + batch * channels * height * width);
  const int filters = kernel_offset + tile_j * patch_size;

  // The top left pixels of the patches that this item gathers.
  int2 origins[RUN_LENGTH(MDIMAD)];
  UNROLL for (int p = 0; p < RUN_LENGTH(MDIMAD); ++p) {
    const int patch = tile_i + share_corner(MDIMAD).x + p;
    origins[p] = (int2)(patch % output_w * stride_w - pad_w, patch / output_w * stride_h - pad_h);
  }

  number sums[MWID][NWID];
  clear_block(sums);
  number next_a[TILE_SHARE];
  number next_b[TILE_SHARE];
  gather_patches(next_a, image, &shape, origins, 0);
  fetch_b_tile(next_b, weights, filters, patch_size, patch_size, num_kernels - tile_j);
  NO_UNROLL for (int next = WGD; next < patch_size + WGD; next += WGD) {
    stage_tile(a_tile, A_PITCH, MDIMAD, next_a, false);
    stage_tile(b_tile, B_PITCH, NDIMBD, next_b, false);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (next < patch_size) {
      gather_patches(next_a, image, &shape, origins, next);
      fetch_b_tile(next_b, weights, filters + next, patch_size, patch_size - next,
                   num_kernels - tile_j);
    }
    multiply_tiles(sums, a_tile + block_i, (int2)(1, A_PITCH), b_tile + block_j * B_PITCH,
                   (int2)(B_PITCH, 1));
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  UNROLL for (int j = 0; j < NWID; ++j) {
    UNROLL for (int i = 0; i < MWID; ++i) {
      const int patch = tile_i + block_i + i;
      const int filter = tile_j + block_j + j;
      if (patch < num_patches && filter < num_kernels) {
        store(result, result_offset + batch * result_stride + filter * num_patches + patch,
              sums[i][j]);
      }
    }
  }
}
