/* The binned method's two passes over the rows: counting and filling. The groups share the tasks. */

/* A row's count is its entries, and a bound on its blocks. Its entries also join their chunk's sum, whose low
 * and high 16 bits have a word each, so that neither overflows. */
INLINE void count_row(Team team, const Operands *operands, Tuning tuning, global uint2 *counts,
                      global uint *chunk_sums)
{
    uint2 count = 0;
    if (team.is_short) {
        count = count_short(&team, operands);
        count.y = min(count.y, team.profile.block_products);
    } else {
        Window window = {team.profile.first, usual_width(&team)};
        Tree tree;
        do {
            tree = grow_tree(&team, operands, window, own_piece(&team, operands, window), false);
            count.x += team_sum(tree.entries, team.size, team.scratch);
            count.y += team_sum(tree.blocks, team.size, team.scratch);
        } while (move_window(&team, &window, tree.has_overflowed));
    }
    if (team.windows > 1) /* a window's masks may each straddle two blocks */
        count.y = min(2 * count.y, count.x);
    if (team.member == 0 && team.row != NONE) {
        counts[team.row] = count;
        atomic_add(chunk_sums + 2 * (team.row >> tuning.chunk_shift), count.x & 0xffff);
        if (count.x >> 16)
            atomic_add(chunk_sums + 2 * (team.row >> tuning.chunk_shift) + 1, count.x >> 16);
    }
}

kernel void count_rows(uint rows, global const uint *restrict a_offsets,
                       global const uint *restrict a_columns, global const uint *restrict b_offsets,
                       global const uint *restrict b_columns, global const PackedRow *restrict b_rows,
                       global const uint2 *restrict b_packed, global const Profile *restrict profiles,
                       global const Report *restrict report, global const uint *restrict bins, Tuning tuning,
                       global uint2 *restrict counts, global uint *restrict chunk_sums, local uint4 *memory)
{
    const Operands operands = {rows, a_offsets, a_columns, b_offsets, b_columns,
                               0,    0,         b_rows,    b_packed,  profiles};
    for (uint next = GROUP;; next += get_num_groups(0)) {
        uint task = next;
        const uint bin = find_bin(&report->counting, &task);
        if (bin == BINS)
            return;
#define COUNT(shape)                                                                                      \
    count_row(                                                                                            \
        join_team(&operands, &report->counting, bins, bin, shape, task, tuning, (local uint *)memory, 0), \
        &operands, tuning, counts, chunk_sums)
        WITH_SHAPE(bin, report->counting.depths[bin], COUNT);
    }
}

/* Where a window's products are added up. */
typedef enum {
    IN_PLACE, /* in C, if local memory is too small */
    SHARED,
    PRIVATE, /* each warp has its own copy of the sums and walks one piece at a time: no atomic sums */
} Sums;

/* A window's part of C. */
typedef struct {
    global uint *columns;
    global real *values;
    local real *sums;
    local uint *staged_columns;
    uint count, copies;
    Sums kind;
    uint room;          /* the words that the tree leaves */
    bool lists_columns; /* from the masks, and not product by product */
} Output;

/* Copies must fit and be worth adding up, and the pieces must be long enough to fill half a warp. */
INLINE bool suits_private(const Team *team, uint count, uint room)
{
    const uint warps = team->size / 32, products = team->profile.products;
    return inline_ptx && HAS_VALUES && warps && team->windows == 1 && count <= room &&
           count * (warps * REAL_WORDS + 1) <= room && count * warps <= products &&
           (team->end - team->start) * 16 <= products;
}

INLINE Output plan_output(const Team *team, Tree tree, global uint *columns, global real *values)
{
    Output output = {columns,     values,         .count = tree.entries,
                     .copies = 1, .kind = SHARED, .room = team->words - 2 * tree.end};
    if (suits_private(team, output.count, output.room)) {
        output.kind = PRIVATE;
        output.copies = team->size / 32;
    } else if (team->is_whole_group && output_words(output.count) > output.room) {
        output.kind = IN_PLACE;
        output.lists_columns = team->depth == 0 && output.count / 16 < output.room;
    }
    output.sums = (local real *)(team->memory + tree.end);
    output.staged_columns = team->memory + tree.end + output.copies * output.count * REAL_WORDS;
    return output;
}

/* Writes the columns of a tree of one level, as many at a time as there is room for, so that neighbours write
 * neighbours. */
INLINE void list_columns(const Team *team, Window window, Tree tree, const Output *output)
{
    local uint *staged = team->memory + tree.end;
    for (uint done = 0; output->lists_columns && done < output->count; done += output->room) {
        team_barrier(team->size);
        for (uint slot = team->member; slot < tree.end; slot += team->size) {
            uint place = follow(team, slot, 0) - done;
            for (uint mask = place + 32 < output->room + 32 ? team->memory[slot] : 0; mask;
                 mask &= mask - 1, place++)
                if (place < output->room)
                    staged[place] = window.first + 32 * slot + lowest_bit(mask);
        }
        team_barrier(team->size);
        for (uint place = team->member; place < min(output->room, output->count - done); place += team->size)
            output->columns[done + place] = staged[place];
    }
}

INLINE void clear_sums(const Team *team, const Output *output)
{
#pragma unroll 1
    for (uint place = team->member; HAS_VALUES && place < output->count * output->copies;
         place += team->size) {
        if (output->kind == IN_PLACE)
            output->values[place] = 0;
        else
            output->sums[place] = 0;
    }
}

