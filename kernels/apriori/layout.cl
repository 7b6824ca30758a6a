/* Passes over the transactions. Transaction t holds the items from starts[t] up to starts[t + 1]. */

/* The first of `total` things that belongs to this one of `parts`. */
uint share(uint total, uint part, uint parts)
{
    return (ulong)total * part / parts;
}

/* A work-item owns one byte of every item's zeroed bitmap of the transactions from `first` up to `last`. */
kernel void fill_bitmaps(global const uint *starts, global const ushort *items, uint first, uint last,
                         global uchar *bitmaps, ulong bitmap_bytes)
{
    uint byte = get_global_id(0);
    for (uint bit = 0, row = first + 8 * byte; bit < 8 && row < last; bit++, row++)
        for (uint next = starts[row], end = starts[row + 1]; next < end; next++)
            bitmaps[items[next] * bitmap_bytes + byte] |= 1 << bit;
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

/* The zeroed `table` has, for each item from `first` up to `end`, a triangle of the pairs of its partners. A
 * work-item takes whole items. It has two rows of `slots`: one that is zero but for its item's partners, which
 * it numbers from 1, and one for the numbers of those in a transaction. */
kernel void count_triples(global const uint *starts, global const ushort *items, global const uint *lists,
                          global const uint *list_starts, global const uint *partner_starts,
                          global const ushort *partners, uint item_count, uint first, uint end,
                          global ushort *slots, global uint *table)
{
    global ushort *numbers = slots + 2 * get_global_id(0) * item_count, *held = numbers + item_count;
    for (uint item = first; item < end; item++) {
        global const ushort *own = partners + partner_starts[item];
        uint count = partner_starts[item + 1] - partner_starts[item];
        if (count > 1 && item % get_global_size(0) == get_global_id(0)) {
            for (uint index = 0; index < count; index++)
                numbers[own[index]] = index + 1;
            for (uint place = list_starts[item]; place < list_starts[item + 1]; place++) {
                uint kept = 0;
                for (uint next = starts[lists[place]], last = starts[lists[place] + 1]; next < last; next++) {
                    ushort number = held[kept] = numbers[items[next]];
                    kept += number != 0;
                }
                for (uint left = 1; left < kept; left++)
                    for (uint right = 0; right < left; right++) {
                        size_t low = min(held[left], held[right]), high = max(held[left], held[right]);
                        table[(low - 1) * (2 * count - low) / 2 + high - low - 1]++;
                    }
            }
            for (uint index = 0; index < count; index++)
                numbers[own[index]] = 0;
        }
        table += count * (count - 1) / 2;
    }
}
