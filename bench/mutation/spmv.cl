// A sparse matrix in compressed rows times a vector, in double precision. Rows hold 0 to 40 entries.
// launch 512 / 64
// out y double[501] = 0
// in row_start int32[502] = cumsum(arange(n) * 7 % 41)
// in columns int32[10100] = integers(0, 501, n)
// in values double[10100] = normal(0, 1, n) | 1
// in x double[501] = normal(0, 1, n) | 1
// size rows int32 = 501
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void spmv(global double *y, global const int *row_start, global const int *columns,
                 global const double *values, global const double *x, int rows)
{
    int row = get_global_id(0);
    //@ right: get_global_id(0) => get_global_size(0) - 1 - get_global_id(0)
    if (row >= rows) return;
    //@ bounds: >= rows => >= rows - 1
    //@ remainders: >= rows => >= (rows & ~63)
    int begin = row_start[row], end = row_start[row + 1];
    //@ skipped work: row_start[row + 1] => min(row_start[row + 1], begin + 32)
    //@ types: int begin => uchar begin
    //@ remainders: row_start[row] => row_start[row] & ~1
    double sum = 0;
    //@ types: double => float
    for (int k = begin; k < end; k++)
        //@ bounds unsafe: k < end => k <= end
        //@ bounds: = begin => = begin + 1
        //@ remainders: k < end => k < begin + (end - begin) / 4 * 4
        //@ strides: k++ => k += 2
        //@ right: k = begin; k < end; k++ => k = end - 1; k >= begin; k--
        //@ right: for => _Pragma("unroll 4") for
        sum += values[k] * x[columns[k]];
        //@ indices: columns[k] => row
        //@ indices: values[k] => values[begin]
        //@ types: x[ => (float)x[
        //@ types: columns[k] => (uchar)columns[k]
        //@ skipped work: sum += => if (values[k] > 0) sum +=
        //@ skipped work: sum += => if (columns[k] != row) sum +=
        //@ right: sum += values[k] * x[columns[k]] => sum = fma(values[k], x[columns[k]], sum)
    y[row] = sum;
}