/* All products of an entry store its column, so whichever comes last is right. */
INLINE void add_product(const Team *team, const Output *output, Sums kind, uint place, uint column,
                        real product)
{
    if (kind != IN_PLACE)
        output->staged_columns[place] = column;
    else if (!output->lists_columns)
        output->columns[place] = column;
    if (!HAS_VALUES)
        return;
    if (kind == PRIVATE) {
        output->sums[team->member / 32 * output->count + place] += product;
    } else if (kind == SHARED) {
        ATOMIC_ADD(local, "shared", output->sums + place, product);
    } else {
        ATOMIC_ADD(global, "global", output->values + place, product);
    }
}

INLINE void add_batches(const Team *team, const Operands *operands, Window window, const Output *output,
                        Sums kind, Walk walk)
{
    const uint first = window.first;
    walk.padding = kind == PRIVATE ? 31 : 0;
    while (walk.place < walk.stop) {
        Step steps[batch_size];
        uint columns[batch_size], slots[batch_size];
        real values[batch_size];
        EACH_STEP(step)
            steps[step] = take_step(&walk);
        EACH_STEP(step) {
            columns[step] = steps[step].is_real ? operands->b_columns[steps[step].entry] : first;
            values[step] = HAS_VALUES && steps[step].is_real ? operands->b_values[steps[step].entry] : 0;
        }
        EACH_STEP(step)
            columns[step] -= first;
        descend(team, columns, 0, slots);
        EACH_STEP(step)
            slots[step] = follow(team, slots[step], columns[step]);
        EACH_STEP(step) {
            if (steps[step].is_real)
                add_product(team, output, kind, slots[step], columns[step] + (kind == IN_PLACE ? first : 0),
                            HAS_VALUES ? *steps[step].factor * values[step] : 0);
            if (kind == PRIVATE)
                warp_barrier();
        }
    }
}

INLINE void add_products(const Team *team, const Operands *operands, Window window, Piece piece,
                         const Output *output)
{
    EACH_RUN(team, entry) {
        const real factor = HAS_VALUES && entry < team->end ? operands->a_values[entry] : 0;
        if (team->is_long)
            piece = find_piece(team, operands, window, entry);
        const Walk walk = start_walk(team, piece.start, output->count ? piece.length : 0,
                                     output->kind == PRIVATE ? 31 : 0, HAS_VALUES, factor);
        if (output->kind == PRIVATE)
            add_batches(team, operands, window, output, PRIVATE, walk);
        else if (output->kind == SHARED)
            add_batches(team, operands, window, output, SHARED, walk);
        else
            add_batches(team, operands, window, output, IN_PLACE, walk);
    }
}

INLINE void store_output(const Team *team, Window window, const Output *output)
{
    team_barrier(team->size);
#pragma unroll 1
    for (uint place = team->member; output->kind != IN_PLACE && place < output->count; place += team->size) {
        output->columns[place] = output->staged_columns[place] + window.first;
        if (!HAS_VALUES)
            continue;
        real sum = output->sums[place];
#pragma unroll 1
        for (uint copy = 1; copy < output->copies; copy++)
            sum += output->sums[copy * output->count + place];
        output->values[place] = sum;
    }
    team_barrier(team->size);
}

INLINE void fill_row(Team team, const Operands *operands, global const uint *c_offsets,
                     global uint *c_columns, global real *c_values)
{
    uint offset = team.row != NONE ? c_offsets[team.row] : 0;
    if (team.is_short) {
        fill_short(&team, operands, c_columns + offset, c_values + offset);
        return;
    }
    Window window = {team.profile.first, usual_width(&team)};
    Tree tree;
    do {
        const Piece piece = own_piece(&team, operands, window);
        tree = grow_tree(&team, operands, window, piece, true);
        const Output output = plan_output(&team, tree, c_columns + offset, c_values + offset);
        list_columns(&team, window, tree, &output);
        clear_sums(&team, &output);
        add_products(&team, operands, window, piece, &output);
        store_output(&team, window, &output);
        offset += output.count;
    } while (move_window(&team, &window, tree.has_overflowed));
}

/* Does nothing if C has more entries than `capacity`. */
kernel void fill_rows(uint rows, global const uint *restrict a_offsets, global const uint *restrict a_columns,
                      global const uint *restrict b_offsets, global const uint *restrict b_columns,
                      global const PackedRow *restrict b_rows, global const uint2 *restrict b_packed,
                      global const Profile *restrict profiles, global const Report *restrict report,
                      global const uint *restrict bins, Tuning tuning, global const uint2 *restrict counts,
                      global const real *restrict a_values, global const real *restrict b_values,
                      uint capacity, global const uint *restrict c_offsets, global uint *restrict c_columns,
                      global real *restrict c_values, local uint4 *memory)
{
    const Operands operands = {rows,     a_offsets, a_columns, b_offsets, b_columns,
                               a_values, b_values,  b_rows,    b_packed,  profiles};
    for (uint next = GROUP;; next += get_num_groups(0)) {
        uint task = next;
        const uint bin = find_bin(&report->filling, &task);
        if (bin == BINS || c_offsets[rows] > capacity)
            return;
#define FILL(shape)                                                                                       \
    fill_row(join_team(&operands, &report->filling, bins, bin, shape, task, tuning, (local uint *)memory, \
                       counts),                                                                           \
             &operands, c_offsets, c_columns, c_values)
        WITH_SHAPE(bin, report->filling.depths[bin], FILL);
    }
}
