/* The merging method, for an A whose rows are all short. An item merges the rows of B that one row of A
 * selects, with their heads in registers. */
#define WAYS (a_longest_row ? a_longest_row : 1)
#define EACH_WAY(way) EACH_UP_TO(WAYS, way)

/* An interleaved matrix is cut into slices of SLICE rows. A slice has the first entries of its rows, then the
 * second ones, and so on to `depth`, so that neighbouring items read neighbouring words. A row ends with the
 * column NONE. */
#define SLICE 32

/* An item for each word of the result. */
kernel void interleave_rows(uint rows, uint depth, global const uint *restrict offsets,
                            global const uint *restrict columns, global const real *restrict values,
                            global uint *restrict new_columns, global real *restrict new_values)
{
    const uint place = get_global_id(0), row = place / SLICE / depth * SLICE + place % SLICE;
    if (row >= rows)
        return;
    const uint entry = offsets[row] + place / SLICE % depth;
    const bool is_entry = entry < offsets[row + 1];
    new_columns[place] = is_entry ? columns[entry] : NONE;
    new_values[place] = is_entry ? values[entry] : 0;
}

typedef struct {
    uint depth;
    global const uint *offsets, *columns;
    global const real *values; /* NULL while counting */
} Rows;

typedef struct {
    uint next[WAYS], end[WAYS], column[WAYS];
    real value[WAYS];
} Heads;

INLINE void load_head(Heads *heads, uint way, const Rows *b, bool has_values)
{
    const bool is_stored = merge_interleaves || heads->next[way] < heads->end[way];
    heads->column[way] = is_stored ? b->columns[heads->next[way]] : NONE;
    if (has_values && is_stored)
        heads->value[way] = b->values[heads->next[way]];
}

INLINE void start_heads(Heads *heads, uint start, uint end, global const uint *a_columns, const Rows *b,
                        bool has_values)
{
    EACH_WAY(way)
        heads->next[way] = start + way < end ? a_columns[start + way] : 0;
    EACH_WAY(way) {
        const uint row = heads->next[way];
        heads->column[way] = NONE;
        heads->value[way] = heads->end[way] = 0;
        if (start + way < end) {
            heads->next[way] =
                merge_interleaves ? row / SLICE * b->depth * SLICE + row % SLICE : b->offsets[row];
            heads->end[way] = merge_interleaves ? 0 : b->offsets[row + 1];
            load_head(heads, way, b, has_values);
        }
    }
}

/* In four chains, which need not wait for each other. */
INLINE uint least_column(const Heads *heads)
{
    uint least[4] = {NONE, NONE, NONE, NONE};
    EACH_WAY(way)
        least[way % 4] = min(least[way % 4], heads->column[way]);
    return min(min(least[0], least[1]), min(least[2], least[3]));
}

INLINE void pass_column(Heads *heads, uint column, const Rows *b, bool has_values)
{
    EACH_WAY(way) {
        if (heads->column[way] == column) {
            heads->next[way] += merge_interleaves ? SLICE : 1;
            load_head(heads, way, b, has_values);
        }
    }
}

kernel void count_merged(uint rows, global const uint *restrict a_offsets,
                         global const uint *restrict a_columns, uint b_depth,
                         global const uint *restrict b_offsets, global const uint *restrict b_columns,
                         global uint *restrict counts)
{
    const uint row = get_global_id(0);
    if (row >= rows)
        return;
    const Rows b = {b_depth, b_offsets, b_columns};
    Heads heads;
    start_heads(&heads, a_offsets[row], a_offsets[row + 1], a_columns, &b, false);
    uint count = 0;
    for (uint column; (column = least_column(&heads)) != NONE; count++)
        pass_column(&heads, column, &b, false);
    counts[row] = count;
}

