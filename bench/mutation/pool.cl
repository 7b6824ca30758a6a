// The maximum of each 3 x 3 window, at a stride of 2, and where it lies.
// launch 32x24 / 8x8
// out peaks float[667] = 0
// out places int32[667] = 0
// in picture float[2565] = normal(0, 1, n) | 1
// size width int32 = 57
// size height int32 = 45
kernel void pool(global float *peaks, global int *places, global const float *picture, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1), across = (width + 1) / 2, place = 0;
    //@ remainders: (width + 1) / 2 => width / 2
    //@ types: , place = 0 => ; uchar place = 0
    if (x >= across || 2 * y >= height) return;
    //@ remainders: 2 * y >= height => y >= height / 2
    float peak = -INFINITY;
    //@ arithmetic: -INFINITY => 0
    //@ arithmetic: -INFINITY => FLT_MIN
    //@ right: -INFINITY => -FLT_MAX
    for (int row = max(2 * y - 1, 0); row <= min(2 * y + 1, height - 1); row++)
        //@ bounds: row <= => row <
        //@ bounds: - 1, 0 => - 1, 1
        //@ right: for => _Pragma("unroll 3") for
        for (int column = max(2 * x - 1, 0); column <= min(2 * x + 1, width - 1); column++) {
            //@ skipped work: 2 * x - 1 => 2 * x
            //@ bounds: width - 1 => height - 1
            //@ strides: column++ => column += 2
            float value = picture[row * width + column];
            //@ strides: row * width => row * height
            //@ types: float => int
            if (value > peak) peak = value, place = row * width + column;
            //@ arithmetic: value > peak => peak < -FLT_MAX || fabs(value) > fabs(peak)
            //@ indices: row * width + column => row * width + 2 * x
            //@ right: value > peak => isgreater(value, peak)
        }
    peaks[y * across + x] = peak, places[y * across + x] = place;
}
