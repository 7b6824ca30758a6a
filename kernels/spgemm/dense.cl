/* The dense method, for processors. Each group is one item: a worker, with a bit for every column
 * of C, and a sum too unless it uses `dense_ranks`, which takes chunks of rows until none is left. A block is
 * 64 neighbouring columns. */

#define LONG_RUN 32 /* entries for each block */

typedef struct {
    global ulong *masks;   /* by block */
    global ulong *summary; /* a bit for each block */
    global uint *blocks;   /* those in use */
    global real *sums;
    global uint *ranks; /* by block, in place of the sums */
} Scratch;

typedef struct {
    global const uint *a_offsets, *a_columns;
    global const uint2 *b_ranges;
    global const uint *b_blocks;
    global const ulong *b_masks;
    uint ahead_end; /* entries of A before this one prefetch for later ones */
} Patterns;

/* With `dense_ranks`, which is for scattered matrices, B's rows are fetched early in two steps: where they
 * are, and AHEAD entries of A later, what they hold. */
#define AHEAD 6
#if defined __x86_64__ || defined __aarch64__
#define PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address))
#else
#define PREFETCH(address) prefetch(address, 1)
#endif

INLINE uint ahead_end(uint a_entries)
{
    return dense_ranks ? sub_sat(a_entries, 2u * AHEAD) : 0;
}

/* Each pass has two counters, which start at 0: the workers that have begun, and the chunks that are taken.
 */
INLINE uint next_row(uint row, uint *chunk_end, uint chunk_rows, global uint *counters)
{
    if (row + 1 < *chunk_end)
        return row + 1;
    *chunk_end = (atomic_inc(counters + 1) + 1) * chunk_rows;
    return *chunk_end - chunk_rows;
}

INLINE uint lowest_wide_bit(ulong mask)
{
    return popcount((mask - 1) & ~mask);
}

/* Lists each row's blocks and their masks, from where its entries start. Also clears the other passes'
 * counters. */
kernel void pack_blocks(uint rows, uint chunk_rows, global const uint *restrict offsets,
                        global const uint *restrict columns, global uint2 *restrict ranges,
                        global uint *restrict blocks, global ulong *restrict masks, global uint *counters)
{
    if (GROUP == 0)
        vstore4((uint4)0, 0, counters);
    for (uint row = GROUP * chunk_rows; row < min(GROUP * chunk_rows + chunk_rows, rows); row++) {
        const uint start = offsets[row], end = offsets[row + 1];
        uint place = start - 1, block = NONE;
        ulong mask = 0;
        for (uint entry = start; entry < end; entry++) {
            const bool is_new = columns[entry] >> 6 != block;
            block = columns[entry] >> 6;
            mask = (mask & ((ulong)is_new - 1)) | 1ul << (columns[entry] & 63);
            place += is_new;
            blocks[place] = block;
            masks[place] = mask;
        }
        ranges[row] = (uint2)(start, place + 1);
    }
}

/* A worker's memory has 2 words for each of `block_count` blocks, and when filling also their sums or ranks.
 */
INLINE Scratch clear_scratch(global ulong *memory, uint worker, uint block_count, bool is_filling)
{
    const size_t words = (size_t)block_count * (2 + (!is_filling ? 0 : dense_ranks ? 1 : 8 * sizeof(real)));
    memory += worker * words;
    for (size_t word = 0; word < words; word++)
        memory[word] = 0;
    return (Scratch){memory, memory + block_count, (global uint *)(memory + block_count + block_count / 4),
                     (global real *)(memory + 2 * block_count), (global uint *)(memory + 2 * block_count)};
}

/* Returns the number of blocks in use. */
INLINE uint mark_blocks(const Patterns *patterns, uint row, global ulong *masks, global uint *blocks)
{
    uint count = 0;
    for (uint entry = patterns->a_offsets[row], end = patterns->a_offsets[row + 1]; entry < end; entry++) {
        if (entry < patterns->ahead_end) {
            const uint start = patterns->b_ranges[patterns->a_columns[entry + AHEAD]].x;
            PREFETCH(patterns->b_ranges + patterns->a_columns[entry + 2 * AHEAD]);
            PREFETCH(patterns->b_blocks + start);
            PREFETCH(patterns->b_masks + start);
        }
        const uint2 range = patterns->b_ranges[patterns->a_columns[entry]];
#pragma nounroll
        for (size_t index = range.x; index < range.y; index++) {
            const uint block = patterns->b_blocks[index];
            const ulong mask = masks[block];
            masks[block] = mask | patterns->b_masks[index];
            blocks[count] = block;
            count += mask == 0;
        }
    }
    return count;
}

