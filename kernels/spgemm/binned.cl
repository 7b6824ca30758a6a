/* The binned method's two passes. Counting adds up the marked bits. Filling gives each slot the number of
 * entries before it, so that a product finds its place in the sorted row with one popcount. */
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

kernel void count_rows(uint rows, global const uint *restrict a_offsets,
                       global const uint *restrict a_columns, global const PackedRow *restrict b_rows,
                       global const uint2 *restrict b_packed, global const uint *restrict b_columns,
                       global const Profile *restrict profiles, global const uint *restrict report,
                       global const uint *restrict bins, Tuning tuning, global uint *counts,
                       global uint *block_counts, local ulong *aligned_memory)
{
    local uint *memory = (local uint *)aligned_memory;
    const Operands operands = {a_columns, b_columns, 0, 0, b_rows, b_packed};
    uint tasks = 0;
    for (uint bin = 0; bin < BINS; bin++)
        tasks += count_tasks(report + COUNT_SIZES, bin);
    for (uint task = GROUP; task < tasks; task += get_num_groups(0)) {
        const Team team =
            join_team(task, rows, report + COUNT_SIZES, bins, a_offsets, profiles, 0, tuning, false, memory);
        local uint *sums = memory + ITEM - team.member;
        if (team.member == 0)
            sums[0] = sums[1] = 0;
        Window window = {team.profile.first_block, team.width};
        bool has_overflowed;
        do {
            const Table table = clear_table(&team, window, 1);
            mark_columns(&team, &table, &operands, tuning);
            has_overflowed = *team.overflows;
            uint count = 0, blocks = 0;
            for (uint slot = team.member; slot < table.slots; slot += team.size) {
                count += popcount(table.masks[slot]);
                blocks += table.masks[slot] != 0;
            }
            if (count && !has_overflowed) {
                atomic_add(sums, count);
                atomic_add(sums + 1, blocks);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        } while (move_window(&team, &window, has_overflowed));
        if (team.member == 0 && team.row != NONE) {
            counts[team.row] = sums[0];
            block_counts[team.row] = sums[1];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

/* A hashed table's blocks are sorted by way of buckets, each for an equal part of the window. A tally counts
 * blocks in its high bits, and their entries in the low ones. */
#define TALLY_SHIFT 20
#define TALLIED_ENTRIES(tally) ((tally) & ((1u << TALLY_SHIFT) - 1))

typedef struct {
    uint count;
    float per_block;
    local uint *tallies;
    local uint2 *list; /* by bucket: each block, and its slot and entries */
} Buckets;

INLINE Buckets clear_buckets(const Team *team, const Table *table)
{
    local uint *space = table->keys + table->slots;
    const uint count = team->is_hashed ? table->slots / 4 + 1 : 0;
    const Buckets buckets = {count, native_divide((float)count, (float)table->window.width),
                             space + table->slots, (local uint2 *)space};
    for (uint bucket = team->member; bucket < count; bucket += team->size)
        buckets.tallies[bucket] = 0;
    return buckets;
}

INLINE uint bucket_of(const Buckets *buckets, const Table *table, uint block)
{
    return min((uint)((block - table->window.first_block) * buckets->per_block), buckets->count - 1);
}

/* Returns the window's tally. A direct table's slots get the entries before them. A hashed table's get their
 * place in their bucket, and each bucket gets the tally before it. */
INLINE uint tally_slots(const Team *team, const Table *table, const Buckets *buckets, local uint *scratch)
{
    for (uint slot = team->member; team->is_hashed && slot < table->slots; slot += team->size)
        if (table->masks[2 * slot])
            table->masks[2 * slot + 1] =
                atomic_add(buckets->tallies + bucket_of(buckets, table, table->keys[slot]),
                           1u << TALLY_SHIFT | popcount(table->masks[2 * slot]));
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint length = team->is_hashed ? buckets->count : table->slots;
    const uint run = ((length + team->size - 1) >> floor_log2(team->size)) | 1; /* odd: across banks */
    const uint first = team->member * run, last = min(first + run, length);
    uint sum = 0, total;
    for (uint index = first; index < last; index++)
        sum += team->is_hashed ? buckets->tallies[index] : popcount(table->masks[2 * index]);
    sum = team_scan(sum, team->size, scratch, &total);
    for (uint index = first; index < last; index++) {
        const uint own = team->is_hashed ? buckets->tallies[index] : popcount(table->masks[2 * index]);
        *(team->is_hashed ? buckets->tallies + index : table->masks + 2 * index + 1) = sum;
        sum += own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return total;
}

/* Gives each of a hashed table's `blocks` blocks the entries before it. */
INLINE void rank_blocks(const Team *team, const Table *table, const Buckets *buckets, uint blocks)
{
    for (uint slot = team->member; blocks && slot < table->slots; slot += team->size) {
        const uint2 marked = ((local const uint2 *)table->masks)[slot];
        if (marked.x == 0)
            continue;
        const uint block = table->keys[slot], tally = buckets->tallies[bucket_of(buckets, table, block)];
        buckets->list[(tally + marked.y) >> TALLY_SHIFT] = (uint2)(block, slot << 8 | popcount(marked.x));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint index = team->member; index < blocks; index += team->size) {
        const uint2 own = buckets->list[index];
        const uint bucket = bucket_of(buckets, table, own.x), tally = buckets->tallies[bucket];
        const uint end = bucket + 1 < buckets->count ? buckets->tallies[bucket + 1] >> TALLY_SHIFT : blocks;
        uint before = TALLIED_ENTRIES(tally);
        for (uint other = tally >> TALLY_SHIFT; other < end; other++) {
            const uint2 block = buckets->list[other];
            before += block.x < own.x ? block.y & 255 : 0;
        }
        table->masks[2 * (own.y >> 8) + 1] = before;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* A window's part of C. Its values are added up in local memory if they fit there, and else in place. */
typedef struct {
    global uint *columns;
    global real *values;
    local real *sums;
    uint count;
    bool is_local, has_values;
    bool is_private; /* each warp has its own copy of the sums, and so needs no atomic operations */
    uint copies;
} Output;

INLINE Output plan_output(const Team *team, const Table *table, Tuning tuning, uint count,
                          global uint *columns, global real *values, bool has_values)
{
    const uint table_words = 2 * table->slots + team->hashed_slots,
               room = (team->words - table_words) / REAL_WORDS;
    const uint warps = team->size / 32, products = team->profile.products;
    const bool is_private = inline_ptx && tuning.private_length && warps && team->windows == 1 &&
                            count * warps <= room && count * warps <= products &&
                            (team->end - team->start) * tuning.private_length <= products;
    return (Output){columns,
                    values,
                    (local real *)(team->memory + table_words),
                    count,
                    count <= room,
                    has_values,
                    is_private,
                    is_private ? warps : 1};
}

/* Writes the columns, by way of the sums so that neighbours write neighbours, and clears the values. */
INLINE void start_output(const Team *team, const Table *table, const Output *output)
{
    local uint *staged = (local uint *)output->sums;
    for (uint slot = team->member; output->count && slot < table->slots; slot += team->size) {
        uint mask = table->masks[2 * slot];
        if (mask == 0)
            continue;
        const uint first = (team->is_hashed ? table->keys[slot] : table->window.first_block + slot) << 5;
        for (uint place = table->masks[2 * slot + 1]; mask; mask &= mask - 1, place++) {
            if (output->is_local)
                staged[place * REAL_WORDS] = first + lowest_bit(mask);
            else
                output->columns[place] = first + lowest_bit(mask);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint place = team->member; place < output->count * output->copies; place += team->size) {
        if (output->is_local) {
            if (place < output->count)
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
    const uint2 ranked = ((local const uint2 *)table->masks)[find_slot(team, table, column >> 5)];
    const uint place = ranked.y + bits_below(ranked.x, column & 31);
    if (output->is_private) {
        output->sums[team->member / 32 * output->count + place] += product;
    } else if (output->is_local) {
        ATOMIC_ADD(local, "shared", output->sums + place, product);
    } else {
        ATOMIC_ADD(global, "global", output->values + place, product);
    }
}

/* Two entries at a time, so that their loads overlap. */
INLINE void add_row(const Team *team, const Table *table, const Operands *operands, const Output *output,
                    real factor, PackedRow row, uint lane, uint lanes)
{
    const uint2 range = entries_in_window(team, table->window, operands->b_columns, row);
#pragma unroll 1
    for (uint first = range.x + lane; first < range.y; first += 2 * lanes) {
        const uint second = first + lanes < range.y ? first + lanes : first;
        const uint2 columns = (uint2)(operands->b_columns[first], operands->b_columns[second]);
        const real first_value = operands->b_values[first], second_value = operands->b_values[second];
        add_product(team, table, output, columns.x, factor * first_value);
        if (second != first)
            add_product(team, table, output, columns.y, factor * second_value);
    }
#if inline_ptx
    if (output->is_private)
        __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory");
#endif
}

INLINE void add_products(const Team *team, const Table *table, const Operands *operands, const Output *output,
                         Tuning tuning)
{
    const uint shift = max(choose_lanes(team, tuning, team->profile.products), output->is_private ? 5u : 0u);
    const uint lane = team->member & ((1 << shift) - 1);
    for (Walk walk = start_walk(team, operands, tuning, shift); take_step(&walk, operands);)
        if (walk.row.length <= team->long_length)
            add_row(team, table, operands, output, operands->a_values[walk.entry], walk.row, lane,
                    1 << shift);
    for (uint index = 0; index < *team->long_count; index++) {
        const uint entry = team->long_entries[index];
        add_row(team, table, operands, output, operands->a_values[entry],
                operands->b_rows[operands->a_columns[entry]], team->member, team->size);
    }
}

INLINE void finish_output(const Team *team, const Output *output)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint place = team->member; output->has_values && output->is_local && place < output->count;
         place += team->size) {
        real sum = output->sums[place];
        for (uint copy = 1; copy < output->copies; copy++)
            sum += output->sums[copy * output->count + place];
        output->values[place] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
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
    const Team team = join_team(GROUP, rows, report + FILL_SIZES, bins, a_offsets, profiles, block_counts,
                                tuning, true, memory);
    uint offset = team.row != NONE ? c_offsets[team.row] : 0;
    Window window = {team.profile.first_block, team.width};
    bool has_overflowed;
    do {
        const Table table = clear_table(&team, window, 2);
        const Buckets buckets = clear_buckets(&team, &table);
        mark_columns(&team, &table, &operands, tuning);
        const uint tally = tally_slots(&team, &table, &buckets, memory);
        const uint blocks = team.is_hashed ? tally >> TALLY_SHIFT : 0;
        has_overflowed = *team.overflows || 2 * blocks > table.slots;
        rank_blocks(&team, &table, &buckets, has_overflowed ? 0 : blocks);
        const uint count = has_overflowed ? 0 : tally - (blocks << TALLY_SHIFT);
        const Output output =
            plan_output(&team, &table, tuning, count, c_columns + offset, c_values + offset, a_values != 0);
        start_output(&team, &table, &output);
        if (output.has_values && count)
            add_products(&team, &table, &operands, &output, tuning);
        finish_output(&team, &output);
        offset += count;
    } while (move_window(&team, &window, has_overflowed));
}
