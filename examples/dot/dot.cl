/* First stage of a dot product: each work-group writes one partial sum, and the host adds them up.
 * How many there are follows the parameters, so the problem compares their sum. */
__kernel void partial_dot(__global float *parts, __global const float *x, __global const float *y, int n)
{
    __local float sums[block_size_x];
    const int item = get_local_id(0);
    float sum = 0;
    for (int k = 0; k < per_item; k++) {
        const int i = (get_group_id(0) * per_item + k) * block_size_x + item;
        if (i < n)
            sum += x[i] * y[i];
    }
    sums[item] = sum;
    for (int gap = block_size_x / 2; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < gap)
            sums[item] += sums[item + gap];
    }
    if (item == 0)
        parts[get_group_id(0)] = sums[0];
}