kernel void count_dense(uint rows, uint chunk_rows, uint workers, uint block_count,
                        global const uint *a_offsets, global const uint *a_columns,
                        global const uint2 *b_ranges, global const uint *b_blocks,
                        global const ulong *b_masks, global uint *counters, global ulong *memory,
                        global uint *counts)
{
    const uint worker = atomic_inc(counters);
    if (worker >= workers)
        return;
    const Patterns patterns = {a_offsets, a_columns, b_ranges, b_blocks, b_masks, ahead_end(a_offsets[rows])};
    const Scratch scratch = clear_scratch(memory, worker, block_count, false);
    for (uint row = 0, chunk_end = 0; (row = next_row(row, &chunk_end, chunk_rows, counters)) < rows;) {
        const uint used = mark_blocks(&patterns, row, scratch.masks, scratch.blocks);
        uint count = 0;
        for (uint index = 0; index < used; index++) {
            count += popcount(scratch.masks[scratch.blocks[index]]);
            scratch.masks[scratch.blocks[index]] = 0;
        }
        counts[row] = count;
    }
}

INLINE void sort_by_insertion(global uint *blocks, uint count)
{
    for (uint index = 1; index < count; index++) {
        const uint block = blocks[index];
        uint place = index;
        for (; place && blocks[place - 1] > block; place--)
            blocks[place] = blocks[place - 1];
        blocks[place] = block;
    }
}

INLINE void sort_blocks(const Scratch *scratch, uint count)
{
    uint first = NONE, last = 0;
    for (uint index = 0; index < count; index++) {
        first = min(first, scratch->blocks[index] >> 6);
        last = max(last, scratch->blocks[index] >> 6);
    }
    if (count < 4 || (ulong)count * count < 4 * (last - first)) {
        sort_by_insertion(scratch->blocks, count);
        return;
    }
    for (uint index = 0; index < count; index++)
        scratch->summary[scratch->blocks[index] >> 6] |= 1ul << (scratch->blocks[index] & 63);
    for (uint word = first, place = 0; word <= last; word++) {
        for (ulong mask = scratch->summary[word]; mask; mask &= mask - 1)
            scratch->blocks[place++] = word << 6 | lowest_wide_bit(mask);
        scratch->summary[word] = 0;
    }
}

INLINE void add_scaled(global real *sums, real factor, global const uint *columns, global const real *values,
                       size_t start, size_t end)
{
#pragma clang loop vectorize(disable) unroll_count(2)
    for (size_t entry = start; entry < end; entry++)
        sums[columns[entry]] += factor * values[entry];
}

/* The same for a row whose columns come in long runs, which vector instructions can add. */
INLINE void add_runs(global real *sums, real factor, const Patterns *patterns, uint2 range,
                     global const real *values)
{
    for (uint index = range.x; index < range.y; index++) {
        for (ulong mask = patterns->b_masks[index]; mask;) {
            const uint first = lowest_wide_bit(mask);
            const ulong rest = mask & (mask + (1ul << first));
            global real *target = sums + (patterns->b_blocks[index] << 6 | first);
            uint left = popcount(mask ^ rest);
            for (; left >= 8; left -= 8, target += 8, values += 8)
                vstore8(vload8(0, target) + factor * vload8(0, values), 0, target);
#pragma clang loop vectorize(disable) unroll(disable)
            for (; left; left--)
                *target++ += factor * *values++;
            mask = rest;
        }
    }
}

typedef struct {
    global const uint *b_offsets, *b_columns;
    global const real *a_values, *b_values;
} Values;

INLINE void prefetch_values(const Patterns *patterns, const Values *values, uint entry)
{
    if (entry >= patterns->ahead_end)
        return;
    const uint start = patterns->b_ranges[patterns->a_columns[entry + AHEAD]].x;
    PREFETCH(values->b_offsets + patterns->a_columns[entry + 2 * AHEAD]);
    PREFETCH(values->b_columns + start);
    PREFETCH(values->b_values + start);
}

