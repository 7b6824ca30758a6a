/* The binned method around its two passes: packs B, profiles the rows of C, and places them. */

/* A group has GROUP_SIZE >> lane_shift rows, which it sorts into tiers by their lengths. A short row gets
 * 2^lane_shift items, a longer one at least 32, and the longest all. */
#define TIERS 3

typedef struct {
    uint sizes[TIERS];
    ushort rows[TIERS][GROUP_SIZE];
} Tiers;

INLINE uint tier_shift(uint tier, uint lane_shift)
{
    return tier == 0 ? lane_shift : tier == 1 ? max(lane_shift, 5u) : GROUP_SHIFT;
}

/* Groups take their rows in turns, four at a time, since long rows often lie together. */
INLINE uint group_row(uint own, uint lane_shift)
{
    const uint run = min(4u, GROUP_SIZE >> lane_shift);
    return (own & -run) * get_num_groups(0) + GROUP * run + (own & (run - 1));
}

/* `length` is that of the item's row, or 0. It is also a barrier. */
INLINE void sort_into_tiers(uint length, uint lane_shift, local Tiers *tiers)
{
    if (ITEM < TIERS)
        tiers->sizes[ITEM] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint tier = (length > 8u << lane_shift) + (length > 8u << tier_shift(1, lane_shift));
    if (length)
        tiers->rows[tier][atomic_inc(tiers->sizes + tier)] = ITEM;
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* Repeats for each row that the item works on with `lanes` - 1 neighbours: the one at `index` in `tier`. */
#define EACH_TIERED_ROW(tiers, lane_shift, tier, index, lanes)                                           \
    _Pragma("unroll 1") for (uint tier = 0; tier < TIERS;                                                \
                             tier++) for (uint shift = tier_shift(tier, lane_shift), lanes = 1 << shift, \
                                          index = ITEM >> shift;                                         \
                                          index < (tiers).sizes[tier]; index += GROUP_SIZE >> shift)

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
            packed[start + atomic_inc(count)] = (uint2)(block << 5, block_mask(columns, entry, end));
    }
}

