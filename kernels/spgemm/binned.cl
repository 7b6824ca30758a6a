/* The binned method's two passes. A team marks a row's columns in a table of masks in local memory, with a
 * slot for each block: found directly, or by hashing. Counting adds up the bits. Filling gives each slot the
 * number of entries before it, so that a product finds its place in the sorted row with one popcount. A row
 * too wide for the table is done in windows, by a whole group. */
#if double_precision
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define REAL_BITS ulong
#define AS_BITS as_ulong
#define AS_REAL as_double
#define COMPARE_AND_SWAP atom_cmpxchg
#define PTX_ADD(space, target, value) \
    __asm__ volatile("red." space ".add.f64 [%0], %1;" ::"l"((ulong)(target)), "d"(value) : "memory")
#else
#define REAL_BITS uint
#define AS_BITS as_uint
#define AS_REAL as_float
#define COMPARE_AND_SWAP atomic_cmpxchg
#endif

/* PTX's sum of floats flushes subnormals, so only doubles use it. */
#if inline_ptx && double_precision
#define ATOMIC_ADD(space, ptx_space, target, value) PTX_ADD(ptx_space, target, value)
#else
#define ATOMIC_ADD(space, ptx_space, target, value)                                                         \
    for (REAL_BITS expected = 1, seen = 0; seen != expected;) {                                             \
        expected = seen;                                                                                    \
        seen = COMPARE_AND_SWAP((space REAL_BITS *)(target), expected, AS_BITS(AS_REAL(expected) + value)); \
    }
#endif

typedef struct {
    global const uint *a_columns, *b_columns;
    global const real *a_values, *b_values;
    global const PackedRow *b_rows;
    global const uint2 *b_packed;
} Operands;

typedef struct {
    uint size, member, words;
    uint row, start, end; /* A's entries; none for a team without a row */
    Profile profile;
    bool is_hashed;
    uint windows;     /* the same in the whole group */
    uint long_length; /* the whole team shares a row of B that is longer */
    local uint *long_count, *long_entries, *memory;
} Team;

typedef struct {
    uint first_block, slots;
    uint stride; /* from one mask to the next; when filling, the entries before a mask follow it */
    local uint *masks, *keys;
} Table;

/* The work of a pass is a list of tasks, each a group's worth of rows from one bin, the heaviest first. */
INLINE uint count_tasks(global const uint *bin_sizes)
{
    uint tasks = 0;
    for (uint bin = 0; bin < BINS; bin++)
        tasks += (bin_sizes[bin] + (1 << bin) - 1) >> bin;
    return tasks;
}

/* Local memory has two words for each item to scan with, one for the lists of long rows, and then the teams'.
 */
INLINE Team join_team(uint task, uint rows, global const uint *bin_sizes, global const uint *bins,
                      global const uint *a_offsets, global const Profile *profiles, Tuning tuning,
                      uint slot_words, local uint *memory)
{
    uint bin = 0;
    for (uint tasks; task >= (tasks = (bin_sizes[bin] + (1 << bin) - 1) >> bin); bin++)
        task -= tasks;
    Team team = {.size = GROUP_SIZE >> bin, .row = NONE, .windows = 1};
    team.member = ITEM & (team.size - 1);
    team.words = team.size * tuning.item_words;
    team.long_count = memory + 2 * GROUP_SIZE + ITEM - team.member;
    team.long_entries = team.long_count + 1;
    team.memory = memory + 3 * GROUP_SIZE + (ITEM - team.member) * tuning.item_words;
    const uint place = (task << bin) + (ITEM >> (tuning.group_shift - bin));
    if (place < bin_sizes[bin]) {
        const uint listed = bins[(size_t)bin * rows + place];
        team.row = listed & ~HASHED;
        team.is_hashed = listed & HASHED;
        team.start = a_offsets[team.row];
        team.end = a_offsets[team.row + 1];
        team.profile = profiles[team.row];
        if (bin == 0 && !team.is_hashed)
            team.windows = (team.profile.span * slot_words + team.words - 1) / team.words;
        /* Fewer than `size` rows can exceed this, so their list fits. */
        const uint mean = team.profile.products / (team.end - team.start);
        team.long_length = max(max(4 * mean, team.size / 2), team.profile.products >> floor_log2(team.size));
    }
    return team;
}

