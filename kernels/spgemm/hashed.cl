/* The hashed method, for rows of C that are alike and fit in local memory. It makes each product only once: a
 * team adds up a row in a hash table and sorts it, and the group then learns from earlier groups where its
 * rows go. A warp is 32 items; without `inline_ptx` it must be the whole group. */
#define TEAM ((uint)team_size)
#define MEMBER (ITEM % TEAM)
#define LANE (ITEM % 32)
#define SLOTS (table_slots > 4 * TEAM ? (uint)table_slots : 4 * TEAM)
#define ROOM (SLOTS < MOST_HELD * TEAM ? SLOTS : MOST_HELD * TEAM) /* for a row's entries */
#define ITEM_PIECES (TEAM < 4 ? 2 : 1)
#define PIECES (ITEM_PIECES * TEAM)

/* What is left of a row of B, and the entry of A that selected it. */
typedef union {
    struct {
        uint start, end;
        real factor;
    };
    uint4 whole;
} Piece;

/* Each slot has a column or NONE, and a sum. The columns later make way for a list of keys: a column, and
 * below that its slot. */
typedef struct {
    uint4 pieces[PIECES + 2]; /* the spare ones put neighbouring teams in other banks */
    real sums[SLOTS];
    uint keys[SLOTS];
} Table;

/* A bit for each item of the warp. */
INLINE uint ballot(bool holds, local uint *scratch)
{
    uint bits = 0;
#if inline_ptx
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                     : "=r"(bits)
                     : "r"((uint)holds));
#else
    team_barrier(32);
    scratch[ITEM] = holds;
    team_barrier(32);
    for (uint lane = 0; lane < 32; lane++)
        bits |= scratch[lane] << lane;
#endif
    return bits;
}

/* A team's columns differ, so its sums need no atomics. Growing strides reach every slot. */
INLINE void add_product(local Table *table, uint column, real factor, real value, uint *has_overflowed)
{
    uint slot = column * 0x9e3779b1u >> (32 - floor_log2(SLOTS)), stride = 0, found;
    while ((found = atomic_cmpxchg(table->keys + slot, NONE, column)) != NONE && found != column) {
        if (++stride == SLOTS || *has_overflowed) {
            *has_overflowed = true;
            return;
        }
        slot = (slot + stride) % SLOTS;
    }
    table->sums[slot] = factor * value + (found == NONE ? 0 : table->sums[slot]);
}

/* A team takes one piece at a time, whatever the other teams are at. */
INLINE void add_pieces(local Table *table, uint count, global const uint *b_columns,
                       global const real *b_values, uint *has_overflowed, local uint *scratch)
{
    Piece piece = {{0}};
    uint next = 0;
    do {
        uint columns[batch_size];
        real factors[batch_size], values[batch_size];
        EACH_STEP(step) {
            if (piece.start >= piece.end && next < count)
                piece.whole = table->pieces[next++];
            const uint entry = piece.start + MEMBER;
            columns[step] = entry < piece.end ? b_columns[entry] : NONE;
            values[step] = entry < piece.end ? b_values[entry] : 0;
            factors[step] = piece.factor;
            piece.start += TEAM;
        }
        EACH_STEP(step) {
            if (columns[step] != NONE)
                add_product(table, columns[step], factors[step], values[step], has_overflowed);
            team_barrier(32);
        }
    } while (ballot(piece.start < piece.end || next < count, scratch));
}

/* For A's entries from `first` on. */
INLINE void list_pieces(local Table *table, uint first, uint end, global const uint *a_columns,
                        global const real *a_values, global const uint *b_offsets)
{
    uint inners[ITEM_PIECES];
    Piece pieces[ITEM_PIECES];
    first += MEMBER;
    EACH_UP_TO(ITEM_PIECES, step) {
        inners[step] = first + step * TEAM < end ? a_columns[first + step * TEAM] : NONE;
        pieces[step].factor = first + step * TEAM < end ? a_values[first + step * TEAM] : 0;
    }
    EACH_UP_TO(ITEM_PIECES, step) {
        pieces[step].start = inners[step] != NONE ? b_offsets[inners[step]] : 0;
        pieces[step].end = inners[step] != NONE ? b_offsets[inners[step] + 1] : 0;
    }
    EACH_UP_TO(ITEM_PIECES, step)
        table->pieces[step * TEAM + MEMBER] = pieces[step].whole;
    team_barrier(32);
}

/* Returns their number. An item takes four slots at a time. */
INLINE uint list_keys(local Table *table, local uint *scratch)
{
    uint count = 0;
    team_barrier(32);
    EACH_UP_TO(SLOTS / TEAM / 4, round) {
        const uint slot = 4 * (round * TEAM + MEMBER);
        const uint4 quad = *(local uint4 *)(table->keys + slot);
        const uint columns[] = {quad.x, quad.y, quad.z, quad.w};
        uint own = 0, total;
        EACH_UP_TO(4, step)
            own += columns[step] != NONE;
        local uint *place = table->keys + count + team_scan(own, TEAM, scratch, &total);
        EACH_UP_TO(4, step)
            if (columns[step] != NONE)
                *place++ = columns[step] * SLOTS + slot + step;
        count += total;
    }
    team_barrier(32);
    return count;
}

