/* What the binned method's passes share. A team marks a row's columns in a table of masks in local memory,
 * with a slot for each block: found directly, or by hashing. A row that is too large for the table is done in
 * windows of columns, by a whole group. */
#define MOST_PROBES 128 /* in a window; more mean that it holds too many blocks */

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
    uint hashed_slots;
    uint windows;     /* as expected; if more than 1, the team is the whole group */
    uint width;       /* of a window, in blocks */
    uint long_length; /* the whole team shares a row of B that is longer */
    local uint *long_count, *overflows, *long_entries, *memory;
} Team;

typedef struct {
    uint first_block, width;
} Window;

typedef struct {
    Window window;
    uint slots;
    uint stride; /* from one mask to the next; when filling, the entries before a mask follow it */
    local uint *masks, *keys;
} Table;

/* The work of a pass is a list of tasks, each a group's worth of rows from one bin, the heaviest first. */
INLINE uint count_tasks(global const uint *bin_sizes, uint bin)
{
    return (bin_sizes[bin] + (1 << bin) - 1) >> bin;
}

/* Local memory has two words for each item to scan with, one for the lists of long rows, and then the teams'.
 */
INLINE Team join_team(uint task, uint rows, global const uint *bin_sizes, global const uint *bins,
                      global const uint *a_offsets, global const Profile *profiles,
                      global const uint *block_counts, Tuning tuning, bool is_filling, local uint *memory)
{
    uint bin = 0;
    for (; task >= count_tasks(bin_sizes, bin); bin++)
        task -= count_tasks(bin_sizes, bin);
    Team team = {.size = GROUP_SIZE >> bin, .row = NONE, .windows = 1};
    team.member = ITEM & (team.size - 1);
    team.words = team.size * tuning.item_words;
    team.long_count = memory + 2 * GROUP_SIZE + ITEM - team.member;
    team.overflows = team.long_count + 1;
    team.long_entries = team.long_count + 2;
    team.memory = memory + 3 * GROUP_SIZE + (ITEM - team.member) * tuning.item_words;
    const uint place = (task << bin) + (ITEM >> (tuning.group_shift - bin));
    if (place >= bin_sizes[bin])
        return team;
    const uint listed = bins[(size_t)bin * rows + place];
    team.row = listed & ~HASHED;
    team.is_hashed = listed & HASHED;
    team.start = a_offsets[team.row];
    team.end = a_offsets[team.row + 1];
    team.profile = profiles[team.row];
    team.width = team.profile.span;
    const uint blocks =
        is_filling ? block_counts[team.row] : min(team.profile.block_products, team.profile.span);
    if (team.is_hashed)
        team.hashed_slots = min(2 * blocks, is_filling ? 2 * hashed_limit(team.words, true) : team.words / 2);
    if (bin == 0) {
        team.windows = count_windows(team.profile.span, blocks, team.words, team.is_hashed, is_filling);
        team.width = (team.profile.span + team.windows - 1) / team.windows;
    }
    /* Fewer than size / 2 rows can exceed this, so their list fits. */
    const uint mean = team.profile.products / (team.end - team.start);
    team.long_length =
        max(max(4 * mean, team.size / 2 * team.windows), team.profile.products >> floor_log2(team.size / 2));
    return team;
}

/* How many neighbours, as a shift, walk one row of B together, if the rows hold `total` elements. */
INLINE uint choose_lanes(const Team *team, Tuning tuning, uint total)
{
    const uint entries = max(team->end - team->start, 1u), size_shift = floor_log2(team->size);
    const uint for_length =
        floor_log2(min(total / (entries * team->windows), 4096u) * tuning.lane_percent / 100);
    return max(min(for_length, min(size_shift, 5u)), size_shift - min(ceil_log2(entries), size_shift));
}

/* Steps through the entries of A that fall to an item's lanes, and their rows of B, which it loads a step
 * ahead. */
typedef struct {
    uint entry, stride, end;
    PackedRow row, next_row;
} Walk;

INLINE void look_ahead(Walk *walk, const Operands *operands)
{
    if (walk->entry + walk->stride < walk->end)
        walk->next_row = operands->b_rows[operands->a_columns[walk->entry + walk->stride]];
}

/* Neighbouring rows of B tend to have the same columns. Unless they are interleaved, they are not walked at
 * once. */
