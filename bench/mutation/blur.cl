// A weighted mean of bytes along a line, with a halo in local memory.
// launch 3008 / 64
// out blurred uint8[2999] = 0
// in pixels uint8[2999] = integers(0, 256, n) | 128
// in weights int32[7] = [1, 3, 9, 14, 20, 12, 5] | 9
// size n int32 = 2999
#define GROUP 64
kernel void blur(global uchar *blurred, global const uchar *pixels, constant int *weights, int n)
{
    local uchar window[GROUP + 6];
    //@ types: uchar => char
    //@ right: uchar => int
    int i = get_global_id(0), item = get_local_id(0);
    for (int k = item; k < GROUP + 6; k += GROUP)
        //@ skipped work: GROUP + 6 => GROUP
        //@ bounds: GROUP + 6 => GROUP + 5
        window[k] = pixels[clamp(i - item + k - 3, 0, n - 1)];
        //@ indices: k - 3 => k - 2
        //@ bounds: 0, n - 1 => 0, n - 2
        //@ bounds unsafe: 0, n - 1 => 0, n
        //@ bounds: 0, n - 1 => i - item, n - 1
    barrier(CLK_LOCAL_MEM_FENCE);
    //@ barriers: barrier => mem_fence
    int sum = 0;
    //@ types: int => uchar
    for (int k = 0; k < 7; k++) sum += weights[k] * window[item + k];
    //@ remainders: k < 7 => k < 7 / 2 * 2
    //@ indices: weights[k] => weights[6 - k]
    //@ indices: weights[k] => weights[min(k, 6 - k)]
    //@ strides: item + k => item + k / 2
    //@ right: k = 0; k < 7; k++ => k = 6; k >= 0; k--
    //@ right: weights[k] * window[item + k] => weights[6 - k] * window[item + 6 - k]
    if (i < n) blurred[i] = convert_uchar_sat((sum + 32) / 64);
    //@ arithmetic: sum + 32 => sum
    //@ types: convert_uchar_sat => convert_char_sat
    //@ remainders: i < n => i < (n & ~3)
    //@ bounds unsafe: if (i < n) =>
}