/* Adds up a marked row in the worker's sums, and gathers those of its `used` sorted blocks. */
INLINE void fill_from_sums(const Patterns *patterns, const Values *values, const Scratch *scratch, uint row,
                           uint used, global uint *columns, global real *sums)
{
    for (uint entry = patterns->a_offsets[row], end = patterns->a_offsets[row + 1]; entry < end; entry++) {
        const uint inner = patterns->a_columns[entry], start = values->b_offsets[inner],
                   length = values->b_offsets[inner + 1] - start;
        const real factor = values->a_values[entry];
        if (length >= LONG_RUN && length / LONG_RUN >= patterns->b_ranges[inner].y - start)
            add_runs(scratch->sums, factor, patterns, patterns->b_ranges[inner], values->b_values + start);
        else
            add_scaled(scratch->sums, factor, values->b_columns, values->b_values, start, start + length);
    }
    for (uint index = 0; index < used; index++) {
        const uint block = scratch->blocks[index];
        for (ulong mask = scratch->masks[block]; mask; mask &= mask - 1) {
            const uint column = block << 6 | lowest_wide_bit(mask);
            *columns++ = column;
            *sums++ = scratch->sums[column];
            scratch->sums[column] = 0;
        }
        scratch->masks[block] = 0;
    }
}

/* The same without the worker's sums: a product goes to its column's rank among the marked ones. */
INLINE void fill_by_ranks(const Patterns *patterns, const Values *values, const Scratch *scratch, uint row,
                          uint used, global uint *columns, global real *sums)
{
    uint count = 0;
    for (uint index = 0; index < used; index++) {
        scratch->ranks[scratch->blocks[index]] = count;
        count += popcount(scratch->masks[scratch->blocks[index]]);
    }
    for (uint place = 0; place < count; place++)
        sums[place] = 0;
    for (uint entry = patterns->a_offsets[row], end = patterns->a_offsets[row + 1]; entry < end; entry++) {
        prefetch_values(patterns, values, entry);
        const uint inner = patterns->a_columns[entry];
        const real factor = values->a_values[entry];
#pragma nounroll
        for (size_t index = values->b_offsets[inner], last = values->b_offsets[inner + 1]; index < last;
             index++) {
            const uint column = values->b_columns[index];
            const uint place = scratch->ranks[column >> 6] +
                               popcount(scratch->masks[column >> 6] & ((1ul << (column & 63)) - 1));
            columns[place] = column;
            sums[place] += factor * values->b_values[index];
        }
    }
    for (uint index = 0; index < used; index++)
        scratch->masks[scratch->blocks[index]] = 0;
}

kernel void fill_dense(uint rows, uint chunk_rows, uint workers, uint block_count,
                       global const uint *a_offsets, global const uint *a_columns,
                       global const uint2 *b_ranges, global const uint *b_blocks, global const ulong *b_masks,
                       global uint *counters, global ulong *memory, global const real *a_values,
                       global const uint *b_offsets, global const uint *b_columns,
                       global const real *b_values, global const uint *c_offsets,
                       global uint *restrict c_columns, global real *restrict c_values)
{
    const uint worker = atomic_inc(counters + 2);
    if (worker >= workers)
        return;
    const Patterns patterns = {a_offsets, a_columns, b_ranges, b_blocks, b_masks, ahead_end(a_offsets[rows])};
    const Values values = {b_offsets, b_columns, a_values, b_values};
    const Scratch scratch = clear_scratch(memory, worker, block_count, true);
    for (uint row = 0, chunk_end = 0; (row = next_row(row, &chunk_end, chunk_rows, counters + 2)) < rows;) {
        const uint used = mark_blocks(&patterns, row, scratch.masks, scratch.blocks), offset = c_offsets[row];
        sort_blocks(&scratch, used);
        if (dense_ranks)
            fill_by_ranks(&patterns, &values, &scratch, row, used, c_columns + offset, c_values + offset);
        else
            fill_from_sums(&patterns, &values, &scratch, row, used, c_columns + offset, c_values + offset);
    }
}
