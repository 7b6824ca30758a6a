/* Walks the rarest item's list, and looks each id up in the other items' lists. */
#if METHOD_list && !SCANS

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
    *begin = low = first_from(lists, low, high, transaction);
    return low < end && lists[low] == transaction;
}

#define HOLDS(index) search(sets.lists, &begins[index], sets.list_starts[items[index] + 1], transaction)

/* The first item is the rarest, so its list is the one that is walked. */
INLINE void count(global const ushort *items, uint size, uint extensions, Sets sets, uint *sums)
{
    uint begin = sets.list_starts[items[0]], end = sets.list_starts[items[0] + 1];
    uint begins[MAX_SIZE + EXTENSIONS];
    for (uint item = 1; item < size + extensions; item++)
        begins[item] = sets.list_starts[items[item]];
    global const uint *target = sets.lists + begin;
    uint length = end - begin;
    Slice slice = slice_of((length + THREADS - 1) / THREADS);
    /* A block of ids is narrowed by one item after another, without branches, which no processor could
     * foresee. */
    enum { BLOCK = THREADS == 1 ? 256 : 1 };
    for (uint round = slice.begin; round < slice.end && position(slice, round, 1) < length; round += BLOCK) {
        uint held[BLOCK], count = min((uint)BLOCK, slice.end - round), kept = 0;
        for (uint index = 0; index < count; index++) {
            uint transaction = held[kept] = target[position(slice, round + index, 1)];
            kept += size == 1 || HOLDS(1);
        }
        for (uint item = 2; item < size && kept; item++) {
            count = kept, kept = 0;
            for (uint index = 0; index < count; index++) {
                uint transaction = held[kept] = held[index];
                kept += HOLDS(item);
            }
        }
        for (uint extension = 0; extension < extensions && kept; extension++) {
            uint sum = 0;
            for (uint index = 0; index < kept; index++) {
                uint transaction = held[index];
                sum += HOLDS(size + extension);
            }
            sums[extension] += sum;
        }
    }
}
#endif