INLINE Walk start_walk(const Team *team, const Operands *operands, Tuning tuning, uint lane_shift)
{
    const uint walkers = team->size >> lane_shift, own = team->member >> lane_shift;
    const uint share = (team->end - team->start + walkers - 1) >> floor_log2(walkers);
    Walk walk = {team->start + own - walkers, walkers, team->end};
    if (!tuning.interleaves)
        walk = (Walk){team->start + own * share - 1, 1, min(team->start + own * share + share, team->end)};
    look_ahead(&walk, operands);
    return walk;
}

INLINE bool take_step(Walk *walk, const Operands *operands)
{
    walk->entry += walk->stride;
    walk->row = walk->next_row;
    look_ahead(walk, operands);
    return walk->entry < walk->end;
}

INLINE Table clear_table(const Team *team, Window window, uint stride)
{
    const uint slots = team->is_hashed ? team->hashed_slots : window.width;
    const Table table = {window, slots, stride, team->memory, team->memory + slots * stride};
    for (uint slot = team->member; slot < slots; slot += team->size) {
        table.masks[slot * stride] = 0;
        if (team->is_hashed)
            table.keys[slot] = NONE;
    }
    if (team->member == 0)
        *team->long_count = *team->overflows = 0;
    return table;
}

/* A window that overflowed is tried again at half the width. Returns false after the last. */
INLINE bool move_window(const Team *team, Window *window, bool has_overflowed)
{
    window->first_block += has_overflowed ? 0 : window->width;
    const uint left = team->profile.first_block + team->profile.span - window->first_block;
    window->width = has_overflowed ? window->width / 2 : min(min(2 * window->width, team->width), left);
    return team->windows > 1 && left;
}

INLINE uint home_slot(const Table *table, uint block)
{
    return mul_hi(block * 0x9e3779b1u, table->slots);
}

INLINE uint next_slot(const Table *table, uint slot)
{
    return slot + 1 < table->slots ? slot + 1 : 0;
}

/* The slot of a block that is marked. */
INLINE uint find_slot(const Team *team, const Table *table, uint block)
{
    if (!team->is_hashed)
        return block - table->window.first_block;
    uint slot = home_slot(table, block);
    while (table->keys[slot] != block)
        slot = next_slot(table, slot);
    return slot;
}

INLINE void mark_block(const Team *team, const Table *table, uint block, uint mask, uint probes)
{
    uint slot = block - table->window.first_block;
    if (team->is_hashed) {
        for (slot = home_slot(table, block);; slot = next_slot(table, slot)) {
            const uint key = atomic_cmpxchg(table->keys + slot, NONE, block);
            if (key == NONE || key == block)
                break;
            if (--probes == 0) {
                atomic_or(team->overflows, 1);
                return;
            }
        }
    }
    atomic_or(table->masks + slot * table->stride, mask);
}

/* The entries of a row of B that lie in the window. The two searches go together, so that their loads
 * overlap. */
INLINE uint2 entries_in_window(const Team *team, Window window, global const uint *columns, PackedRow row)
{
    if (team->windows == 1 || row.length == 0)
        return (uint2)(row.start, row.start + row.length);
    const uint first = window.first_block << 5, end = first + (window.width << 5);
    uint2 range = row.start;
    for (uint length = row.length; length > 1; length -= length / 2) {
        range.x += columns[range.x + length / 2 - 1] < first ? length / 2 : 0;
        range.y += columns[range.y + length / 2 - 1] < end ? length / 2 : 0;
    }
    return range + (uint2)(columns[range.x] < first, columns[range.y] < end);
}

INLINE void mark_row(const Team *team, const Table *table, const Operands *operands, PackedRow row, uint lane,
                     uint lanes)
{
    if (team->windows > 1) {
        const uint2 range = entries_in_window(team, table->window, operands->b_columns, row);
        for (uint entry = range.x + lane; entry < range.y; entry += lanes) {
            const uint column = operands->b_columns[entry];
            mark_block(team, table, column >> 5, 1u << (column & 31), MOST_PROBES);
        }
        return;
    }
    for (uint index = lane; index < row.blocks; index += lanes) {
        const uint2 block = operands->b_packed[row.start + index];
        mark_block(team, table, block.x, block.y, NONE);
    }
}

/* Marks the window's columns, and lists the entries of A that meet long rows of B. */
INLINE void mark_columns(const Team *team, const Table *table, const Operands *operands, Tuning tuning)
{
    const uint shift = choose_lanes(team, tuning, team->profile.block_products);
    const uint lane = team->member & ((1 << shift) - 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (Walk walk = start_walk(team, operands, tuning, shift); take_step(&walk, operands);) {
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