/* How many neighbours, as a shift, walk one row of B together, if the rows hold `total` elements. */
INLINE uint choose_lanes(const Team *team, Tuning tuning, uint total)
{
    const uint entries = max(team->end - team->start, 1u), size_shift = floor_log2(team->size);
    const uint for_length = floor_log2(min(total / entries, 4096u) * tuning.lane_percent / 100);
    return max(min(for_length, min(size_shift, 5u)), size_shift - min(ceil_log2(entries), size_shift));
}

/* Steps through the entries of A that fall to an item's lanes, and their rows of B, which it loads a step
 * ahead. */
typedef struct {
    uint entry, stride;
    PackedRow row, next_row;
} Walk;

INLINE void look_ahead(Walk *walk, const Team *team, const Operands *operands)
{
    if (walk->entry + walk->stride < team->end)
        walk->next_row = operands->b_rows[operands->a_columns[walk->entry + walk->stride]];
}

INLINE Walk start_walk(const Team *team, const Operands *operands, uint lane_shift)
{
    Walk walk = {.stride = team->size >> lane_shift};
    walk.entry = team->start + (team->member >> lane_shift) - walk.stride;
    look_ahead(&walk, team, operands);
    return walk;
}

INLINE bool take_step(Walk *walk, const Team *team, const Operands *operands)
{
    walk->entry += walk->stride;
    walk->row = walk->next_row;
    look_ahead(walk, team, operands);
    return walk->entry < team->end;
}

INLINE Table open_window(const Team *team, uint window, uint hashed_slots, uint stride)
{
    const uint width = team->words / stride, skipped = window * width;
    const uint slots = team->is_hashed ? hashed_slots : min(team->profile.span - skipped, width);
    const Table table = {team->profile.first_block + skipped, slots, stride, team->memory,
                         team->memory + slots * stride};
    for (uint slot = team->member; slot < slots; slot += team->size) {
        table.masks[slot * stride] = 0;
        if (team->is_hashed)
            table.keys[slot] = NONE;
    }
    if (team->member == 0)
        *team->long_count = 0;
    return table;
}

INLINE uint home_slot(const Table *table, uint block)
{
    return mul_hi(block * 0x9e3779b1u, table->slots);
}

INLINE uint claim_slot(const Table *table, uint block)
{
    for (uint slot = home_slot(table, block);; slot = slot + 1 < table->slots ? slot + 1 : 0) {
        const uint key = atomic_cmpxchg(table->keys + slot, NONE, block);
        if (key == NONE || key == block)
            return slot;
    }
}

INLINE uint find_slot(const Table *table, uint block)
{
    uint slot = home_slot(table, block);
    while (table->keys[slot] != block)
        slot = slot + 1 < table->slots ? slot + 1 : 0;
    return slot;
}

/* The entries of a row of B that lie in the table's window. */
INLINE uint2 entries_in_window(const Team *team, const Table *table, const Operands *operands, PackedRow row)
{
    uint2 range = (uint2)(row.start, row.start + row.length);
    if (team->windows > 1) {
        range.x = lower_bound(operands->b_columns, range.x, range.y, table->first_block << 5);
        range.y =
            lower_bound(operands->b_columns, range.x, range.y, (table->first_block + table->slots) << 5);
    }
    return range;
}

INLINE void mark_row(const Team *team, const Table *table, const Operands *operands, PackedRow row, uint lane,
                     uint lanes)
{
    if (team->windows > 1) {
        const uint2 range = entries_in_window(team, table, operands, row);
        for (uint entry = range.x + lane; entry < range.y; entry += lanes) {
            const uint column = operands->b_columns[entry];
            atomic_or(table->masks + ((column >> 5) - table->first_block) * table->stride,
                      1u << (column & 31));
        }
        return;
    }
    for (uint index = lane; index < row.blocks; index += lanes) {
        const uint2 block = operands->b_packed[row.start + index];
        const uint slot = team->is_hashed ? claim_slot(table, block.x) : block.x - table->first_block;
        atomic_or(table->masks + slot * table->stride, block.y);
    }
}

