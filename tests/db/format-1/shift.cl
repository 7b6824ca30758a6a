kernel void shift(global float *out, global const float *in, int n) {
    int x = get_global_id(0);
    if (x >= n)
        return;
    float total = 0;
    for (int i = 0; i < 2; i++)
        total += in[min(x + i, n - 1)];
    out[x] = total;
}
