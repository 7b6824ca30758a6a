/* How the binned method plans a row of C.
 *
 * A block is 32 neighbouring columns, and a packed row lists its blocks, each with a mask of its columns. A
 * team of items marks a row's columns in a tree of such masks in local memory. Level 0 has a mask for each
 * block, and each level above has a bit for each mask of the one below. The top level, whose number is the
 * tree's depth, has all masks of the row's span; the others have only those that are not empty.
 *
 * A team owns its items' share of local memory. The first bins have the heaviest rows of whole groups, which
 * must start early. Then come two bins for each size of team, from the whole group down: one whose teams walk
 * the products for each level, and one whose teams sort them in registers. */
#undef GROUP_SIZE /* a constant here */
#define GROUP_SIZE ((uint)group_size)
#define GROUP_SHIFT (5u + (group_size > 32) + (group_size > 64) + (group_size > 128) + (group_size > 256))
#define HEAVY_BINS 4
#define BINS (HEAVY_BINS + 2 * (GROUP_SHIFT - LEAST_TEAM_SHIFT + 1))
#define LEAST_TEAM_SHIFT 1
#define HELD_SHIFT 3
#define HELD (1 << HELD_SHIFT) /* the products that an item can sort */
#define SORTS (HAS_VALUES && !device_is_processor)
#define ITEM_PRODUCTS (device_is_processor ? 1024 : 128) /* enough to repay an item's part in the scans */
#define DEPTH_SHIFT 29 /* a bin lists a row's number below this bit, and its depth from there on */
#define REAL_WORDS (HAS_VALUES ? (uint)sizeof(real) / 4 : 0)

typedef struct {
    uint length, blocks;
    uint first, last; /* the columns that start its first block and end its last */
} __attribute__((aligned(16))) PackedRow;

typedef struct {
    uint first, span; /* the columns from the row's first block to its last */
    uint products, block_products;
} __attribute__((aligned(16))) Profile;

typedef struct {
    uint chunk_shift, item_words, window_length;
} Tuning;

typedef struct {
    uint sizes[BINS], depths[BINS]; /* the rows, and the greatest depth among them */
} Bins;

typedef struct {
    Bins counting, filling;
} Report;

/* What a row asks of its team in one pass. */
typedef struct {
    Profile profile;
    uint a_entries;
    uint entries; /* 0 while they are being counted */
    uint blocks;  /* at most */
} Demand;

/* `count` is the row's entries and blocks, or 0. */
INLINE Demand demand_of(Profile profile, uint a_entries, uint2 count)
{
    return (Demand){profile, a_entries, count.x, count.x ? count.y : profile.block_products};
}

/* Levels are handled four masks at a time. */
INLINE uint whole_quads(uint masks)
{
    return (masks + 3) & ~3u;
}

INLINE uint spanned_masks(uint span, uint level)
{
    return whole_quads(((span - 1) >> (5 * level + 5)) + 1);
}

/* The most words that the row's tree takes. Each mask has a rank, except at level 0 while counting. */
INLINE uint tree_words(Demand demand, uint depth)
{
    uint words = 0;
    for (uint level = 0; level <= depth; level++)
        words +=
            min(spanned_masks(demand.profile.span, level), level < depth ? whole_quads(demand.blocks) : NONE)
            << (level || demand.entries);
    return words;
}

INLINE uint output_words(uint entries)
{
    return entries * (1 + REAL_WORDS);
}

/* The windows of columns that a row needs if it is spread evenly. They are made narrow enough for the output
 * to fit too, unless that cuts the rows of B into too short pieces. */
INLINE uint count_windows(Tuning tuning, Demand demand, uint tree)
{
    const uint room = tuning.item_words << GROUP_SHIFT, usable = room - room / 8;
    const uint words = tree + output_words(demand.entries);
    if (words <= room)
        return 1;
    const uint narrow = words / usable + 1;
    if (demand.profile.products / demand.a_entries >= narrow * tuning.window_length)
        return narrow;
    return tree <= room ? 1 : tree / usable + 1;
}

typedef struct {
    uint bin, depth;
    float steps; /* an estimate, for all of the team's items; a step is about five instructions */
} Choice;

INLINE uint bin_for(uint team_shift, bool is_short)
{
    return HEAVY_BINS + 2 * (GROUP_SHIFT - team_shift) + is_short;
}

/* A group has 2^this teams. */
INLINE uint teams_shift(uint bin)
{
    return bin < HEAVY_BINS ? 0 : (bin - HEAVY_BINS) / 2;
}

/* The least team for the work, as a shift. It has an item for each entry of A's row, unless it is the whole
 * group. */
