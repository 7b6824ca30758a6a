// Exclusive prefix sums within each group, and each group's total.
// launch 3008 / 64
// out prefix int32[3001] = 0
// out totals int32[47] = 0
// in counts int32[3001] = integers(0, 2000, n) | 1
// size n int32 = 3001
#define GROUP 64
kernel void scan(global int *prefix, global int *totals, global const int *counts, int n)
{
    local int sums[GROUP];
    //@ types: int => short
    //@ right: int => long
    int i = get_global_id(0), item = get_local_id(0);
    int own = i < n ? counts[i] : 0;
    //@ bounds: i < n => i < n - 1
    //@ bounds unsafe: i < n ? counts[i] : 0 => counts[i]
    //@ remainders: i < n ? counts[i] : 0 => counts[min(i, n - 1)]
    //@ indices: counts[i] => counts[item]
    //@ types: int own => uchar own
    sums[item] = own;
    for (int gap = 1; gap < GROUP; gap *= 2) {
        //@ skipped work: < GROUP => < GROUP / 2
        //@ strides: *= 2 => *= 4
        //@ strides unsafe: gap = 1 => gap = 0
        //@ right: gap = 1; gap < GROUP; gap *= 2 => gap = GROUP / 2; gap > 0; gap /= 2
        barrier(CLK_LOCAL_MEM_FENCE);
        //@ barriers: barrier => mem_fence
        int left = item >= gap ? sums[item - gap] : 0;
        //@ bounds: >= gap => > gap
        barrier(CLK_LOCAL_MEM_FENCE);
        //@ barriers: barrier => mem_fence
        sums[item] += left;
        //@ right: sums[item] += => if (item >= gap) sums[item] +=
    }
    if (i < n) prefix[i] = sums[item] - own;
    //@ arithmetic: - own =>
    //@ bounds unsafe: if (i < n) =>
    //@ skipped work: i < n => i < n && item > 0
    if (item == GROUP - 1) totals[get_group_id(0)] = sums[item];
    //@ remainders: GROUP - 1 => GROUP - 1 && i < n
    //@ arithmetic: sums[item] => sums[item] - own
}
