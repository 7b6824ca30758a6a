typedef float real;
typedef struct {
    real values[1], spare;
} Cell;
typedef struct {
    int a;
    char b[21];
} Record;

#ifndef MARK
#define MARK 0
#endif

kernel void add(global int *out, global const int *in, int amount)
{
    out[get_global_id(0)] = in[get_global_id(0)] + amount;
}

kernel void churn(global Cell *cells, int rounds)
{
    real value = cells[get_global_id(0)].values[0];
    for (int round = 0; round < rounds; round++)
        value = value * 0.5f + 1;
    cells[get_global_id(0)].values[0] = value;
}

/* The same in any work-group while `weight` is 0. */
kernel void fragile(global int *out, global const int *in, int weight)
{
    out[get_global_id(0)] = in[get_global_id(0)] + 1 + weight * get_local_id(0);
}

/* These two tell how they were built and launched. */
kernel void probe(global int *out, global const int *in, int amount)
{
    if (get_global_id(0) == 0)
        out[0] = get_local_size(0), out[1] = MARK + amount;
}

kernel void neighbour(global int *out, global const int *in, int amount)
{
    if (get_global_id(0) == 0)
        out[0] = get_local_size(0), out[1] = MARK + amount;
}

kernel void everything(global int *first, global const int *same, global int *low, global const int *high,
                       global int *hidden, global const int *hosts, global int *absent, local int *scratch,
                       Record record, float zero, ulong big, float2 pair)
{
    size_t i = get_global_id(0);
    scratch[get_local_id(0)] = hosts[i] + record.a + record.b[20];
    barrier(CLK_LOCAL_MEM_FENCE);
    first[i] = same[i] + scratch[0] + (absent == 0) + signbit(zero) + (int)(big % 1000) + (int)pair.y;
    low[i] += high[i + 256];
    hidden[i] += 3;
}

kernel void resample(write_only image2d_t out, read_only image2d_t in, sampler_t sampler)
{
    int2 place = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, place, read_imagef(in, sampler, place + (int2)(3, 0)) + 1);
}