INLINE void sort_row(local Table *table, uint count, uint held, local uint *scratch)
{
    const Sorter sorter = {held, TEAM, MEMBER, 32, LANE, scratch};
    uint keys[MOST_HELD];
    EACH_KEY(sorter, step)
        keys[step] = step * TEAM + MEMBER < count ? table->keys[step * TEAM + MEMBER] : NONE;
    sort_keys(sorter, keys);
    team_barrier(32);
    EACH_KEY(sorter, step)
        if (step % 4 == 0)
            *(local uint4 *)(table->keys + MEMBER * held + step) =
                (uint4)(keys[step], keys[step + 1], keys[step + 2], keys[step + 3]);
}

/* A group's state is at first the sum of its warps' entries, with ONE_WARP for each. Later it is IS_TOTAL and
 * the entries up to its end, or FAILED. */
#define ONE_WARP (1u << 20)
#define IS_TOTAL (1u << 31)
#define FAILED (1u << 30)
#define MOST_WAITS (1 << 20)

/* A warp adds up the earlier groups' entries, back to one that knows its total: Merrill and Garland's
 * decoupled look-back. Devices start groups in order, but do not promise to, so the wait is limited. */
INLINE uint entries_before(volatile global uint *states, local uint *scratch)
{
    uint sum = 0, waits = 0, totals = 0;
    for (uint distance = LANE + 1; !totals; distance += 32) {
        uint state;
        do
            state = ++waits > MOST_WAITS ? IS_TOTAL | FAILED
                    : distance > GROUP   ? IS_TOTAL
                    : inline_ptx         ? states[GROUP - distance]
                                         : atomic_or(states + GROUP - distance, 0);
        while (ballot(state < GROUP_SIZE / 32 * ONE_WARP, scratch));
        totals = ballot(state & IS_TOTAL, scratch);
        if (!bits_below(totals, LANE))
            sum += state & IS_TOTAL ? state - IS_TOTAL : state % ONE_WARP;
    }
    return min(team_sum(sum, 32, scratch), FAILED);
}

/* `states` has a zero for each group, and one more. That gets C's entries, or FAILED if they exceed
 * `capacity` or a row has more than ROOM. */
kernel void multiply_hashed(uint rows, global const uint *restrict a_offsets,
                            global const uint *restrict a_columns, global const real *restrict a_values,
                            global const uint *restrict b_offsets, global const uint *restrict b_columns,
                            global const real *restrict b_values, uint capacity, global uint *states,
                            global uint *restrict c_offsets, global uint *restrict c_columns,
                            global real *restrict c_values, local uint4 *memory)
{
    local uint scratch[inline_ptx ? 1 : 32 * MOST_HELD], warp_entries[8], group_offset;
    local Table *table = (local Table *)memory + ITEM / TEAM;
    const uint row = GROUP * (GROUP_SIZE / TEAM) + ITEM / TEAM, end = a_offsets[min(row + 1, rows)];
    uint first = a_offsets[min(row, rows)], has_overflowed = false, total;
    EACH_UP_TO(SLOTS / TEAM / 4, round)
        ((local uint4 *)table->keys)[round * TEAM + MEMBER] = NONE;
    for (; ballot(first < end, scratch); first += PIECES) {
        list_pieces(table, first, end, a_columns, a_values, b_offsets);
        add_pieces(table, min(sub_sat(end, first), PIECES), b_columns, b_values, &has_overflowed, scratch);
    }
    const uint count = list_keys(table, scratch);
    uint offset = team_scan(MEMBER == TEAM - 1 ? count : 0, 32, scratch, &total);
    has_overflowed = ballot(has_overflowed || count > ROOM, scratch);
    if (LANE == 0) {
        warp_entries[ITEM / 32] = has_overflowed ? FAILED : total;
        atomic_add(states + GROUP, ONE_WARP + total);
    }

    if (ROOM > 8 * TEAM && ballot(count > 8 * TEAM, scratch))
        sort_row(table, count, 16, scratch);
    else if (ROOM > 4 * TEAM && ballot(count > 4 * TEAM, scratch))
        sort_row(table, count, 8, scratch);
    else
        sort_row(table, count, 4, scratch);
    const uint before = ITEM < 32 ? entries_before(states, scratch) : 0;
    if (ITEM == 0)
        group_offset = before;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    uint warp_end = group_offset;
#pragma unroll 1
    for (uint warp = 0; warp <= ITEM / 32; warp++)
        warp_end = warp_end + warp_entries[warp] > capacity ? FAILED : warp_end + warp_entries[warp];
    if (ITEM == GROUP_SIZE - 1) {
        atomic_xchg(states + GROUP, IS_TOTAL | warp_end);
        if (warp_end == FAILED || GROUP == get_num_groups(0) - 1)
            atomic_max(states + get_num_groups(0), warp_end);
    }
    if (warp_end == FAILED)
        return;
    offset += warp_end - total;
    if (MEMBER == 0 && row <= rows)
        c_offsets[row] = offset;
#pragma unroll 2
    for (uint place = MEMBER; place < count; place += TEAM) {
        const uint key = table->keys[place];
        c_columns[offset + place] = key / SLOTS;
        c_values[offset + place] = table->sums[key % SLOTS];
    }
}
