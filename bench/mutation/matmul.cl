// C = A B in tiles of local memory. No side is a multiple of the tile.
// launch 48x40 / 8x8
// out c float[1665] = 0
// in a float[1961] = normal(0, 1, n) | 1
// in b float[2385] = normal(0, 1, n) | 1
// size rows int32 = 37
// size columns int32 = 45
// size depth int32 = 53
#define TILE 8
kernel void matmul(global float *c, global const float *a, global const float *b, int rows, int columns,
                   int depth)
{
    local float left[TILE][TILE], right[TILE][TILE];
    //@ types: float => int
    int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < depth; start += TILE) {
        //@ remainders: start < depth => start + TILE <= depth
        //@ bounds: < depth => < columns
        //@ strides: += TILE => += TILE - 1
        //@ right: start = 0; start < depth; start += => start = (depth - 1) / TILE * TILE; start >= 0; start -=
        left[y][x] = row < rows && start + x < depth ? a[row * depth + start + x] : 0;
        //@ strides: row * depth => row * columns
        //@ indices: depth + start + x => depth + x
        //@ bounds: x < depth => x < depth - 1
        right[y][x] = column < columns && start + y < depth ? b[(start + y) * columns + column] : 0;
        //@ indices: right[y][x] => right[x][y]
        //@ indices: (start + y) * columns + column => column * depth + start + y
        barrier(CLK_LOCAL_MEM_FENCE);
        //@ barriers: barrier => mem_fence
        for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
        //@ skipped work: k < TILE => k < TILE - 1
        //@ indices: left[y][k] => left[k][y]
        //@ arithmetic: sum += => sum =
        //@ right: k = 0; k < TILE; k++ => k = TILE - 1; k >= 0; k--
        //@ right: k++) sum += left[y][k] * right[k][x] => k += 2) sum += fma(left[y][k], right[k][x], left[y][k + 1] * right[k + 1][x])
        barrier(CLK_LOCAL_MEM_FENCE);
        //@ barriers: barrier => mem_fence
    }
    if (row < rows && column < columns) c[row * columns + column] = sum;
    //@ bounds unsafe: row < rows => row <= rows
    //@ remainders: column < columns => column < columns / TILE * TILE
    //@ arithmetic: ] = sum => ] += sum
}
