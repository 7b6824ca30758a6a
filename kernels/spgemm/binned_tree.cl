/* A team's tree of masks. The masks fill its memory from the start, top level first, and their ranks fill it
 * from the end. A mask's rank is where its first bit leads: to a mask of the next level, or from level 0 to a
 * place in the sorted row. So a column finds its place with one popcount for each level. */

typedef struct {
    uint start, end;      /* the masks of the last level that was marked */
    uint entries, blocks; /* when counting, those that this item marked first; when filling, all entries */
    bool has_overflowed;
} Tree;

/* Counts what marking `mask` added to an `old` one. */
INLINE void tally(Tree *tree, uint mask, uint old)
{
    tree->entries += popcount(mask & ~old);
    tree->blocks += old == 0;
}

INLINE void clear_masks(const Team *team, uint start, uint end)
{
#pragma unroll 1
    for (uint quad = start / 4 + team->member; quad < end / 4; quad += team->size)
        ((local uint4 *)team->memory)[quad] = 0;
}

INLINE uint follow(const Team *team, uint slot, uint bit)
{
    local const uint *ranks = team->memory + team->words - 1;
    return *(ranks - slot) + bits_below(team->memory[slot], bit & 31);
}

/* Finds the mask at `level` for each column of a batch. Columns count from the window's first, which leads to
 * the level's first mask even if it is not marked. */
INLINE void descend(const Team *team, const uint *columns, uint level, uint *slots)
{
    EACH_STEP(step)
        slots[step] = columns[step] >> (5 * team->depth + 5);
#pragma unroll 1
    for (uint shift = 5 * team->depth; shift > 5 * level; shift -= 5)
        EACH_STEP(step)
            slots[step] = follow(team, slots[step], columns[step] >> shift);
}

INLINE void mark_batch(const Team *team, const Operands *operands, Window window, uint level, Walk *walk,
                       Tree *tree, bool is_filling)
{
    Step steps[batch_size];
    uint columns[batch_size], masks[batch_size], slots[batch_size];
    EACH_STEP(step)
        steps[step] = take_step(walk);
    if (team->windows > 1) {
        EACH_STEP(step) {
            columns[step] = steps[step].is_real ? operands->b_columns[steps[step].entry] - window.first : 0;
            masks[step] = 1u << (columns[step] & 31);
        }
    } else {
        EACH_STEP(step) {
            const uint2 block = steps[step].is_real ? operands->b_packed[steps[step].entry] : window.first;
            columns[step] = block.x - window.first;
            masks[step] = block.y;
        }
    }
    descend(team, columns, level, slots);
    EACH_STEP(step) {
        const uint mask = level ? 1u << (columns[step] >> 5 * level & 31) : masks[step];
        const uint old = steps[step].is_real ? atomic_or(team->memory + slots[step], mask) : NONE;
        if (!is_filling && level == 0)
            tally(tree, mask, old);
    }
}

/* Ranks the masks from `start` to `end`, the first at `rank`, and returns their bits. */
INLINE uint rank_level(const Team *team, uint start, uint end, uint rank)
{
    local uint4 *quads = (local uint4 *)team->memory;
    const uint run =
        (((end - start) / 4 + team->size - 1) >> floor_log2(team->size)) | 1; /* odd: across banks */
    const uint first = start / 4 + team->member * run, last = min(first + run, end / 4);
    uint sum = 0, total;
    team_barrier(team->size);
#pragma unroll 1
    for (uint quad = first; quad < last; quad++) {
        const uint4 bits = popcount(quads[quad]);
        sum += bits.x + bits.y + bits.z + bits.w;
    }
    rank += team_scan(sum, team->size, team->scratch, &total);
#pragma unroll 1
    for (uint quad = first; quad < last; quad++) {
        const uint4 bits = popcount(quads[quad]);
        const uint third = rank + bits.x + bits.y;
        quads[team->words / 4 - 1 - quad] = (uint4)(third + bits.z, third, rank + bits.x, rank);
        rank = third + bits.z + bits.w;
    }
    return total;
}

/* Marks the window's columns, level by level from the top. `piece` is the item's own, unless the row is long.
 * A team idles through the levels that only others of its group have. */
INLINE Tree grow_tree(const Team *team, const Operands *operands, Window window, Piece piece, bool is_filling)
{
    Tree tree = {0, team->row != NONE ? spanned_masks(window.width, team->depth) : 0};
    for (uint level = team->group_depth;; level--) {
        const bool has_ranks = level || is_filling;
        tree.has_overflowed |=
            level <= team->depth && tree.end + (has_ranks ? tree.end : tree.start) > team->words;
        const bool is_active = level <= team->depth && !tree.has_overflowed;
        const uint end = is_active ? tree.end : tree.start;
        clear_masks(team, tree.start, end);
        EACH_RUN(team, entry) {
            if (team->is_long)
                piece = find_piece(team, operands, window, entry);
            Walk walk = start_walk(team, piece.start, is_active ? piece.marks : 0, 0, false, 0);
            while (walk.place < walk.stop)
                mark_batch(team, operands, window, level, &walk, &tree, is_filling);
        }
        if (!has_ranks)
            return tree;
        const uint bits = rank_level(team, tree.start, end, level ? end : 0);
        if (level == 0) {
            tree.entries = bits;
            return tree;
        }
        tree.start = end;
        tree.end += whole_quads(bits);
    }
}

/* What grow_tree takes. */
INLINE Piece own_piece(const Team *team, const Operands *operands, Window window)
{
    return find_piece(team, operands, window, team->is_long ? NONE : team->start + team->member);
}
