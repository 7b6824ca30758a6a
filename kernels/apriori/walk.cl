/* Walks the rarest item's list, and looks each id up in the other items' lists or bitmaps. */
#if !METHOD_bitmap && !SCANS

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

#if METHOD_list
#define HOLDS(index) search(sets.lists, &begins[index], sets.list_starts[items[index] + 1], transaction)
#else
#define BIT(index) ((ulong)(transaction - sets.first) * sets.item_count + items[index])
#define HOLDS(index) (sets.bitmaps[BIT(index) / 8] >> BIT(index) % 8 & 1)
#endif

/* The first item is the rarest, so its list is the one that is walked. */
INLINE void count(global const uint *items, uint size, uint extensions, Sets sets, uint *sums)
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
