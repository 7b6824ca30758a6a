/* Passes over the transactions. Transaction t holds the items from starts[t] up to starts[t + 1]. */

/* The first of `total` things that belongs to this one of `parts`. */
uint share(uint total, uint part, uint parts)
{
    return (ulong)total * part / parts;
}

/* Fills the zeroed bitmaps of the transactions from `first` up to `last`. On a processor a work-item owns a byte
 * of each. On a GPU it would wait for every byte that it reads, so there it sets one transaction's bits. */
kernel void fill_bitmaps(global const uint *starts, global const ushort *items, uint first, uint last,
                         global uchar *bitmaps, ulong bitmap_bytes)
{
    uint own = get_global_id(0);
#if device_is_processor
    for (uint bit = 0, row = first + 8 * own; bit < 8 && row < last; bit++, row++)
        for (uint next = starts[row], end = starts[row + 1]; next < end; next++)
            bitmaps[items[next] * bitmap_bytes + own] |= 1 << bit;
#else
    if (own < last - first)
        for (uint next = starts[first + own], end = starts[first + own + 1]; next < end; next++)
            atomic_or((global uint *)(bitmaps + items[next] * bitmap_bytes) + own / 32, 1u << own % 32);
#endif
}

/* Sorted lists come from a counting sort in which a work-group owns a run of transactions and a row of
 * `places`. Without `lists` this counts into zeroed places; with them it fills the lists. */
kernel void deal_transactions(global const uint *starts, global const ushort *items, uint transactions,
                              uint item_count, global uint *places, global uint *lists)
{
    uint part = get_group_id(0), parts = get_num_groups(0);
    places += (size_t)part * item_count;
    for (uint row = share(transactions, part, parts), last = share(transactions, part + 1, parts); row < last;
         row++) {
        for (uint next = starts[row] + get_local_id(0), end = starts[row + 1]; next < end;
             next += get_local_size(0)) {
            uint place = places[items[next]]++;
            if (lists)
                lists[place] = row;
        }
#if !device_is_processor /* whose groups have one item */
        barrier(CLK_GLOBAL_MEM_FENCE);
#endif
    }
}

/* Turns the counts of each item into the positions in its list at which the runs start. */
kernel void place_runs(uint item_count, uint parts, global uint *places, global const uint *list_starts)
{
    enum { AHEAD = 32 }; /* counts that are read before the first is replaced */
    uint item = get_global_id(0);
    if (item >= item_count)
        return;
    uint place = list_starts[item];
    for (size_t first = 0; first < parts; first += AHEAD) {
        uint counts[AHEAD];
#pragma unroll
        for (uint step = 0; step < AHEAD; step++)
            counts[step] = first + step < parts ? places[(first + step) * item_count + item] : 0;
#pragma unroll
        for (uint step = 0; step < AHEAD; place += counts[step++])
            if (first + step < parts)
                places[(first + step) * item_count + item] = place;
    }
}

/* Cuts each list where a window of `window` transactions starts, and after the last window. */
kernel void cut_lists(global const uint *lists, global const uint *list_starts, uint item_count, uint window,
                      uint window_count, global uint *cuts)
{
    size_t cut = get_global_id(0), item = cut / (window_count + 1);
    if (item >= item_count)
        return;
    cuts[cut] =
        first_from(lists, list_starts[item], list_starts[item + 1], cut % (window_count + 1) * window);
}

/* Pairs are counted a band at a time: in a table with a row for each of `rows` items from `first` on, and a
 * column for each of the `columns` items from `first` on. Only cells right of the diagonal are used. On a
 * processor each work-item has a table of its own, which is quicker than atomic additions. */
kernel void count_pairs(global const uint *starts, global const ushort *items, uint transactions, uint first,
                        uint rows, uint columns, uint parts, global uint *table)
{
    uint part = get_global_id(0);
    if (part >= parts)
        return;
#if device_is_processor
    table += (size_t)part * rows * columns;
#endif
    for (uint row = share(transactions, part, parts), last = share(transactions, part + 1, parts); row < last;
         row++) {
        for (uint begin = starts[row], end = starts[row + 1], left = begin; left < end; left++) {
            uint rarer = items[left];
            if (rarer - first >= rows)
                continue;
            global uint *cells = table + (size_t)(rarer - first) * columns;
            for (uint right = begin; right < end; right++) {
#if device_is_processor
                cells[max((uint)items[right], rarer) - first]++; /* the diagonal takes the rest */
#else
                if (items[right] > rarer)
                    atomic_inc(&cells[items[right] - first]);
#endif
            }
        }
    }
}

/* Adds up the `copies` of the table, and gathers each row's frequent pairs as (item, support) in `pairs`.
 * `ranges` starts with their zeroed total; each row's (start, count) follows. */
kernel void gather_pairs(global uint *table, uint copies, uint first, uint rows, uint columns,
                         uint min_support, global uint *ranges, global uint2 *pairs)
{
    uint row = get_global_id(0), count = 0;
    if (row >= rows)
        return;
    global uint *cells = table + (size_t)row * columns;
    for (size_t copy = 1; copy < copies; copy++)
        for (size_t column = row + 1; column < columns; column++)
            cells[column] += cells[copy * rows * columns + column];
    for (size_t column = row + 1; column < columns; column++)
        count += cells[column] >= min_support;
    uint start = atomic_add(ranges, count);
    ranges[1 + 2 * row] = start;
    ranges[2 + 2 * row] = count;
    for (uint column = columns; count > 0;)
        if (cells[--column] >= min_support)
            pairs[start + --count] = (uint2)(first + column, cells[column]);
}

#if device_is_processor
/* Gives what count_pairs and gather_pairs give, without a table: a work-item counts one row at a time, from
 * the transactions in that item's list. Its zeroed counters, which are padded to whole vectors, are followed by
 * room for the row's pairs. It takes items in ascending order, so earlier columns need no clearing. */
kernel void count_rows(global const uint *starts, global const ushort *items, global const uint *lists,
                       global const uint *list_starts, uint first, uint rows, uint vectors, uint min_support,
                       global uint8 *counters, global uint *ranges, global uint2 *pairs)
{
    counters += 3 * vectors * get_global_id(0);
    global uint *cells = (global uint *)counters;
    global uint2 *kept = (global uint2 *)(counters + vectors);
    for (uint row = get_global_id(0); row < rows; row += get_global_size(0)) {
        uint item = first + row, count = 0;
        for (uint place = list_starts[item], last = list_starts[item + 1]; place < last; place++)
            for (uint next = starts[lists[place]], end = starts[lists[place] + 1]; next < end; next++)
                cells[items[next]]++;
        for (uint vector = item / 8; vector < vectors; counters[vector++] = 0) {
            if (!any(counters[vector] >= min_support))
                continue;
            for (uint column = 8 * vector; column < 8 * vector + 8; column++) {
                kept[count] = (uint2)(column, cells[column]);
                count += (column > item) & (cells[column] >= min_support);
            }
        }
        uint start = ranges[1 + 2 * row] = atomic_add(ranges, count);
        ranges[2 + 2 * row] = count;
        for (uint index = 0; index < count; index++)
            pairs[start + index] = kept[index];
    }
}
#endif
