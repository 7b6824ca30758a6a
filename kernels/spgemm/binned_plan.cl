/* The binned method, before it multiplies: packs B, profiles the rows of C and sorts them into bins.
 *
 * A block is 32 neighbouring columns. A packed row lists its blocks, each with a mask of its columns. Bin n
 * holds the rows for a team of GROUP_SIZE >> n items, and a team owns its items' share of local memory. */
#define BINS 9
#define COUNT_SIZES 1 /* where the sizes of each pass's bins stand in the report, after the size of C */
#define FILL_SIZES (COUNT_SIZES + BINS)
#define LEAST_TEAM_SHIFT 2
#define HASHED 0x80000000u /* beside a row's number in a bin */
#define MOST_SORTED 2047
#define REAL_WORDS ((uint)sizeof(real) / 4)

typedef struct {
    uint start, length, blocks, first_block;
} __attribute__((aligned(16))) PackedRow;

typedef struct {
    uint first_block, span; /* the blocks from the row's first to its last */
    uint products, block_products;
} __attribute__((aligned(16))) Profile;

typedef struct {
    uint group_shift, item_words, item_products, hash_cost, lane_percent, private_length, interleaves;
} Tuning;

/* A group has GROUP_SIZE >> lane_shift rows. Short ones get their own lanes, and the long share all items. */
INLINE bool is_long_row(uint length, uint lane_shift)
{
    return length > 8u << lane_shift;
}

/* Up to eight long rows are done at a time. Gives the lanes for each, as a shift. */
INLINE uint long_row_shift(uint long_count)
{
    return floor_log2(GROUP_SIZE) - min(ceil_log2(long_count), 3u);
}

/* The mask of the block that starts at `entry`. Loads go in batches, so that few wait for each other. */
INLINE uint block_mask(global const uint *columns, uint entry, uint end)
{
    const uint first = columns[entry] & ~31u;
    uint mask = 1u << (columns[entry++] & 31);
    for (; entry < end && columns[entry] - first < 32; entry += 8) {
#pragma unroll
        for (uint ahead = 0; ahead < 8; ahead++) {
            const uint bit = columns[min(entry + ahead, end - 1)] - first;
            mask |= bit < 32 ? 1u << bit : 0;
        }
    }
    return mask;
}

INLINE void pack_entries(global const uint *columns, uint start, uint end, uint lane, uint lanes,
                         global uint2 *packed, local uint *count)
{
    for (uint entry = start + lane; entry < end; entry += lanes) {
        const uint block = columns[entry] >> 5;
        if (entry == start || columns[entry - 1] >> 5 != block)
            packed[start + atomic_inc(count)] = (uint2)(block, block_mask(columns, entry, end));
    }
}

