/* Rows whose products are few and scattered. Each item holds up to `held_products` of them in registers, with
 * the mask that each has reached, so they are loaded once, and each level can take the memory of the last. */
#define HELD (held_products ? held_products : 1)
#define EACH_HELD(step) _Pragma("unroll") for (uint step = 0; step < HELD; step++)

typedef struct {
    uint columns[HELD]; /* from the window's first; NONE where the item has no product */
    uint slots[HELD];
    real values[HELD];
} Held;

/* Holds nothing, and returns false, if the window has too many products. */
INLINE bool hold_products(const Team *team, const Operands *operands, Window window, bool has_values,
                          Held *held)
{
    const uint entry = team->start + team->member;
    const real factor = has_values && entry < team->end ? operands->a_values[entry] : 0;
    const Piece piece = find_piece(team, operands, window, entry);
    Walk walk = start_walk(team, piece.start, piece.length, 0, has_values, factor);
    const bool fits = !team->is_whole_group || walk.total <= held_limit(team->item_words) * team->size;
    walk.stop = fits ? walk.stop : 0;
    local const real *factors[HELD];
    EACH_HELD(step) {
        const Step taken = take_step(&walk);
        held->columns[step] = taken.is_real ? operands->b_columns[taken.entry] : window.first - 1;
        held->values[step] = has_values && taken.is_real ? operands->b_values[taken.entry] : 0;
        factors[step] = taken.factor;
    }
    EACH_HELD(step) {
        held->columns[step] -= window.first;
        held->values[step] *= has_values ? *factors[step] : 0;
    }
    return fits;
}

/* As grow_tree, except that the whole group has one depth. When filling, the slots end as places in the row,
 * and the tree takes no memory. */
INLINE Tree sort_held(const Team *team, const Operands *operands, Window window, bool is_filling, Held *held)
{
    Tree tree = {.has_overflowed = !hold_products(team, operands, window, is_filling, held)};
    uint masks =
        team->row != NONE && !tree.has_overflowed ? spanned_masks(window.width, team->group_depth) : 0;
    EACH_HELD(step)
        held->slots[step] = held->columns[step] >> (5 * team->group_depth + 5);
    for (uint shift = 5 * team->group_depth;; shift -= 5) {
        const bool has_ranks = shift || is_filling;
        clear_masks(team, 0, masks);
        team_barrier(team->size);
        EACH_HELD(step) {
            const uint mask = 1u << (held->columns[step] >> shift & 31);
            const uint old =
                held->columns[step] != NONE ? atomic_or(team->memory + held->slots[step], mask) : NONE;
            if (!has_ranks)
                tally(&tree, mask, old);
        }
        if (!has_ranks)
            return tree;
        const uint bits = rank_level(team, 0, masks, 0);
        team_barrier(team->size);
        EACH_HELD(step)
            held->slots[step] = held->columns[step] != NONE
                                    ? follow(team, held->slots[step], held->columns[step] >> shift)
                                    : 0;
        team_barrier(team->size);
        if (shift == 0)
            return (Tree){.entries = bits, .has_overflowed = tree.has_overflowed};
        masks = whole_quads(bits);
    }
}
