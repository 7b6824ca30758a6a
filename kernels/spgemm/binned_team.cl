/* A team of the binned method, and how it shares out a row's products evenly. */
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
    uint rows;
    global const uint *a_offsets, *a_columns, *b_offsets, *b_columns;
    global const real *a_values, *b_values;
    global const PackedRow *b_rows;
    global const uint2 *b_packed;
    global const Profile *profiles;
} Operands;

typedef struct {
    uint item, size, member, words, item_words;
    uint row;        /* NONE for a team without one */
    uint start, end; /* of A's row */
    uint depth, group_depth;
    uint windows; /* as expected; if more than 1, the team is the whole group */
    bool is_whole_group, is_short;
    bool is_long; /* A's row has more entries than the team has items, and the team is the whole group */
    Profile profile;
    local uint *scratch, *memory;
    local uint2
        *list; /* for each item's piece of B: where it ends in the walk, and what leads from there to B */
} Team;

/* The work of a pass is a list of tasks, each a group's worth of rows from one bin, the heaviest first. Gives
 * BINS after the last. */
INLINE uint find_bin(global const Bins *bins, uint *task)
{
    uint found = 0;
#pragma unroll
    for (uint bin = 0; bin < BINS; bin++) {
        const uint tasks = (bins->sizes[bin] + (1 << teams_shift(bin)) - 1) >> teams_shift(bin);
        if (found == bin && *task >= tasks) {
            *task -= tasks;
            found++;
        }
    }
    return found;
}

/* What a bin's teams have in common. */
typedef struct {
    uint shift; /* a group has 2^shift teams */
    uint depth;
    bool is_whole_group, is_short;
} Shape;

/* Runs `call` with the bin's shape. Common shapes get code of their own, in which much is constant; not on
 * processors, since PoCL 3.1 miscompiles barriers in several arms of a branch. */
#define WITH_SHAPE(bin, depth, call)                       \
    if (SORTS && bin > HEAVY_BINS && bin % 2)              \
        call(((Shape){teams_shift(bin), 0, false, true})); \
    else if (!device_is_processor && bin <= HEAVY_BINS)    \
        call(((Shape){0, depth, true}));                   \
    else if (!device_is_processor && depth == 0)           \
        call(((Shape){teams_shift(bin), 0}));              \
    else                                                   \
        call(((Shape){teams_shift(bin), depth, device_is_processor && bin <= HEAVY_BINS}))

/* ITEM, but the compiler cannot keep what follows from it in registers from one row to the next. */
INLINE uint fresh_item(void)
{
    uint item = ITEM;
#if inline_ptx
    __asm__ volatile("" : "+r"(item));
#endif
    return item;
}

/* Local memory has the lists, the factors, the teams' own words, and then the scratch for scanning. `counts`
 * is NULL while counting. */
INLINE Team join_team(const Operands *operands, global const Bins *bins, global const uint *lists, uint bin,
                      Shape shape, uint task, Tuning tuning, local uint *memory, global const uint2 *counts)
{
    Team team = {.size = GROUP_SIZE >> shape.shift,
                 .row = NONE,
                 .group_depth = shape.depth,
                 .windows = 1,
                 .is_whole_group = shape.is_whole_group,
                 .is_short = shape.is_short};
    team.item = fresh_item();
    const uint leader = team.item & -team.size;
    team.member = team.item & (team.size - 1);
    team.item_words = tuning.item_words;
    team.words = team.size * tuning.item_words;
    team.list = (local uint2 *)memory + leader;
    team.memory = memory + 4 * GROUP_SIZE + leader * tuning.item_words;
    team.scratch = memory + (4 + tuning.item_words) * GROUP_SIZE;
    const uint place = (task << shape.shift) + (team.item >> (GROUP_SHIFT - shape.shift));
    if (place >= bins->sizes[bin])
        return team;
    const uint listed = lists[list_place(bin, place, operands->rows)];
    team.row = listed & ((1u << DEPTH_SHIFT) - 1);
    team.depth = shape.depth ? listed >> DEPTH_SHIFT : 0;
    team.start = operands->a_offsets[team.row];
    team.end = operands->a_offsets[team.row + 1];
    team.profile = operands->profiles[team.row];
    if (shape.is_whole_group) {
        const Demand demand = demand_of(team.profile, team.end - team.start, counts ? counts[team.row] : 0);
        team.windows = count_windows(tuning, demand, tree_words(demand, team.depth));
        team.is_long = demand.a_entries > team.size;
        team.group_depth = team.depth;
    }
    return team;
}

