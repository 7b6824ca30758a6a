/* The merging method, for an A whose rows are all short. An item merges the rows of B that one row of A
 * selects, with their heads in registers. */
#define WAYS (a_longest_row ? a_longest_row : 1)

typedef struct {
    uint next[WAYS], end[WAYS], column[WAYS];
} Heads;

INLINE void load_head(Heads *heads, uint way, global const uint *b_columns)
{
    heads->column[way] = heads->next[way] < heads->end[way] ? b_columns[heads->next[way]] : NONE;
}

INLINE void start_heads(Heads *heads, uint start, uint end, global const uint *a_columns,
                        global const uint *b_offsets, global const uint *b_columns)
{
#pragma unroll
    for (uint way = 0; way < WAYS; way++) {
        const bool is_used = start + way < end;
        const uint row = is_used ? a_columns[start + way] : 0;
        heads->next[way] = is_used ? b_offsets[row] : 0;
        heads->end[way] = is_used ? b_offsets[row + 1] : 0;
        load_head(heads, way, b_columns);
    }
}

INLINE uint least_column(const Heads *heads)
{
    uint least = NONE;
#pragma unroll
    for (uint way = 0; way < WAYS; way++) {
        least = min(least, heads->column[way]);
    }
    return least;
}

kernel void count_merged(uint rows, global const uint *restrict a_offsets,
                         global const uint *restrict a_columns, global const uint *restrict b_offsets,
                         global const uint *restrict b_columns, global uint *restrict counts)
{
    const uint row = get_global_id(0);
    if (row >= rows)
        return;
    Heads heads;
    start_heads(&heads, a_offsets[row], a_offsets[row + 1], a_columns, b_offsets, b_columns);
    uint count = 0;
    for (uint column; (column = least_column(&heads)) != NONE; count++) {
#pragma unroll
        for (uint way = 0; way < WAYS; way++) {
            if (heads.column[way] == column) {
                heads.next[way]++;
                load_head(&heads, way, b_columns);
            }
        }
    }
    counts[row] = count;
}

/* The group's first `room` entries pass through local memory, so that neighbours write neighbours. */
kernel void fill_merged(uint rows, global const uint *restrict a_offsets,
                        global const uint *restrict a_columns, global const real *restrict a_values,
                        global const uint *restrict b_offsets, global const uint *restrict b_columns,
                        global const real *restrict b_values, global const uint *restrict c_offsets,
                        global uint *restrict c_columns, global real *restrict c_values, uint room,
                        local real *staged_values)
{
    local uint *staged_columns = (local uint *)(staged_values + room);
    const uint row = get_global_id(0), first = c_offsets[row - ITEM];
    if (row < rows) {
        const uint start = a_offsets[row], end = a_offsets[row + 1];
        Heads heads;
        real factors[WAYS];
        start_heads(&heads, start, end, a_columns, b_offsets, b_columns);
#pragma unroll
        for (uint way = 0; way < WAYS; way++) {
            factors[way] = start + way < end ? a_values[start + way] : 0;
        }
        for (uint column, place = c_offsets[row]; (column = least_column(&heads)) != NONE; place++) {
            real sum = 0;
#pragma unroll
            for (uint way = 0; way < WAYS; way++) {
                if (heads.column[way] == column) {
                    sum += factors[way] * b_values[heads.next[way]++];
                    load_head(&heads, way, b_columns);
                }
            }
            if (place - first < room) {
                staged_columns[place - first] = column;
                staged_values[place - first] = sum;
            } else {
                c_columns[place] = column;
                c_values[place] = sum;
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint staged = min(c_offsets[min(row - ITEM + GROUP_SIZE, rows)] - first, room);
    for (uint place = ITEM; place < staged; place += GROUP_SIZE) {
        c_columns[first + place] = staged_columns[place];
        c_values[first + place] = staged_values[place];
    }
}