/* A row's blocks start where its entries do, in no order. Also clears the bins for counting. */
kernel void pack_rows(uint rows, global const uint *restrict offsets, global const uint *restrict columns,
                      uint lane_shift, global PackedRow *restrict packed_rows, global uint2 *restrict packed,
                      global Report *report)
{
    local Tiers tiers;
    local uint counts[GROUP_SIZE];
    const uint group_rows = GROUP_SIZE >> lane_shift, row = group_row(ITEM, lane_shift);
    const bool has_row = ITEM < group_rows && row < rows;
    const uint start = has_row ? offsets[row] : 0, length = has_row ? offsets[row + 1] - start : 0;
    counts[ITEM] = 0;
    clear_bins(&report->counting);
    sort_into_tiers(length, lane_shift, &tiers);
    EACH_TIERED_ROW(tiers, lane_shift, tier, index, lanes) {
        const uint own = tiers.rows[tier][index], other = group_row(own, lane_shift);
        pack_entries(columns, offsets[other], offsets[other + 1], ITEM & (lanes - 1), lanes, packed,
                     counts + own);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (has_row)
        packed_rows[row] = (PackedRow){length, counts[ITEM], length ? columns[start] & ~31u : NONE,
                                       length ? columns[start + length - 1] | 31 : 0};
}

/* `sums` is the first column, the last column, the products and the block products. */
INLINE void profile_entries(global const uint *a_columns, uint start, uint end, uint lanes,
                            global const PackedRow *b_rows, local uint *sums)
{
    uint first = NONE, last = 0, products = 0, block_products = 0;
#pragma unroll 4
    for (uint entry = start; entry < end; entry += lanes) {
        const PackedRow row = b_rows[a_columns[entry]];
        first = min(first, row.first);
        last = max(last, row.last);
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

/* Profiles the rows, bins them for counting, and clears what counting and placing add to. */
kernel void profile_rows(uint rows, global const uint *restrict a_offsets,
                         global const uint *restrict a_columns, global const PackedRow *restrict b_rows,
                         uint lane_shift, Tuning tuning, global Profile *profiles, global uint2 *counts,
                         global uint2 *chunk_sums, global Report *report, global uint *bins)
{
    local Tiers tiers;
    local Bins own_bins;
    local uint sums[4 * GROUP_SIZE];
    const uint group_rows = GROUP_SIZE >> lane_shift, row = group_row(ITEM, lane_shift);
    const bool has_row = ITEM < group_rows && row < rows;
    const uint length = has_row ? a_offsets[row + 1] - a_offsets[row] : 0;
    for (uint sum = 0; sum < 4; sum++)
        sums[sum * GROUP_SIZE + ITEM] = sum ? 0 : NONE;
    clear_bins(&report->filling);
    if (get_global_id(0) <= rows >> tuning.chunk_shift)
        chunk_sums[get_global_id(0)] = 0;
    sort_into_tiers(length, lane_shift, &tiers);
    EACH_TIERED_ROW(tiers, lane_shift, tier, index, lanes) {
        const uint own = tiers.rows[tier][index], other = group_row(own, lane_shift);
        profile_entries(a_columns, a_offsets[other] + (ITEM & (lanes - 1)), a_offsets[other + 1], lanes,
                        b_rows, sums + own);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    Choice choice = {NONE};
    if (has_row) {
        const Profile profile = {sums[ITEM], sums[GROUP_SIZE + ITEM] - sums[ITEM] + 1,
                                 sums[2 * GROUP_SIZE + ITEM], sums[3 * GROUP_SIZE + ITEM]};
        profiles[row] = profile;
        counts[row] = 0;
        if (profile.products)
            choice = choose_bin(tuning, demand_of(profile, length, 0));
    }
    append_to_bins(row, choice, rows, &report->counting, bins, &own_bins);
}

/* The entries of the chunks before the group's. The sum saturates. */
INLINE uint entries_before(global const uint2 *chunk_sums, local uint *scratch)
{
    ulong own = 0;
    for (uint chunk = ITEM; chunk < GROUP; chunk += GROUP_SIZE)
        own += chunk_sums[chunk].x + ((ulong)chunk_sums[chunk].y << 16);
    const uint part = convert_uint_sat(own), low = team_sum(part & 0xffff, GROUP_SIZE, scratch);
    return convert_uint_sat(low + ((ulong)team_sum(part >> 16, GROUP_SIZE, scratch) << 16));
}

/* Gives the counted rows their offsets and their bins for filling. Each group has a chunk of them, and one
 * more group has the total. The bins for counting are left clear for the next product. */
kernel void place_rows(uint rows, global const uint *restrict a_offsets,
                       global const Profile *restrict profiles, global const uint2 *restrict counts,
                       global const uint2 *restrict chunk_sums, Tuning tuning, global Report *report,
                       global uint *restrict bins, global uint *restrict c_offsets)
{
    local uint scratch[2 * GROUP_SIZE];
    local Bins own_bins;
    clear_bins(&report->counting);
    uint offset = entries_before(chunk_sums, scratch);
    if (get_global_id(0) == get_global_size(0) - 1)
        c_offsets[rows] = offset;
    const uint end = min((GROUP + 1) << tuning.chunk_shift, rows);
    for (uint first = GROUP << tuning.chunk_shift; first < end; first += GROUP_SIZE) {
        const uint row = first + ITEM;
        uint2 count = 0;
        Choice choice = {NONE};
        if (row < end) {
            const Profile profile = profiles[row];
            const uint entries = a_offsets[row + 1] - a_offsets[row];
            count = counts[row];
            if (count.x)
                choice = choose_bin(tuning, demand_of(profile, entries, count));
        }
        uint total;
        const uint before = team_scan(count.x, GROUP_SIZE, scratch, &total);
        if (row < end)
            c_offsets[row] = offset + before;
        offset += total;
        append_to_bins(row, choice, rows, &report->filling, bins, &own_bins);
    }
}
