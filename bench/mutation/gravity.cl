// The potential at each body from all others, in double precision.
// launch 256 / 32
// out potential double[211] = 0
// in places double[633] = normal(0, 1, n) | 0
// in masses double[211] = lognormal(0, 1, n) | 1
// value softening double = 0.001
// size n int32 = 211
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void gravity(global double *potential, global const double *places, global const double *masses,
                    double softening, int n)
{
    int i = get_global_id(0);
    if (i >= n) return;
    //@ remainders: >= n => >= n / 32 * 32
    double sum = 0;
    //@ types: double => float
    for (int j = 0; j < n; j++) {
        //@ bounds: j < n => j < n - 1
        //@ skipped work: j = 0 => j = i
        //@ remainders: j < n => j < (n & ~3)
        //@ strides: j++ => j += 2
        //@ right: j = 0; j < n; j++ => j = n - 1; j >= 0; j--
        if (j == i) continue;
        //@ indices: == i => == get_local_id(0)
        //@ skipped work: j == i => j / 32 == i / 32
        double3 gap = vload3(j, places) - vload3(i, places);
        //@ strides: vload3(j, places) => vload3(0, places + 2 * j)
        double square = dot(gap, gap) + softening * softening;
        //@ skipped work: + softening * softening =>
        //@ arithmetic: softening * softening => softening
        //@ types: double square => float square
        //@ right: dot(gap, gap) + softening * softening => fma(gap.x, gap.x, fma(gap.y, gap.y, fma(gap.z, gap.z, softening * softening)))
        sum -= masses[j] / sqrt(square);
        //@ indices: masses[j] => masses[i]
        //@ types: masses[j] => (float)masses[j]
        //@ skipped work: sum -= => if (square < 25) sum -=
        //@ right: / sqrt => * rsqrt
    }
    potential[i] = sum;
}
