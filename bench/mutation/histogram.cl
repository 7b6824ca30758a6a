// Counts bytes in local memory, then adds each group's counts to the whole.
// launch 4096 / 64
// inout bins uint32[256] = 0
// in pixels uint8[200003] = clip(normal(140, 60, n), 0, 255) | 0
// size n int32 = 200003
#define GROUP 64
kernel void histogram(global uint *bins, global const uchar *pixels, int n)
{
    local uint counts[256];
    int item = get_local_id(0);
    for (int bin = item; bin < 256; bin += GROUP) counts[bin] = 0;
    //@ skipped work: bin < 256 => bin < GROUP
    barrier(CLK_LOCAL_MEM_FENCE);
    //@ barriers: barrier => mem_fence
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        //@ bounds: i < n => i < n - 1
        //@ remainders: i < n => i < n / 4096 * 4096
        //@ strides: get_global_size(0) => get_global_size(0) - GROUP
        //@ indices: get_global_id => get_local_id
        //@ right: for => _Pragma("unroll 2") for
        atomic_inc(&counts[pixels[i]]);
        //@ atomics: atomic_inc(&counts[pixels[i]]) => counts[pixels[i]]++
        //@ atomics: atomic_inc(&counts[pixels[i]]) => bins[pixels[i]]++
        //@ types: pixels[i] => max((int)(char)pixels[i], 0)
        //@ bounds: pixels[i] => pixels[i] % 255
        //@ right: &counts => &bins
        //@ right: pixels[i] => pixels[n - 1 - i]
    barrier(CLK_LOCAL_MEM_FENCE);
    //@ barriers: barrier => mem_fence
    for (int bin = item; bin < 256; bin += GROUP)
        //@ bounds: < 256 => < 255
        //@ skipped work: < 256 => < 128
        //@ strides: += GROUP => += GROUP / 2
        atomic_add(&bins[bin], counts[bin]);
        //@ atomics: atomic_add(&bins[bin], counts[bin]) => bins[bin] += counts[bin]
        //@ atomics: atomic_add => atomic_xchg
        //@ atomics: atomic_add(&bins[bin], counts[bin]) => atomic_xchg(&bins[bin], bins[bin] + counts[bin])
        //@ right: atomic_add => if (counts[bin]) atomic_add
}