/* Gives the next entry of the row, which must have one. */
INLINE real merge_entry(Heads *heads, const real *factors, const Rows *b, uint *column)
{
    *column = least_column(heads);
    real sum = 0;
    EACH_WAY(way)
        if (heads->column[way] == *column)
            sum += factors[way] * heads->value[way];
    pass_column(heads, *column, b, true);
    return sum;
}

/* Entries on their way to C, so that neighbours write neighbours. If a group's rows fit, they lie as in C.
 * Else each row has a pitch of its own, for ROUND entries at a time. */
#define ROUND 16
#define PITCH (ROUND + 1) /* odd: across banks */

typedef struct {
    local uint2 *extents; /* of each item's row in C */
    local real *values;
    local uint *columns;
} Stage;

INLINE void store_whole(const Stage *stage, uint first, uint count, global uint *c_columns,
                        global real *c_values)
{
#pragma unroll 4
    for (uint aligned = ITEM; aligned < first % 32 + count; aligned += GROUP_SIZE) {
        const uint place = aligned - first % 32;
        if (place < count) {
            c_columns[first + place] = stage->columns[place];
            c_values[first + place] = stage->values[place];
        }
    }
}

INLINE void store_round(const Stage *stage, uint done, global uint *c_columns, global real *c_values)
{
#pragma unroll 4
    for (uint step = 0; step < ROUND; step++) {
        const uint owner = (step * GROUP_SIZE + ITEM) / ROUND, index = (step * GROUP_SIZE + ITEM) % ROUND;
        const uint2 extent = stage->extents[owner];
        if (done + index < extent.y) {
            c_columns[extent.x + done + index] = stage->columns[owner * PITCH + index];
            c_values[extent.x + done + index] = stage->values[owner * PITCH + index];
        }
    }
}

/* Except on processors, `memory` has the extents, and `room` entries: at least PITCH for each item. */
kernel void fill_merged(uint rows, global const uint *restrict a_offsets,
                        global const uint *restrict a_columns, uint b_depth,
                        global const uint *restrict b_offsets, global const uint *restrict b_columns,
                        global const real *restrict a_values, global const real *restrict b_values,
                        global const uint *restrict c_offsets, global uint *restrict c_columns,
                        global real *restrict c_values, uint room, local uint2 *memory)
{
    const uint row = min((uint)get_global_id(0), rows), next_row = min(row + 1, rows);
    const uint start = a_offsets[row], end = a_offsets[next_row];
    const uint offset = c_offsets[row], count = c_offsets[next_row] - offset;
    const Rows b = {b_depth, b_offsets, b_columns, b_values};
    Heads heads;
    real factors[WAYS];
    start_heads(&heads, start, end, a_columns, &b, true);
    EACH_WAY(way)
        factors[way] = start + way < end ? a_values[start + way] : 0;
#if !device_is_processor
    local uint longest;
    local real *values = (local real *)(memory + GROUP_SIZE);
    const Stage stage = {memory, values, (local uint *)(values + room)};
    const uint first = c_offsets[GROUP * GROUP_SIZE],
               total = c_offsets[min((GROUP + 1) * GROUP_SIZE, rows)] - first;
    const uint step = total <= room ? room : ROUND, own = total <= room ? offset - first : ITEM * PITCH;
    stage.extents[ITEM] = (uint2)(offset, count);
    if (ITEM == 0)
        longest = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_max(&longest, count);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint done = 0; done < longest; done += step) {
#pragma unroll 1
        for (uint index = 0; index < step && done + index < count; index++) {
            uint column;
            stage.values[own + index] = merge_entry(&heads, factors, &b, &column);
            stage.columns[own + index] = column;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (total <= room)
            store_whole(&stage, first, total, c_columns, c_values);
        else
            store_round(&stage, done, c_columns, c_values);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#else
    for (uint place = offset; place < offset + count; place++) {
        uint column;
        c_values[place] = merge_entry(&heads, factors, &b, &column);
        c_columns[place] = column;
    }
#endif
}
