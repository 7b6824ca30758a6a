/* The binned method, before it multiplies: packs B, profiles the rows of C and sorts them into bins.
 *
 * A block is 32 neighbouring columns. A packed row lists its blocks, each with a mask of its columns. Bin n
 * holds the rows for a team of GROUP_SIZE >> n items, and a team owns its items' share of local memory. */
#define BINS 9
#define COUNT_SIZES 1 /* where the sizes of each pass's bins stand in the report, after the size of C */
#define FILL_SIZES (COUNT_SIZES + BINS)
#define LEAST_TEAM_SHIFT 2
#define HASHED 0x80000000u /* beside a row's number in a bin */
#define REAL_WORDS ((uint)sizeof(real) / 4)

typedef struct {
    uint start, length, blocks, first_block;
} __attribute__((aligned(16))) PackedRow;

typedef struct {
    uint first_block, span; /* the blocks from the row's first to its last */
    uint products, block_products;
} __attribute__((aligned(16))) Profile;

typedef struct {
    uint group_shift, item_words, item_products, sort_share, lane_percent;
} Tuning;

/* A group has GROUP_SIZE >> lane_shift rows. Short ones get their own lanes, and all items share the long. */
INLINE bool is_long_row(uint length, uint lane_shift)
{
    return length > 8u << lane_shift;
}

INLINE void pack_entries(global const uint *columns, uint start, uint end, uint lane, uint lanes,
                         global uint2 *packed, local uint *count)
{
    for (uint entry = start + lane; entry < end; entry += lanes) {
        const uint block = columns[entry] >> 5;
        if (entry > start && columns[entry - 1] >> 5 == block)
            continue;
        uint mask = 0;
        for (uint next = entry; next < end && columns[next] >> 5 == block; next++)
            mask |= 1u << (columns[next] & 31);
        packed[start + atomic_inc(count)] = (uint2)(block, mask);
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
    for (uint index = 0; index < *long_count; index++) {
        const uint row = long_rows[index];
        pack_entries(columns, offsets[first + row], offsets[first + row + 1], ITEM, GROUP_SIZE, packed,
                     counts + row);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ITEM < group_rows && first + ITEM < rows) {
        const uint start = offsets[first + ITEM], length = offsets[first + ITEM + 1] - start;
        packed_rows[first + ITEM] =
            (PackedRow){start, length, counts[ITEM], length ? columns[start] >> 5 : 0};
    }
}

/* The least team, as a shift, that suits the work and holds `words`; it may exceed the group. */
INLINE uint team_shift(Tuning tuning, uint work, uint words)
{
    const uint for_work = min(ceil_log2(work / tuning.item_products), tuning.group_shift);
    const uint for_words = ceil_log2((words + tuning.item_words - 1) / tuning.item_words);
    return max(max(for_work, for_words), (uint)LEAST_TEAM_SHIFT);
}

/* Chooses between a table with a slot for each block of the span, and a hashed one that has `extra` steps to
 * make, and returns the bin. */
INLINE uint choose_bin(Tuning tuning, Profile profile, uint work, uint direct_words, uint hashed_words,
                       float extra)
{
    const uint direct = team_shift(tuning, work, direct_words),
               hashed = team_shift(tuning, work, hashed_words);
    const float direct_cost = profile.span + (16 << min(direct, tuning.group_shift));
    if (hashed <= tuning.group_shift && extra + (16 << hashed) < direct_cost)
        return (tuning.group_shift - hashed) | HASHED;
    return tuning.group_shift - min(direct, tuning.group_shift);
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
    for (uint index = 0; index < *long_count; index++) {
        const uint row = long_rows[index];
        profile_entries(a_columns, a_offsets[first + row] + ITEM, a_offsets[first + row + 1], GROUP_SIZE,
                        b_rows, b_columns, memory + row);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint bin = NONE;
    if (ITEM < group_rows && first + ITEM < rows) {
        const Profile profile = {memory[ITEM], memory[GROUP_SIZE + ITEM] - memory[ITEM] + 1,
                                 memory[2 * GROUP_SIZE + ITEM], memory[3 * GROUP_SIZE + ITEM]};
        const uint most = min(profile.block_products, profile.span);
        profiles[first + ITEM] = profile;
        counts[first + ITEM] = 0;
        if (profile.products)
            bin = choose_bin(tuning, profile, profile.block_products, profile.span, 2 * (most + most / 4 + 1),
                             4.0f * most);
    }
    append_to_bins(first + ITEM, bin, rows, report + COUNT_SIZES, bins, long_count + 1);
}

/* Bins the counted rows for filling. A hashed table has two slots of three words for each block, and then the
 * list of blocks that is sorted, whose place the values take if they fit. */
kernel void bin_rows(uint rows, global const Profile *profiles, global const uint *counts,
                     global const uint *block_counts, Tuning tuning, global uint *report, global uint *bins)
{
    local uint sizes[BINS];
    const uint row = get_global_id(0);
    uint bin = NONE;
    if (row < rows && counts[row]) {
        const Profile profile = profiles[row];
        const uint blocks = block_counts[row], values = counts[row] * REAL_WORDS;
        const uint all_words = tuning.item_words << tuning.group_shift;
        const uint hashed_words = max(8 * blocks, min(6 * blocks + values, all_words));
        bin = choose_bin(tuning, profile, profile.products, 2 * profile.span + values, hashed_words,
                         (float)blocks * blocks / tuning.sort_share + profile.products / 4);
    }
    append_to_bins(row, bin, rows, report + FILL_SIZES, bins, sizes);
}
