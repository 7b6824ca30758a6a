// The least and the greatest of many integers, with an atomic operation for each group.
// launch 1024 / 64
// inout range int32[2] = [2**31 - 1, -2**31]
// in values int32[9001] = cumsum(integers(-900, 1200, n)) - 400000 | 7
// size n int32 = 9001
#define GROUP 64
kernel void extremes(global int *range, global const int *values, int n)
{
    local int lows[GROUP], highs[GROUP];
    int item = get_local_id(0), low = INT_MAX, high = INT_MIN;
    //@ arithmetic: INT_MAX => 0
    //@ right: INT_MAX => values[0]
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        //@ remainders: i < n => i < n / 1024 * 1024
        //@ strides: += get => += 2 * get
        //@ indices: get_global_id => get_local_id
        low = min(low, values[i]);
        //@ types: min(low, values[i]) => min((uint)low, (uint)values[i])
        //@ skipped work: min(low, values[i]) => values[i]
        high = max(high, values[i]);
        //@ arithmetic: values[i] => -values[i]
        //@ right: high = max(high, values[i]) => if (values[i] > high) high = values[i]
    }
    lows[item] = low, highs[item] = high;
    //@ types: = high => = (short)high
    barrier(CLK_LOCAL_MEM_FENCE);
    //@ barriers: barrier => mem_fence
    if (item > 0) return;
    for (int k = 1; k < GROUP; k++)
        //@ bounds: < GROUP => < GROUP / 2
        //@ strides: k++ => k += 2
        //@ right: k = 1; k < GROUP; k++ => k = GROUP - 1; k > 0; k--
        low = min(low, lows[k]), high = max(high, highs[k]);
        //@ indices: highs[k] => lows[k]
    atomic_min(&range[0], low);
    //@ atomics: atomic_min => atomic_xchg
    atomic_max(&range[1], high);
    //@ atomics: atomic_max => atomic_xchg
    //@ atomics: atomic_max => atomic_add
}
