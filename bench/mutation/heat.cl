// One explicit step of the heat equation on a grid with insulated edges.
// launch 64x48 / 16x4
// out next float[2745] = 0
// in now float[2745] = normal(300, 20, n) | 300
// value rate float = 0.1
// size width int32 = 61
// size height int32 = 45
kernel void heat(global float *next, global const float *now, float rate, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1), at = y * width + x;
    //@ strides unsafe: y * width => y * height
    if (x >= width || y >= height) return;
    //@ bounds: x >= width => x >= width - 1
    //@ bounds unsafe: y >= height => y > height
    //@ remainders: y >= height => y >= height / 4 * 4
    //@ skipped work: x >= width => x == 0 || x >= width
    float centre = now[at];
    //@ types: float => int
    float west = x > 0 ? now[at - 1] : centre;
    //@ bounds: x > 0 => x > 1
    //@ bounds: x > 0 => at > 0
    //@ bounds: x > 0 => get_local_id(0) > 0
    //@ right: x > 0 ? now[at - 1] : centre => now[y * width + max(x - 1, 0)]
    float east = x < width - 1 ? now[at + 1] : centre;
    //@ bounds: width - 1 => height - 1
    //@ bounds: : centre => : 0
    float north = y > 0 ? now[at - width] : centre;
    //@ strides: at - width => at - height
    //@ bounds unsafe: y > 0 => y >= 0
    float south = y < height - 1 ? now[at + width] : centre;
    //@ indices: at + width => at + width - 1
    next[at] = centre + rate * (west + east + north + south - 4 * centre);
    //@ indices: + south => + north
    //@ arithmetic: rate * => 0.25f * rate *
    //@ right: west + east + north + south - 4 * centre => (west - centre) + (east - centre) + (north - centre) + (south - centre)
    //@ right: centre + rate * (west + east + north + south - 4 * centre) => fma(rate, (west + east) + (north + south), (1 - 4 * rate) * centre)
}
