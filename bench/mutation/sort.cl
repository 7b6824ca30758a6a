// Sorts each group's keys in place, with a bitonic network.
// launch 1024 / 64
// inout keys int32[1000] = integers(-10**6, 10**6, n) | 0
// size n int32 = 1000
#define GROUP 64
kernel void sort_groups(global int *keys, int n)
{
    local int held[GROUP];
    //@ right: int => long
    int i = get_global_id(0), item = get_local_id(0);
    held[item] = i < n ? keys[i] : INT_MAX;
    //@ remainders: INT_MAX => 0
    //@ bounds: i < n => i < n - 1
    //@ indices: keys[i] => keys[item]
    //@ types: keys[i] => (short)keys[i]
    for (int run = 2; run <= GROUP; run *= 2)
        //@ bounds: <= GROUP => < GROUP
        //@ skipped work: run = 2 => run = 4
        for (int gap = run / 2; gap > 0; gap /= 2) {
            //@ bounds: gap > 0 => gap > 1
            //@ strides: /= 2 => /= 4
            barrier(CLK_LOCAL_MEM_FENCE);
            //@ barriers: barrier => mem_fence
            int own = held[item], other = held[item ^ gap];
            //@ indices: ^ gap => | gap
            //@ types: int own => uint own
            bool keeps_less = !(item & gap) == !(item & run);
            //@ indices: item & run => i & run
            //@ right: !(item & gap) == !(item & run) => item / gap % 2 == item / run % 2
            barrier(CLK_LOCAL_MEM_FENCE);
            //@ barriers: barrier => mem_fence
            held[item] = keeps_less ? min(own, other) : max(own, other);
            //@ right: keeps_less ? min(own, other) : max(own, other) => keeps_less == (own < other) ? own : other
        }
    if (i < n) keys[i] = held[item];
    //@ remainders: i < n => i < n / GROUP * GROUP
}
