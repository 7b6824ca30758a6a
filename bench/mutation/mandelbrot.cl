// The number of steps until each point of a picture escapes.
// launch 80x64 / 16x4
// out counts int32[4575] = 0
// value left float = -2.1
// value top float = -1.2
// value spacing float = 0.04
// value max_iterations int32 = 300
// size width int32 = 75
// size height int32 = 61
#pragma OPENCL FP_CONTRACT OFF
kernel void mandelbrot(global int *counts, float left, float top, float spacing, int max_iterations, int width,
                       int height)
{
    int column = get_global_id(0), row = get_global_id(1), count = 0;
    //@ right: get_global_id(1) => get_global_size(1) - 1 - get_global_id(1)
    if (column >= width || row >= height) return;
    //@ bounds: >= width => >= height
    //@ remainders: >= height => >= (height & ~3)
    float real = left + column * spacing, imaginary = top + row * spacing, x = 0, y = 0;
    //@ indices: column * => get_local_id(0) *
    //@ indices: top + => left +
    //@ arithmetic: x = 0, y = 0 => x = real, y = imaginary
    while (count < max_iterations && x * x + y * y <= 4) {
        //@ bounds: count < => count <=
        //@ skipped work: max_iterations => min(max_iterations, 64)
        //@ remainders: max_iterations => (max_iterations & ~7)
        //@ arithmetic: <= 4 => <= 2
        //@ skipped work: + y * y =>
        //@ types: x * x + y * y => (int)(x * x + y * y)
        //@ right: count < max_iterations && x * x + y * y <= 4 => y * y + x * x <= 4 && count < max_iterations
        float next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        //@ arithmetic: 2 * x => 2 * next
        //@ right: 2 * x => (x + x)
        x = next;
        count++;
        //@ strides: count++ => count += 2
    }
    counts[row * width + column] = count;
    //@ types: = count => = (uchar)count
    //@ strides: row * width => row * height
    //@ skipped work: counts[ => if (count < max_iterations) counts[
}
