// y = a x + b y, in place, in a loop that strides by the grid.
// launch 1024 / 64
// inout y float[4001] = normal(0, 1, n) | 0
// in x float[4001] = normal(0, 1, n) | 1
// value a float = 0.7
// value b float = -1.3
// size n int32 = 4001
kernel void axpby(global float *y, global const float *x, float a, float b, int n)
{
    int first = get_global_id(0), stride = get_global_size(0);
    //@ indices: get_global_id => get_local_id
    //@ strides: get_global_size(0) => get_global_size(0) + 1
    //@ strides: get_global_size => get_local_size
    //@ strides: get_global_size(0) => 2 * get_global_size(0)
    //@ right: get_global_id(0) => get_global_size(0) - 1 - get_global_id(0)
    for (int i = first; i < n; i += stride)
        //@ bounds: i < n => i < n - 1
        //@ bounds unsafe: i < n => i <= n
        //@ bounds: = first => = first + 1
        //@ remainders: i < n => i < n / stride * stride
        //@ remainders: i < n => i < (n & ~3)
        //@ skipped work: i < n => i < min(n, stride)
        //@ right: for => _Pragma("unroll 4") for
        y[i] = a * x[i] + b * y[i];
        //@ skipped work: + b * y[i] =>
        //@ arithmetic: b * y[i] => y[i]
        //@ arithmetic: a * x[i] + b => b * x[i] + a
        //@ arithmetic: y[i] = => y[i] +=
        //@ indices: x[i] => x[first]
        //@ types: a * => (int)a *
        //@ right: a * x[i] + b * y[i] => fma(b, y[i], a * x[i])
}
