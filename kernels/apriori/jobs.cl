/* Counts the transactions of candidates. THREADS work-items share a job (see candidates.h): they intersect
 * the sets of the parent's items once, and that with the set of each candidate's last item. The second
 * dimension cuts the sets into slices. */

#if METHOD_list && SEARCH_scan
#define SCANS 1
#else
#define SCANS 0
#endif
#define INLINE __attribute__((always_inline))
#define LANE ((uint)get_local_id(0) % THREADS)

#define JOB_FIRST 0
#define JOB_COUNT 2
#define JOB_ITEMS 3
#define MAX_SIZE 32

/* The rounds or windows of a slice, or the places of a part of a list. In a round each work-item reads
 * `unroll` elements. */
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
#if ACCESS_blocked
    return (slice.begin * THREADS + LANE * (slice.end - slice.begin) + round - slice.begin) * unroll;
#else
    return round * unroll * THREADS + LANE;
#endif
}

/* The transactions of each item. `cuts` has, for each item, the
 * places in `lists` at which its windows start, and its end. */
typedef struct {
    global const uchar *bitmaps;
    ulong bitmap_bytes;
    global const uint *lists, *list_starts, *cuts;
    uint window_count;
    local uint *marks;
} Sets;
