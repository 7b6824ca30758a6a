/* Batcher's bitonic sort of keys that a team holds in its registers. */
#define MOST_HELD 16

typedef struct {
    uint held; /* the keys of each item: a constant power of two */
    uint size, member;
    /* Without shuffles, `items` neighbours exchange their keys through `held` words each. */
    uint items, item;
    local uint *words;
} Sorter;

#define EACH_KEY(sorter, step) EACH_UP_TO(MOST_HELD, step) if (step < (sorter).held)

/* Orders each of the item's keys with the one whose index differs in `bits`. */
INLINE void order_own(Sorter sorter, uint *keys, uint bits)
{
    EACH_KEY(sorter, step) {
        if ((step ^ bits) > step) {
            const uint least = min(keys[step], keys[step ^ bits]);
            keys[step ^ bits] = max(keys[step], keys[step ^ bits]);
            keys[step] = least;
        }
    }
}

/* The same between items: `item_bits` lead to the other item, and `bits` to its key. */
INLINE void order_across(Sorter sorter, uint *keys, uint item_bits, uint bits, bool is_upper)
{
    uint others[MOST_HELD];
#if inline_ptx
    if (sorter.size <= 32 || item_bits < 32) {
        EACH_KEY(sorter, step)
            __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;"
                             : "=r"(others[step])
                             : "r"(keys[step ^ bits]), "r"(item_bits));
    } else
#endif
    {
        team_barrier(sorter.size);
        EACH_KEY(sorter, step)
            sorter.words[step * sorter.items + sorter.item] = keys[step];
        team_barrier(sorter.size);
        EACH_KEY(sorter, step)
            others[step] = sorter.words[(step ^ bits) * sorter.items + (sorter.item ^ item_bits)];
    }
    EACH_KEY(sorter, step)
        keys[step] = is_upper ? max(keys[step], others[step]) : min(keys[step], others[step]);
}

/* Merges runs of `length` keys that are each bitonic. */
INLINE void merge_own(Sorter sorter, uint *keys, uint length)
{
#pragma unroll
    for (uint bit = MOST_HELD / 2; bit; bit /= 2)
        if (bit < length)
            order_own(sorter, keys, bit);
}

/* The first item ends with the least keys. */
INLINE void sort_keys(Sorter sorter, uint *keys)
{
#pragma unroll
    for (uint length = 1; length < MOST_HELD; length *= 2) {
        if (length < sorter.held) {
            order_own(sorter, keys, 2 * length - 1);
            merge_own(sorter, keys, length);
        }
    }
#pragma unroll 1
    for (uint items = 1; items < sorter.size; items *= 2) {
        order_across(sorter, keys, 2 * items - 1, sorter.held - 1, sorter.member & items);
#pragma unroll 1
        for (uint bit = items / 2; bit; bit /= 2)
            order_across(sorter, keys, bit, 0, sorter.member & bit);
        merge_own(sorter, keys, sorter.held);
    }
}