/* Marks the window's columns, and lists the entries of A that meet long rows of B. */
INLINE void mark_columns(const Team *team, const Table *table, const Operands *operands, Tuning tuning)
{
    const uint shift = choose_lanes(team, tuning, team->profile.block_products / team->windows);
    const uint lane = team->member & ((1 << shift) - 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (Walk walk = start_walk(team, operands, shift); take_step(&walk, team, operands);) {
        if (walk.row.length <= team->long_length)
            mark_row(team, table, operands, walk.row, lane, 1 << shift);
        else if (lane == 0)
            team->long_entries[atomic_inc(team->long_count)] = walk.entry;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint index = 0; index < *team->long_count; index++)
        mark_row(team, table, operands, operands->b_rows[operands->a_columns[team->long_entries[index]]],
                 team->member, team->size);
    barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void count_rows(uint rows, global const uint *restrict a_offsets,
                       global const uint *restrict a_columns, global const PackedRow *restrict b_rows,
                       global const uint2 *restrict b_packed, global const uint *restrict b_columns,
                       global const Profile *restrict profiles, global const uint *restrict report,
                       global const uint *restrict bins, Tuning tuning, global uint *counts,
                       global uint *block_counts, local ulong *aligned_memory)
{
    local uint *memory = (local uint *)aligned_memory;
    const Operands operands = {a_columns, b_columns, 0, 0, b_rows, b_packed};
    global const uint *bin_sizes = report + COUNT_SIZES;
    const uint tasks = count_tasks(bin_sizes);
    for (uint task = GROUP; task < tasks; task += get_num_groups(0)) {
        const Team team = join_team(task, rows, bin_sizes, bins, a_offsets, profiles, tuning, 1, memory);
        const uint hashed_slots =
            min(2 * min(team.profile.block_products, team.profile.span), team.words / 2);
        local uint *sums = memory + ITEM - team.member;
        if (team.member == 0)
            sums[0] = sums[1] = 0;
        uint window = 0;
        do {
            const Table table = open_window(&team, window, hashed_slots, 1);
            mark_columns(&team, &table, &operands, tuning);
            uint count = 0, blocks = 0;
            for (uint slot = team.member; slot < table.slots; slot += team.size) {
                count += popcount(table.masks[slot]);
                blocks += table.masks[slot] != 0;
            }
            if (count) {
                atomic_add(sums, count);
                atomic_add(sums + 1, blocks);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        } while (++window < team.windows);
        if (team.member == 0 && team.row != NONE) {
            counts[team.row] = sums[0];
            block_counts[team.row] = sums[1];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

/* Gives each used slot the number of entries before it, and returns the window's entries. A hashed table's
 * blocks are listed in `list`, and each then adds up the smaller ones. */
INLINE uint rank_slots(const Team *team, const Table *table, local uint2 *list, local uint *scratch)
{
    const uint run = ((table->slots + team->size - 1) >> floor_log2(team->size)) | 1; /* odd: across banks */
    const uint first = team->member * run, last = min(first + run, table->slots);
    uint sum = 0, total;
    for (uint slot = first; slot < last; slot++)
        sum += team->is_hashed ? table->masks[2 * slot] != 0 : popcount(table->masks[2 * slot]);
    sum = team_scan(sum, team->size, scratch, &total);
    for (uint slot = first; slot < last; slot++) {
        const uint count = popcount(table->masks[2 * slot]);
        if (!team->is_hashed) {
            table->masks[2 * slot + 1] = sum;
            sum += count;
        } else if (count) {
            list[sum++] = (uint2)(table->keys[slot], slot << 8 | count);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint index = team->member; team->is_hashed && index < total; index += team->size) {
        const uint2 own = list[index];
        uint before = 0;
#pragma unroll 4
        for (uint other = 0; other < total; other++) {
            const uint2 block = list[other];
            before += block.x < own.x ? block.y & 255 : 0;
        }
        table->masks[2 * (own.y >> 8) + 1] = before;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return total;
}

/* A window's part of C. Its values are added up in local memory if they fit there, and else in place. */
typedef struct {
    global uint *columns;
    global real *values;
    local real *sums;
    uint count;
    bool is_local, has_values;
} Output;

/* Writes the columns, by way of the sums so that neighbours write neighbours, and clears the values. */
INLINE void start_output(const Team *team, const Table *table, const Output *output)
{
    local uint *staged = (local uint *)output->sums;
    for (uint slot = team->member; slot < table->slots; slot += team->size) {
        uint mask = table->masks[2 * slot];
        if (mask == 0)
            continue;
        const uint first = (team->is_hashed ? table->keys[slot] : table->first_block + slot) << 5;
        for (uint place = table->masks[2 * slot + 1]; mask; mask &= mask - 1, place++) {
            if (output->is_local)
                staged[place * REAL_WORDS] = first + lowest_bit(mask);
            else
                output->columns[place] = first + lowest_bit(mask);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint place = team->member; place < output->count; place += team->size) {
        if (output->is_local) {
            output->columns[place] = staged[place * REAL_WORDS];
            for (uint word = 0; word < REAL_WORDS; word++)
                staged[place * REAL_WORDS + word] = 0;
        } else if (output->has_values) {
            output->values[place] = 0;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

INLINE void add_product(const Team *team, const Table *table, const Output *output, uint column, real product)
{
    const uint slot = team->is_hashed ? find_slot(table, column >> 5) : (column >> 5) - table->first_block;
    const uint2 ranked = ((local const uint2 *)table->masks)[slot];
    const uint place = ranked.y + bits_below(ranked.x, column & 31);
    if (output->is_local) {
        ATOMIC_ADD(local, "shared", output->sums + place, product);
    } else {
        ATOMIC_ADD(global, "global", output->values + place, product);
    }
}

/* Two entries at a time, so that their loads overlap. */
INLINE void add_row(const Team *team, const Table *table, const Operands *operands, const Output *output,
                    real factor, PackedRow row, uint lane, uint lanes)
{
    const uint2 range = entries_in_window(team, table, operands, row);
#pragma unroll 1
    for (uint first = range.x + lane; first < range.y; first += 2 * lanes) {
        const uint second = first + lanes < range.y ? first + lanes : first;
        const uint columns[] = {operands->b_columns[first], operands->b_columns[second]};
        const real values[] = {operands->b_values[first], operands->b_values[second]};
        add_product(team, table, output, columns[0], factor * values[0]);
        if (second != first)
            add_product(team, table, output, columns[1], factor * values[1]);
    }
}

INLINE void add_products(const Team *team, const Table *table, const Operands *operands, const Output *output,
                         Tuning tuning)
{
    const uint shift = choose_lanes(team, tuning, team->profile.products / team->windows);
    const uint lane = team->member & ((1 << shift) - 1);
    for (Walk walk = start_walk(team, operands, shift); take_step(&walk, team, operands);) {
        if (walk.row.length <= team->long_length)
            add_row(team, table, operands, output, operands->a_values[walk.entry], walk.row, lane,
                    1 << shift);
    }
    for (uint index = 0; index < *team->long_count; index++) {
        const uint entry = team->long_entries[index];
        add_row(team, table, operands, output, operands->a_values[entry],
                operands->b_rows[operands->a_columns[entry]], team->member, team->size);
    }
}

/* One group for each task. Without `a_values` it writes only the columns. */
kernel void fill_rows(uint rows, global const uint *restrict a_offsets, global const uint *restrict a_columns,
                      global const real *restrict a_values, global const PackedRow *restrict b_rows,
                      global const uint2 *restrict b_packed, global const uint *restrict b_columns,
                      global const real *restrict b_values, global const Profile *restrict profiles,
                      global const uint *restrict report, global const uint *restrict bins, Tuning tuning,
                      global const uint *restrict block_counts, global const uint *restrict c_offsets,
                      global uint *c_columns, global real *c_values, local ulong *aligned_memory)
{
    local uint *memory = (local uint *)aligned_memory;
    const Operands operands = {a_columns, b_columns, a_values, b_values, b_rows, b_packed};
    const Team team =
        join_team(GROUP, rows, report + FILL_SIZES, bins, a_offsets, profiles, tuning, 2, memory);
    const uint hashed_slots = team.is_hashed ? 2 * block_counts[team.row] : 0;
    uint offset = team.row != NONE ? c_offsets[team.row] : 0, window = 0;
    do {
        const Table table = open_window(&team, window, hashed_slots, 2);
        const uint table_words = 2 * table.slots + hashed_slots;
        mark_columns(&team, &table, &operands, tuning);
        uint count = rank_slots(&team, &table, (local uint2 *)(team.memory + table_words), memory);
        if (team.is_hashed)
            count = c_offsets[team.row + 1] - offset;
        const Output output = {c_columns + offset,
                               c_values + offset,
                               (local real *)(team.memory + table_words),
                               count,
                               table_words + count * REAL_WORDS <= team.words,
                               a_values != 0};
        start_output(&team, &table, &output);
        if (output.has_values)
            add_products(&team, &table, &operands, &output, tuning);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint place = team.member; output.has_values && output.is_local && place < count;
             place += team.size)
            output.values[place] = output.sums[place];
        barrier(CLK_LOCAL_MEM_FENCE);
        offset += count;
    } while (++window < team.windows);
}
