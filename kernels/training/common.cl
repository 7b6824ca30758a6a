/* What every training kernel is built with. Each kernel of the other files is built
 * alone; launches.c gives its buffers and sizes. Buffers of ints hold numbers below `width`. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define SIZES int width, int height, int depth, int length
#define X ((int)get_global_id(0))
#define Y ((int)get_global_id(1))
#define Z ((int)get_global_id(2))
#define IS_INSIDE (X < width && Y < height && Z < depth)
#define CELL(x, y, z) (((z) * height + (y)) * width + (x))
#define NEAREST (CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST)