/* A row's blocks start where its entries do, in no order. Also clears a report. */
kernel void pack_rows(uint rows, global const uint *offsets, global const uint *columns, uint lane_shift,
                      global PackedRow *packed_rows, global uint2 *packed, global uint *report,
                      local uint *memory)
{
    const uint group_rows = GROUP_SIZE >> lane_shift, first = GROUP * group_rows;
    local uint *counts = memory, *long_rows = memory + GROUP_SIZE, *long_count = memory + 2 * GROUP_SIZE;
    counts[ITEM] = 0;
    if (ITEM == 0)
        *long_count = 0;
    if (get_global_id(0) < FILL_SIZES + BINS)
        report[ITEM] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint own = ITEM >> lane_shift, lane = ITEM - (own << lane_shift);
    if (first + own < rows) {
        const uint start = offsets[first + own], end = offsets[first + own + 1];
        if (!is_long_row(end - start, lane_shift))
            pack_entries(columns, start, end, lane, 1 << lane_shift, packed, counts + own);
        else if (lane == 0)
            long_rows[atomic_inc(long_count)] = own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint shift = long_row_shift(*long_count);
    for (uint index = ITEM >> shift; index < *long_count; index += GROUP_SIZE >> shift) {
        const uint row = long_rows[index];
        pack_entries(columns, offsets[first + row], offsets[first + row + 1], ITEM & ((1 << shift) - 1),
                     1 << shift, packed, counts + row);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ITEM < group_rows && first + ITEM < rows) {
        const uint start = offsets[first + ITEM], length = offsets[first + ITEM + 1] - start;
        packed_rows[first + ITEM] =
            (PackedRow){start, length, counts[ITEM], length ? columns[start] >> 5 : 0};
    }
}

/* How many blocks a hashed table holds in `words`. Counting takes 5/4 slots of two words for each. Filling
 * takes two slots of three words, and 5/2 words to sort with, whose place the values then take if they fit.
 */
INLINE uint hashed_limit(uint words, bool is_filling)
{
    return is_filling ? min((words - 1) * 2 / 17, (uint)MOST_SORTED) : (words / 2 - 1) * 4 / 5;
}

/* The windows that a row needs, if its blocks are spread evenly. */
INLINE uint count_windows(uint span, uint blocks, uint words, bool is_hashed, bool is_filling)
{
    const uint limit = hashed_limit(words, is_filling), width = is_filling ? words / 2 : words;
    if (!is_hashed)
        return (span + width - 1) / width;
    return blocks <= limit ? 1 : blocks / (limit * 4 / 5) + 1;
}

/* Returns the bin for a row of `blocks` blocks and `values` words of values: that of the least team that
 * suits the work and has the memory, with the kind of table that takes fewer steps. */
INLINE uint choose_bin(Tuning tuning, Profile profile, uint blocks, uint values, bool is_filling)
{
    const uint work = is_filling ? profile.products : profile.block_products;
    const uint for_work = max(ceil_log2(work / tuning.item_products), (uint)LEAST_TEAM_SHIFT);
    uint bin = 0;
    float least = INFINITY;
    for (uint is_hashed = 0; is_hashed < 2; is_hashed++) {
        const uint direct_words = is_filling ? 2 * profile.span + values : profile.span;
        const uint hashed_words =
            is_filling ? max(blocks * 17 / 2, 6 * blocks + values) + 2 : blocks * 5 / 2 + 6;
        const uint words = is_hashed ? hashed_words : direct_words;
        uint shift = min(max(for_work, ceil_log2((words + tuning.item_words - 1) / tuning.item_words)),
                         tuning.group_shift);
        const uint windows =
            count_windows(profile.span, blocks, tuning.item_words << shift, is_hashed, is_filling);
        shift = windows > 1 ? tuning.group_shift : shift;
        const float steps = (is_hashed ? (float)blocks * tuning.hash_cost + work / 4 : profile.span) +
                            windows * (float)(16 << shift);
        bin = steps < least ? (tuning.group_shift - shift) | (is_hashed ? HASHED : 0) : bin;
        least = min(least, steps);
    }
    return bin;
}

/* Adds each item's row to its bin, unless that is NONE. `sizes` is BINS words of local memory. */
INLINE void append_to_bins(uint row, uint bin, uint rows, global uint *bin_sizes, global uint *bins,
                           local uint *sizes)
{
    if (ITEM < BINS)
        sizes[ITEM] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint number = bin & ~HASHED, place = bin != NONE ? atomic_inc(sizes + number) : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ITEM < BINS && sizes[ITEM])
        sizes[ITEM] = atomic_add(bin_sizes + ITEM, sizes[ITEM]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (bin != NONE)
        bins[(size_t)number * rows + sizes[number] + place] = row | (bin & HASHED);
}

/* `sums` is the first block, the last block, the products and the block products. */
INLINE void profile_entries(global const uint *a_columns, uint start, uint end, uint lanes,
                            global const PackedRow *b_rows, global const uint *b_columns, local uint *sums)
{
    uint first = NONE, last = 0, products = 0, block_products = 0;
    for (uint entry = start; entry < end; entry += lanes) {
        const PackedRow row = b_rows[a_columns[entry]];
        if (row.length == 0)
            continue;
        first = min(first, row.first_block);
        last = max(last, b_columns[row.start + row.length - 1] >> 5);
        products += row.length;
        block_products += row.blocks;
    }
    if (products) {
        atomic_min(sums, first);
        atomic_max(sums + GROUP_SIZE, last);
        atomic_add(sums + 2 * GROUP_SIZE, products);
        atomic_add(sums + 3 * GROUP_SIZE, block_products);
    }
}

/* Profiles the rows, bins them for counting, and counts the empty ones. */
kernel void profile_rows(uint rows, global const uint *a_offsets, global const uint *a_columns,
                         global const PackedRow *b_rows, global const uint *b_columns, uint lane_shift,
                         Tuning tuning, global Profile *profiles, global uint *counts, global uint *report,
                         global uint *bins, local uint *memory)
{
    const uint group_rows = GROUP_SIZE >> lane_shift, first = GROUP * group_rows;
    local uint *long_rows = memory + 4 * GROUP_SIZE, *long_count = memory + 5 * GROUP_SIZE;
    for (uint sum = 0; sum < 4; sum++)
        memory[sum * GROUP_SIZE + ITEM] = sum ? 0 : NONE;
    if (ITEM == 0)
        *long_count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint own = ITEM >> lane_shift, lane = ITEM - (own << lane_shift);
    if (first + own < rows) {
        const uint start = a_offsets[first + own], end = a_offsets[first + own + 1];
        if (!is_long_row(end - start, lane_shift))
            profile_entries(a_columns, start + lane, end, 1 << lane_shift, b_rows, b_columns, memory + own);
        else if (lane == 0)
            long_rows[atomic_inc(long_count)] = own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint shift = long_row_shift(*long_count);
    for (uint index = ITEM >> shift; index < *long_count; index += GROUP_SIZE >> shift) {
        const uint row = long_rows[index];
        profile_entries(a_columns, a_offsets[first + row] + (ITEM & ((1 << shift) - 1)),
                        a_offsets[first + row + 1], 1 << shift, b_rows, b_columns, memory + row);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint bin = NONE;
    if (ITEM < group_rows && first + ITEM < rows) {
        const Profile profile = {memory[ITEM], memory[GROUP_SIZE + ITEM] - memory[ITEM] + 1,
                                 memory[2 * GROUP_SIZE + ITEM], memory[3 * GROUP_SIZE + ITEM]};

        profiles[first + ITEM] = profile;
        counts[first + ITEM] = 0;
        if (profile.products)
            bin = choose_bin(tuning, profile, min(profile.block_products, profile.span), 0, false);
    }
    append_to_bins(first + ITEM, bin, rows, report + COUNT_SIZES, bins, long_count + 1);
}

/* Bins the counted rows for filling. */
kernel void bin_rows(uint rows, global const Profile *profiles, global const uint *counts,
                     global const uint *block_counts, Tuning tuning, global uint *report, global uint *bins)
{
    local uint sizes[BINS];
    const uint row = get_global_id(0);
    uint bin = NONE;
    if (row < rows && counts[row])
        bin = choose_bin(tuning, profiles[row], block_counts[row], counts[row] * REAL_WORDS, true);
    append_to_bins(row, bin, rows, report + FILL_SIZES, bins, sizes);
}
