// Each group's part of a dot product, by a tree in local memory.
// launch 1024 / 64
// out sums float[16] = 0
// in x float[10007] = normal(0, 1, n) | 1
// in y float[10007] = normal(0, 1, n) | 2
// size n int32 = 10007
#define GROUP 64
kernel void dot_product(global float *sums, global const float *x, global const float *y, int n)
{
    local float part[GROUP];
    int item = get_local_id(0), first = get_global_id(0), stride = get_global_size(0);
    //@ indices: get_global_id => get_local_id
    float sum = 0;
    //@ types: float => int
    //@ right: float => double
    for (int i = first; i < n; i += stride)
        //@ bounds: i < n => i < n - 1
        //@ bounds unsafe: i < n => i <= n
        //@ remainders: i < n => i + stride < n
        //@ strides: += stride => += stride - 1
        //@ right: i = first; i < n; i += => i = first + (n - 1 - first) / stride * stride; i >= 0 && i < n; i -=
        sum += x[i] * y[i];
        //@ arithmetic: += => =
        //@ indices: y[i] => y[first]
        //@ indices: y[i] => x[i]
        //@ right: sum += x[i] * y[i] => sum = fma(x[i], y[i], sum)
    part[item] = sum;
    //@ right: part[item] => part[item * 5 % GROUP]
    barrier(CLK_LOCAL_MEM_FENCE);
    //@ barriers: barrier => mem_fence
    for (int gap = GROUP / 2; gap > 0; gap /= 2) {
        //@ bounds: gap > 0 => gap > 1
        //@ skipped work: GROUP / 2 => GROUP / 4
        //@ strides: gap /= 2 => gap /= 4
        if (item < gap) part[item] += part[item + gap];
        //@ indices: item + gap => item + gap - 1
        barrier(CLK_LOCAL_MEM_FENCE);
        //@ barriers: barrier => mem_fence
        //@ barriers: barrier => if (gap > 16) barrier
    }
    if (item == 0) sums[get_group_id(0)] = part[0];
    //@ indices: get_group_id(0) => 0
}
