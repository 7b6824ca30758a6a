/* Rows whose products fit in their team's registers, HELD for each item, and are sorted there. Unlike a tree,
 * that costs no more when the columns are scattered.
 *
 * Each product has a slot in local memory, with a word and a value. */
#define EACH_HELD(step) EACH_UP_TO(HELD, step)

/* Small teams pool the memory of their warp. */
typedef struct {
    uint items, item;
    uint first; /* the team's first slot */
    local real *values;
    local uint *words;
} Slots;

INLINE Slots slots_of(const Team *team)
{
    const uint items = max(team->size, 32u), item = team->item & (items - 1);
    local uint *memory = team->memory - (item - team->member) * team->item_words;
    return (Slots){items, item, (item - team->member) * HELD, (local real *)memory,
                   memory + 2 * HELD * items};
}

/* Where a slot lies. Items meet in no bank, whether they take neighbouring slots or every HELD-th. */
INLINE uint place_of(const Slots *slots, uint slot)
{
    return slots->first ^ slot ^ ((slots->first ^ slot) / HELD & 31);
}

/* Lays the rows of B end to end, in any order. The first slot of each, and any 32nd within it, is a head: it
 * has a bit in the team's list, the step from a slot to B's entry, and the factor. */
INLINE void mark_heads(const Team *team, const Operands *operands, const Slots *slots, bool has_values)
{
    local uint *list = (local uint *)team->list;
    team->list[team->member] = 0;
    team_barrier(team->size);
#pragma unroll 1
    for (uint entry = team->start + team->member; entry < team->end; entry += team->size) {
        const uint inner = operands->a_columns[entry], start = operands->b_offsets[inner];
        const uint length = operands->b_offsets[inner + 1] - start;
        const real factor = has_values ? operands->a_values[entry] : 0;
        const uint first = atomic_add(list + team->size, length);
#pragma unroll 1
        for (uint slot = first; slot < first + length; slot = (slot | 31) + 1) {
            atomic_or(list + slot / 32, 1u << slot % 32);
            slots->words[place_of(slots, slot)] = start - first;
            if (has_values)
                slots->values[place_of(slots, slot)] = factor;
        }
    }
    team_barrier(team->size);
}

/* The team takes its slots side by side. */
INLINE uint slot_at(const Team *team, uint step)
{
    return step * team->size ^ team->member;
}

INLINE uint place_at(const Team *team, const Slots *slots, uint step)
{
    const uint stride = step * team->size;
    return place_of(slots, team->member) ^ stride ^ (stride / HELD & 31);
}

INLINE bool has_product(const Team *team, uint step)
{
    return (int)(step * team->size) < (int)(team->profile.products - team->member);
}

/* The entry of B for one of the item's slots, or the first if the slot is empty; and where the slot's head
 * lies. */
INLINE uint find_entry(const Team *team, const Slots *slots, uint step, uint *head)
{
    const uint slot = slot_at(team, step), heads = ((local uint *)team->list)[slot / 32];
    *head = place_of(slots, (slot & ~31u) + floor_log2(heads & ~(~1u << slot % 32)));
    const uint entry = slots->words[*head] + slot;
    return has_product(team, step) ? entry : 0;
}

INLINE Sorter sorter_of(const Team *team, const Slots *slots)
{
    return (Sorter){HELD, team->size, team->member, slots->items, slots->item, slots->words};
}

/* Puts the products in their slots. A key is a product's column, and below that its slot; or NONE. */
INLINE void load_products(const Team *team, const Operands *operands, const Slots *slots, bool has_values,
                          uint *keys)
{
    real products[HELD];
    uint heads[HELD];
    mark_heads(team, operands, slots, has_values);
    EACH_HELD(step) {
        const uint entry = find_entry(team, slots, step, heads + step);
        keys[step] = operands->b_columns[entry];
        products[step] = has_values ? operands->b_values[entry] : 0;
    }
    EACH_HELD(step) {
        if (has_values)
            keys[step] = (keys[step] - team->profile.first) * HELD * team->size + slot_at(team, step);
        keys[step] = has_product(team, step) ? keys[step] : NONE;
        products[step] *= has_values ? slots->values[heads[step]] : 0;
    }
    team_barrier(team->size);
    EACH_HELD(step)
        if (has_values)
            slots->values[place_at(team, slots, step)] = has_product(team, step) ? products[step] : 0;
}

/* A bit for each of the item's sorted columns that differs from the one before. */
INLINE uint find_starts(const Team *team, const uint *columns)
{
    team->list[team->member].x = columns[HELD - 1];
    team_barrier(team->size);
    uint starts = !team->member || team->list[team->member - 1].x != columns[0];
    EACH_HELD(step)
        if (step)
            starts |= (columns[step] != columns[step - 1]) << step;
    return starts;
}

/* The empty slots sort last, as one more entry. */
INLINE bool has_empty_slots(const Team *team)
{
    return team->profile.products < HELD * team->size;
}

INLINE uint count_short(const Team *team, const Operands *operands)
{
    const Slots slots = slots_of(team);
    uint keys[HELD];
    load_products(team, operands, &slots, false, keys);
    sort_keys(sorter_of(team, &slots), keys);
    return team_sum(popcount(find_starts(team, keys)), team->size, team->scratch) - has_empty_slots(team);
}

/* An item stores the entries that start among its keys. It then adds what it has of an earlier one. */
INLINE void fill_short(const Team *team, const Operands *operands, global uint *c_columns,
                       global real *c_values)
{
    const Slots slots = slots_of(team);
    uint keys[HELD], count;
    real values[HELD], sum = 0;
    load_products(team, operands, &slots, true, keys);
    sort_keys(sorter_of(team, &slots), keys);
    team_barrier(team->size);
    EACH_HELD(step) {
        values[step] = slots.values[place_of(&slots, keys[step] & (HELD * team->size - 1))];
        keys[step] >>= floor_log2(HELD * team->size);
    }
    const uint starts = find_starts(team, keys);
    uint slot = team_scan(popcount(starts), team->size, team->scratch, &count) + popcount(starts);
#pragma unroll
    for (uint step = HELD; step-- > 0;) {
        sum += values[step];
        if (starts >> step & 1) {
            slots.words[place_of(&slots, --slot)] = keys[step];
            slots.values[place_of(&slots, slot)] = sum;
            sum = 0;
        }
    }
    team_barrier(team->size);
    if (sum != 0)
        ATOMIC_ADD(local, "shared", slots.values + place_of(&slots, slot - 1), sum);
    team_barrier(team->size);
    count -= has_empty_slots(team);
#pragma unroll 1
    for (slot = team->member; slot < count; slot += team->size) {
        c_columns[slot] = slots.words[place_of(&slots, slot)] + team->profile.first;
        c_values[slot] = slots.values[place_of(&slots, slot)];
    }
    team_barrier(team->size);
}
