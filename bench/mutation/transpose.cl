// Transposes a matrix through a padded tile.
// launch 72x56 / 8x8
// out target float[3417] = 0
// in source float[3417] = normal(0, 1, n) | 0
// size width int32 = 67
// size height int32 = 51
#define TILE 8
kernel void transpose(global float *target, global const float *source, int width, int height)
{
    local float tile[TILE][TILE + 1];
    //@ types: float => int
    //@ right: TILE + 1 => TILE
    //@ right: TILE + 1 => TILE + 4
    int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    //@ strides: (0) * TILE => (0) * (TILE + 1)
    //@ right: x = get_local_id(0), y = get_local_id(1) => x = get_local_id(1), y = get_local_id(0)
    if (left + x < width && top + y < height)
        //@ bounds: < width => < height
        //@ bounds: < height => < height - 1
        //@ remainders: left + x < width => left + TILE <= width
        tile[y][x] = source[(top + y) * width + left + x];
        //@ indices: tile[y][x] => tile[x][y]
        //@ strides: * width => * height
        //@ indices: + left + x => + x
    barrier(CLK_LOCAL_MEM_FENCE);
    //@ barriers: barrier => mem_fence
    if (top + x < height && left + y < width)
        //@ bounds: top + x < height && left + y => top + y < height && left + y < width && top + x < height && left + x
        //@ bounds unsafe: < width => <= width
        //@ remainders: top + x < height => top + TILE <= height
        //@ skipped work: < width => < width && left != top
        target[(left + y) * height + top + x] = tile[x][y];
        //@ strides unsafe: * height => * width
        //@ indices: tile[x][y] => tile[x][x]
}
