/* Counts the transactions of candidates. THREADS work-items share a job (see candidates.h): they intersect
 * the sets of the parent's items once, and that with the set of each candidate's last item. The second
 * dimension cuts the sets into slices. */

#define JOB_FIRST 0
#define JOB_COUNT 1
#define JOB_ITEMS 2
#define MAX_SIZE 32

/* The rounds of a slice. In a round each work-item reads `unroll` elements. */
typedef struct {
    uint begin, end;
} Slice;

Slice slice_of(uint rounds)
{
    uint length = (rounds + (uint)get_global_size(1) - 1) / (uint)get_global_size(1);
    uint begin = min((uint)get_global_id(1) * length, rounds);
    Slice slice = {begin, min(begin + length, rounds)};
    return slice;
}

/* Coalesced, neighbouring work-items read neighbouring elements; blocked, each has a piece of the slice. */
#if ACCESS_blocked
#define STEP 1
#else
#define STEP THREADS
#endif

uint position(Slice slice, uint round, uint unroll)
{
    uint lane = (uint)get_local_id(0) % THREADS;
#if ACCESS_blocked
    return (slice.begin * THREADS + lane * (slice.end - slice.begin) + round - slice.begin) * unroll;
#else
    return round * unroll * THREADS + lane;
#endif
}

/* The transactions of each item. The bitmaps start at transaction `first`. */
typedef struct {
    global const uchar *bitmaps;
    ulong bitmap_bytes;
    uint first;
    global const uint *lists, *list_starts;
} Sets;

#if METHOD_bitmap

#if WIDTH == 1
typedef ulong Words;
#define TOTAL(words) (words)
#elif WIDTH == 2
typedef ulong2 Words;
#define TOTAL(words) ((words).s0 + (words).s1)
#else
typedef ulong4 Words;
#define TOTAL(words) ((words).s0 + (words).s1 + (words).s2 + (words).s3)
#endif

__attribute__((always_inline)) void count(global const uint *items, uint size, uint extensions, Sets sets,
                                          uint *sums)
{
    uint stride = sets.bitmap_bytes / sizeof(Words);
    Slice slice = slice_of(stride / (THREADS * UNROLL));
    for (uint round = slice.begin; round < slice.end; round++) {
        global const Words *column = (global const Words *)sets.bitmaps + position(slice, round, UNROLL);
        Words shared[UNROLL];
#pragma unroll
        for (uint index = 0; index < UNROLL; index++)
            shared[index] = column[(size_t)items[0] * stride + index * STEP];
        for (uint item = 1; item < size; item++) {
            global const Words *words = column + (size_t)items[item] * stride;
#pragma unroll
            for (uint index = 0; index < UNROLL; index++)
                shared[index] &= words[index * STEP];
        }
#pragma unroll
        for (uint extension = 0; extension < EXTENSIONS; extension++) {
            if (extension >= extensions)
                continue;
            global const Words *words = column + (size_t)items[size + extension] * stride;
            Words bits = 0;
#pragma unroll
            for (uint index = 0; index < UNROLL; index++)
                bits += popcount(shared[index] & words[index * STEP]);
            sums[extension] += TOTAL(bits);
        }
    }
}

#else

/* Whether a sorted list, which is searched from `*begin` up to `end`, holds the transaction. Later searches
 * are for later transactions, so `*begin` moves up. */
bool search(global const uint *lists, uint *begin, uint end, uint transaction)
{
    uint low = *begin, high = end;
#if SEARCH_gallop
    uint step = 1;
    for (; step < end - low && lists[low + step] < transaction; step *= 2)
        low += step;
    high = low + min(step, end - low);
#endif
    while (low < high) {
        uint middle = low + (high - low) / 2;
        bool is_below = lists[middle] < transaction;
        low = is_below ? middle + 1 : low;
        high = is_below ? high : middle;
    }
    *begin = low;
    return low < end && lists[low] == transaction;
}

#if METHOD_list
#define HOLDS(index) search(sets.lists, &begins[index], sets.list_starts[items[index] + 1], transaction)
#else
#define HOLDS(index) \
    (sets.bitmaps[items[index] * sets.bitmap_bytes + (transaction - sets.first) / 8] >> transaction % 8 & 1)
#endif

/* The first item is the rarest, so its list is the one that is walked. */
__attribute__((always_inline)) void count(global const uint *items, uint size, uint extensions, Sets sets,
                                          uint *sums)
{
    uint begin = sets.list_starts[items[0]], end = sets.list_starts[items[0] + 1];
#if METHOD_list
    uint begins[MAX_SIZE + EXTENSIONS];
    for (uint item = 1; item < size + extensions; item++)
        begins[item] = sets.list_starts[items[item]];
#else
    search(sets.lists, &begin, end, sets.first);
    uint beyond = begin, last = sets.first + 8 * sets.bitmap_bytes;
    if (sets.lists[end - 1] >= last) {
        search(sets.lists, &beyond, end, last);
        end = beyond;
    }
#endif
    global const uint *target = sets.lists + begin;
    uint length = end - begin;
    Slice slice = slice_of((length + THREADS - 1) / THREADS);
    for (uint round = slice.begin; round < slice.end && position(slice, round, 1) < length; round++) {
        uint transaction = target[position(slice, round, 1)], item = 1;
        while (item < size && HOLDS(item))
            item++;
        if (item < size)
            continue;
        for (uint extension = 0; extension < extensions; extension++)
            sums[extension] += HOLDS(size + extension);
    }
}

#endif

/* Supports start at zero, and each slice and chunk adds to them. */
void add(global uint *support, uint sum)
{
    if (get_global_size(1) == 1)
        *support += sum;
    else if (sum)
        atomic_add(support, sum);
}

kernel void intersect(global const uint *jobs, uint job_count, uint size, global const uchar *bitmaps,
                      ulong bitmap_bytes, uint first, global const uint *lists,
                      global const uint *list_starts, global uint *supports)
{
    uint index = get_global_id(0) / THREADS;
    global const uint *job = jobs + min(index, job_count - 1) * (JOB_ITEMS + size + EXTENSIONS);
    uint extensions = index < job_count ? job[JOB_COUNT] : 0;
    uint sums[EXTENSIONS] = {0};
    Sets sets = {bitmaps, bitmap_bytes, first, lists, list_starts};
    if (extensions)
        count(job + JOB_ITEMS, size, extensions, sets, sums);
    supports += job[JOB_FIRST];
#if THREADS == 1
#pragma unroll
    for (uint extension = 0; extension < EXTENSIONS; extension++)
        if (extension < extensions)
            add(supports + extension, sums[extension]);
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
        add(supports + extension, sum);
    }
#endif
}