typedef struct {
    uint first, width;
} Window;

INLINE uint usual_width(const Team *team)
{
    return team->windows > 1 ? (team->profile.span - 1) / team->windows + 1 : team->profile.span;
}

/* A window that overflowed is tried again at half the width. Returns false after the last. */
INLINE bool move_window(const Team *team, Window *window, bool has_overflowed)
{
    if (team->windows == 1)
        return false;
    window->first += has_overflowed ? 0 : window->width;
    const uint left = team->profile.first + team->profile.span - window->first;
    window->width = has_overflowed ? window->width / 2 : min(min(2 * window->width, usual_width(team)), left);
    return left;
}

/* The part of a row of B that lies in the window. */
typedef struct {
    uint start, length;
    uint marks; /* its blocks, or its entries if there are several windows */
} Piece;

/* The piece for one of A's entries. The two searches go together, so that their loads overlap. */
INLINE Piece find_piece(const Team *team, const Operands *operands, Window window, uint entry)
{
    if (entry >= team->end)
        return (Piece){0};
    const uint inner = operands->a_columns[entry], start = operands->b_offsets[inner];
    const PackedRow row = operands->b_rows[inner];
    if (team->windows == 1 || row.length == 0)
        return (Piece){start, row.length, row.blocks};
    global const uint *columns = operands->b_columns;
    const uint first = window.first, end = first + window.width;
    uint2 range = start;
    for (uint length = row.length; length > 1; length -= length / 2) {
        range.x += columns[range.x + length / 2 - 1] < first ? length / 2 : 0;
        range.y += columns[range.y + length / 2 - 1] < end ? length / 2 : 0;
    }
    range += (uint2)(columns[range.x] < first, columns[range.y] < end);
    return (Piece){range.x, range.y - range.x, range.y - range.x};
}

/* The items' pieces are laid end to end. Each strand of up to 32 items has an equal share of that line, and
 * walks along it side by side. */
#define STRAND_SHIFT (device_is_processor ? 0u : 5u)

typedef struct {
    uint place, stop; /* the item's next place in the line, and the end of its strand's share */
    uint total, lanes;
    uint padding;       /* each piece starts at a multiple of this + 1 */
    local uint2 *owner; /* in the list */
    uint2 piece;
} Walk;

/* The whole group calls it, each item with its piece, and with its factor if it `has_factors`. */
INLINE Walk start_walk(const Team *team, uint start, uint length, uint padding, bool has_factors, real factor)
{
    uint total;
    const uint before = team_scan((length + padding) & ~padding, team->size, team->scratch, &total);
    team->list[team->member] = (uint2)(before + length, start - before);
    if (has_factors)
        *(local real *)(team->list + GROUP_SIZE + team->member) = factor;
    team_barrier(team->size);
    const uint lanes = min(team->size, 1u << STRAND_SHIFT);
    Walk walk = {team->member & (lanes - 1), total, total, lanes, padding, team->list};
    if (team->size > lanes) {
        const uint share = (total + team->size - 1) >> floor_log2(team->size) << STRAND_SHIFT;
        const uint first = (team->member >> STRAND_SHIFT) * share;
        walk.place += first;
        walk.stop = min(first + share, total);
#pragma unroll
        for (uint step = GROUP_SIZE / 2; step; step /= 2)
            if (step < team->size && walk.owner[step - 1].x <= first)
                walk.owner += step;
    }
    walk.piece = *walk.owner;
    return walk;
}

typedef struct {
    uint entry;
    local const real *factor;
    bool is_real; /* else it is padding, or past the end */
} Step;

INLINE Step take_step(Walk *walk)
{
    const uint place = walk->place;
    walk->place += walk->lanes;
#pragma unroll 1
    while (place < walk->stop && (place & ~walk->padding) >= walk->piece.x)
        walk->piece = *++walk->owner;
    return (Step){walk->piece.y + place, (local real *)(walk->owner + GROUP_SIZE),
                  place < walk->stop && (!walk->padding || place < walk->piece.x)};
}

/* Repeats for each run of A's entries that the team takes at once, with the item's own `entry` of it. */
#define EACH_RUN(team, entry)                                                        \
    for (uint entry = (team)->start + (team)->member,                                \
              runs_end = (team)->is_long ? (team)->end + (team)->member : entry + 1; \
         entry < runs_end; entry += (team)->size)
