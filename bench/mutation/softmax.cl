// The softmax of each row, stored in half precision and computed in single.
// launch 128 / 32
// out shares half[9797] = 0
// in scores half[9797] = normal(0, 2, n) | 0
// value scale float = 0.6
// size rows int32 = 101
// size columns int32 = 97
kernel void softmax(global half *shares, global const half *scores, float scale, int rows, int columns)
{
    int row = get_global_id(0), base = row * columns;
    //@ indices: get_global_id => get_local_id
    //@ strides: * columns => * (columns & ~3)
    if (row >= rows) return;
    //@ bounds: >= rows => >= columns
    //@ bounds unsafe: >= rows => > rows
    float peak = -INFINITY, total = 0;
    //@ arithmetic: total = 0 => total = 1
    for (int k = 0; k < columns; k++) peak = fmax(peak, scale * vload_half(base + k, scores));
    //@ right: k = 0; k < columns; k++ => k = columns - 1; k >= 0; k--
    for (int k = 0; k < columns; k++)
        //@ remainders: < columns => < (columns & ~7)
        //@ bounds: k = 0 => k = 1
        //@ strides: k++ => k += 2
        //@ right: k = 0; k < columns; k++ => k = columns - 1; k >= 0; k--
        total += exp(scale * vload_half(base + k, scores) - peak);
        //@ indices: base + k => k
        //@ arithmetic: exp( => exp2(
        //@ skipped work: - peak =>
        //@ skipped work: total += => if (scale * vload_half(base + k, scores) > peak - 3) total +=
    for (int k = 0; k < columns; k++) {
        //@ remainders: < columns => < (columns & ~1)
        float share = exp(scale * vload_half(base + k, scores) - peak) / total;
        //@ types: / total => / (int)total
        //@ types: vload_half(base + k, scores) => (int)vload_half(base + k, scores)
        //@ right: - peak) / total => - peak - log(total))
        vstore_half(share, base + k, shares);
        //@ indices: base + k => base + columns - 1 - k
        //@ right: vstore_half => vstore_half_rtz
    }
}
