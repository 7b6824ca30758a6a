/* Prefix sums. Each group has a chunk of the counts, and each item a run of RUN at a time. */
#define RUN (device_is_processor ? 1024 : 4)

/* The sum of the items' values. `scratch` has two words for each item. */
INLINE ulong group_sum(ulong value, local ulong *scratch)
{
    scratch[ITEM] = value;
    for (uint step = GROUP_SIZE / 2; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (ITEM < step)
            scratch[ITEM] += scratch[ITEM + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return scratch[0];
}

INLINE ulong range_sum(global const uint *counts, uint start, uint end, local ulong *scratch)
{
    ulong sum = 0;
#pragma unroll 8
    for (uint index = start + ITEM; index < end; index += GROUP_SIZE)
        sum += counts[index];
    return group_sum(sum, scratch);
}

/* A sum that does not fit saturates, and so does the total. */
kernel void sum_chunks(global const uint *counts, uint length, uint chunk, global uint *sums,
                       local ulong *scratch)
{
    ulong sum = range_sum(counts, GROUP * chunk, min(GROUP * chunk + chunk, length), scratch);
    if (ITEM == 0)
        sums[GROUP] = convert_uint_sat(sum);
}

/* Writes `length` + 1 offsets. `sums` has `sums_per_chunk` numbers for each chunk: a short list is its own.
 */
kernel void scan_chunks(global const uint *counts, uint length, uint chunk, global const uint *sums,
                        uint sums_per_chunk, global uint *offsets, local ulong *scratch)
{
    const uint start = GROUP * chunk, end = min(start + chunk, length);
    const ulong before = range_sum(sums, 0, GROUP * sums_per_chunk, scratch);
    ulong own = 0;
    uint offset = before;
    for (uint step = start; step < end; step += RUN * GROUP_SIZE) {
        const uint first = step + RUN * ITEM, last = min(first + RUN, end);
        uint sum = 0, total;
        for (uint index = first; index < last; index++) {
            sum += counts[index];
            own += counts[index];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        sum = offset + team_scan(sum, GROUP_SIZE, (local uint *)scratch, &total);
        for (uint index = first; index < last; index++) {
            offsets[index] = sum;
            sum += counts[index];
        }
        offset += total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    own = group_sum(own, scratch);
    if (GROUP == get_num_groups(0) - 1 && ITEM == 0)
        offsets[length] = convert_uint_sat(before + own);
}