INLINE uint team_for_work(Demand demand, uint work)
{
    return clamp(ceil_log2(max(work / ITEM_PRODUCTS, demand.a_entries)), 2u, GROUP_SHIFT);
}

/* What a team spends apart from the products: scans at each level, and searches for each window. */
INLINE float fixed_steps(Demand demand, uint shift, uint depth, uint windows)
{
    return (float)windows *
           (float)((24 << shift) * (depth + 3) + (windows > 1 ? 30 * (float)demand.a_entries : 0));
}

/* A level costs a step for each of its masks, and six for each mark; a product pays for each level it
 * descends. */
INLINE Choice choose_walked(Tuning tuning, Demand demand)
{
    const Profile profile = demand.profile;
    const uint for_work = team_for_work(demand, demand.entries ? profile.products : profile.block_products);
    Choice best = {.steps = INFINITY};
    for (uint depth = 0;; depth++) {
        const uint tree = tree_words(demand, depth), windows = count_windows(tuning, demand, tree);
        uint shift = for_work;
        while (shift < GROUP_SHIFT && tuning.item_words << shift < tree + output_words(demand.entries))
            shift++;
        const float marks = windows > 1 ? profile.products : profile.block_products;
        const float steps = fixed_steps(demand, shift, depth, windows) + marks * (float)(6 * (depth + 1)) +
                            (demand.entries ? tree / 2 + (6 + 1.5f * depth) * profile.products : tree / 8);
        if (steps < best.steps)
            best = (Choice){bin_for(shift, false), depth, steps};
        if (spanned_masks(profile.span, depth) <= whole_quads(demand.blocks))
            return best;
    }
}

/* The least team that can sort a row, as a shift. An item takes at most four of A's entries. */
INLINE uint team_for_sorting(uint products, uint a_entries)
{
    return ceil_log2(max(max(products, 2 * a_entries), (uint)HELD << LEAST_TEAM_SHIFT)) - HELD_SHIFT;
}

/* A team pays for its empty slots too, and a network's stages grow as the square of its slots' bits. A column
 * and a slot must fit in one key. */
INLINE Choice choose_short(Tuning tuning, Demand demand)
{
    const uint bits = team_for_sorting(demand.profile.products, demand.a_entries) + HELD_SHIFT;
    if (!SORTS || bits > GROUP_SHIFT + HELD_SHIFT || tuning.item_words < 3 * HELD ||
        demand.profile.span >> (32 - bits))
        return (Choice){.steps = INFINITY};
    return (Choice){bin_for(bits - HELD_SHIFT, true), 0,
                    (float)(1 << bits) * (5 + 0.16f * (float)(bits * bits))};
}

INLINE Choice choose_bin(Tuning tuning, Demand demand)
{
    const Choice sorted = choose_short(tuning, demand);
    if (sorted.steps < fixed_steps(demand, team_for_work(demand, 0), 0, 1))
        return sorted;
    Choice walked = choose_walked(tuning, demand);
    /* Each heavy bin has four times the work of the next. */
    const uint work = demand.profile.products / 4 + demand.a_entries;
    if (walked.bin == HEAVY_BINS)
        walked.bin -= min(floor_log2(work >> GROUP_SHIFT) / 2, (uint)HEAVY_BINS);
    return sorted.steps < walked.steps ? sorted : walked;
}

INLINE void clear_bins(global Bins *bins)
{
    if (get_global_id(0) < BINS)
        bins->sizes[ITEM] = bins->depths[ITEM] = 0;
}

/* Each two bins fill one list from its two ends. */
INLINE size_t list_place(uint bin, uint place, uint rows)
{
    return (size_t)(bin / 2) * rows + (bin % 2 ? rows - 1 - place : place);
}

/* Adds each item's row to its bin, unless that is NONE. */
INLINE void append_to_bins(uint row, Choice choice, uint rows, global Bins *bins, global uint *lists,
                           local Bins *own)
{
    if (ITEM < BINS)
        own->sizes[ITEM] = own->depths[ITEM] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint place = choice.bin != NONE ? atomic_inc(own->sizes + choice.bin) : 0;
    if (choice.depth)
        atomic_max(own->depths + choice.bin, choice.depth);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ITEM < BINS && own->sizes[ITEM]) {
        if (own->depths[ITEM])
            atomic_max(bins->depths + ITEM, own->depths[ITEM]);
        own->sizes[ITEM] = atomic_add(bins->sizes + ITEM, own->sizes[ITEM]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (choice.bin != NONE)
        lists[list_place(choice.bin, own->sizes[choice.bin] + place, rows)] = row | choice.depth
                                                                                        << DEPTH_SHIFT;
}
