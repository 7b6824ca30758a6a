/* With several slices or chunks, each `adds` to supports that start at zero. */
void add(global uint *support, uint sum, bool adds)
{
    if (get_global_size(1) == 1)
        *support = (adds ? *support : 0) + sum;
    else if (sum)
        atomic_add(support, sum);
}

kernel void intersect(global const ushort *jobs, uint job_count, uint size, global const uchar *bitmaps,
                      ulong bitmap_bytes, global const uint *lists,
                      global const uint *list_starts, global const uint *cuts, uint window_count,
                      uint adds, global uint *supports)
{
    uint index = get_global_id(0) / THREADS;
    global const ushort *job = jobs + min(index, job_count - 1) * (JOB_ITEMS + size + EXTENSIONS);
    uint extensions = index < job_count ? job[JOB_COUNT] : 0;
    uint sums[EXTENSIONS] = {0};
    Sets sets = {bitmaps, bitmap_bytes, lists, list_starts, cuts, window_count};
#if SCANS
    local uint marks[GROUP_SIZE / THREADS][2 * MARK_WORDS] __attribute__((aligned(16)));
    sets.marks = marks[get_local_id(0) / THREADS];
#endif
    if (SCANS || extensions) /* a scan has barriers, which all must attend */
        count(job + JOB_ITEMS, size, extensions, sets, sums);
    supports += upsample(job[JOB_FIRST + 1], job[JOB_FIRST]);
#if THREADS == 1
#pragma unroll
    for (uint extension = 0; extension < EXTENSIONS; extension++)
        if (extension < extensions)
            add(supports + extension, sums[extension], adds);
#elif SCANS
    renew_marks(sets, false); /* the marks become the totals */
#pragma unroll
    for (uint extension = 0; extension < EXTENSIONS; extension++)
        if (sums[extension])
            atomic_add(sets.marks + extension, sums[extension]);
    SYNCHRONISE();
    for (uint extension = LANE; extension < extensions; extension += THREADS)
        add(supports + extension, sets.marks[extension], adds);
#else
    local uint partial[EXTENSIONS][GROUP_SIZE + 1];
    uint own = get_local_id(0), lane = own % THREADS;
#pragma unroll
    for (uint extension = 0; extension < EXTENSIONS; extension++)
        partial[extension][own] = sums[extension];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint extension = lane; extension < extensions; extension += THREADS) {
        uint sum = 0;
        for (uint other = 0; other < THREADS; other++)
            sum += partial[extension][own - lane + other];
        add(supports + extension, sum, adds);
    }
#endif
}
