// Gives each point the nearest centre, and counts each centre's points.
// launch 20032 / 64
// out labels int32[20011] = 0
// inout members int32[13] = 0
// in points float[60033] = normal(0, 1, n) | 0.5
// in centres float[39] = normal(0, 1, n) | 0
// size n int32 = 20011
// size centre_count int32 = 13
#pragma OPENCL FP_CONTRACT OFF
kernel void nearest(global int *labels, global int *members, global const float *points,
                    global const float *centres, int n, int centre_count)
{
    int i = get_global_id(0), label = 0;
    //@ right: get_global_id(0) => get_global_size(0) - 1 - get_global_id(0)
    if (i >= n) return;
    //@ bounds: >= n => >= n - 1
    //@ remainders: >= n => >= n / 64 * 64
    float least = INFINITY;
    //@ arithmetic: INFINITY => 4
    //@ types: float least = INFINITY => int least = INT_MAX
    for (int centre = 0; centre < centre_count; centre++) {
        //@ bounds: centre = 0 => centre = 1
        //@ remainders: < centre_count => < (centre_count & ~3)
        //@ skipped work: < centre_count => < centre_count && least > 0.5f
        //@ right: for => _Pragma("unroll 2") for
        float3 gap = vload3(i, points) - vload3(centre, centres);
        //@ strides: vload3(i, points) => vload3(0, points + i)
        //@ strides: vload3(i, points) => (float3)(points[i], points[n + i], points[2 * n + i])
        //@ right: vload3(i, points) - vload3(centre, centres) => vload3(centre, centres) - vload3(i, points)
        float square = gap.x * gap.x + gap.y * gap.y + gap.z * gap.z;
        //@ skipped work: + gap.z * gap.z =>
        //@ indices: gap.z * gap.z => gap.z * gap.y
        if (square < least) least = square, label = centre;
        //@ skipped work: least = square, =>
    }
    labels[i] = label;
    atomic_inc(&members[label]);
    //@ atomics: atomic_inc(&members[label]) => members[label]++
    //@ atomics: atomic_inc(&members[label]) => atomic_cmpxchg(&members[label], members[label], members[label] + 1)
    //@ atomics: atomic_inc(&members[label]) => atomic_or(&members[label], 1)
}
