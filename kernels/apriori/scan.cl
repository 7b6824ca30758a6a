/* Lists are read straight through, a window of transactions at a time. The parent's transactions in the
 * window are marked by bits in local memory, where the ids of the next list are looked up. */
#if SCANS
#define MARK_WORDS (WINDOW / 32)
#if THREADS == 1
#define SYNCHRONISE()
#define SET_BITS(word, bits) (*(word) |= (bits))
#else
#define SYNCHRONISE() barrier(CLK_LOCAL_MEM_FENCE)
#define SET_BITS(word, bits) atomic_or(word, bits)
#endif

/* What is done with each id: it is marked, or else looked up, and then marked anew or counted. */
typedef enum { MARK, NARROW, COUNT } Purpose;

INLINE uint is_marked(local const uint *marks, uint transaction)
{
    return marks[transaction % WINDOW / 32] >> transaction % 32 & 1;
}

INLINE uint take(local uint *marks, uint transaction, bool is_held, Purpose purpose)
{
    is_held &= purpose == MARK || is_marked(marks, transaction);
    if (is_held && purpose != COUNT)
        SET_BITS(marks + (purpose == NARROW) * MARK_WORDS + transaction % WINDOW / 32,
                 1u << transaction % 32);
    return is_held;
}

/* Reads a part of a list in aligned vectors, of which the first and the last may hold other ids too. */
INLINE uint scan(Sets sets, Slice part, Purpose purpose)
{
    uint first = part.begin / 4, vectors = (part.end + 3) / 4 - first, length = part.end - part.begin,
         sum = 0;
    Slice rounds = {0, length ? (vectors + THREADS * UNROLL - 1) / (THREADS * UNROLL) : 0};
    for (uint round = 0; round < rounds.end; round++) {
        uint own = position(rounds, round, UNROLL);
        uint4 ids[UNROLL];
#pragma unroll
        for (uint index = 0; index < UNROLL; index++)
            if (own + index * STEP < vectors)
                ids[index] = ((global const uint4 *)sets.lists)[first + own + index * STEP];
#pragma unroll
        for (uint index = 0; index < UNROLL; index++) {
            uint place = 4 * (first + own + index * STEP) - part.begin;
            if (own + index * STEP < vectors)
                sum += take(sets.marks, ids[index].x, place < length, purpose) +
                       take(sets.marks, ids[index].y, place + 1 < length, purpose) +
                       take(sets.marks, ids[index].z, place + 2 < length, purpose) +
                       take(sets.marks, ids[index].w, place + 3 < length, purpose);
        }
    }
    return sum;
}

/* A list that is far longer than the rarest item's is not read, but searched for what is marked of that. */
INLINE uint meet(Sets sets, Slice rarest, Slice part, Purpose purpose)
{
    if ((part.end - part.begin) / SEARCH_RATIO <= rarest.end - rarest.begin)
        return scan(sets, part, purpose);
    uint sum = 0;
    for (uint place = rarest.begin + LANE; place < rarest.end; place += THREADS) {
        uint transaction = sets.lists[place];
        if (!is_marked(sets.marks, transaction))
            continue;
        part.begin = first_from(sets.lists, part.begin, part.end - 1, transaction);
        sum += take(sets.marks, transaction, sets.lists[part.begin] == transaction, purpose);
    }
    return sum;
}

/* The new marks replace the old ones, and are wiped. */
INLINE void renew_marks(Sets sets, bool keeps)
{
    local uint4 *marks = (local uint4 *)sets.marks;
    SYNCHRONISE();
    for (uint vector = LANE; vector < MARK_WORDS / 4; vector += THREADS) {
        marks[vector] = keeps ? marks[MARK_WORDS / 4 + vector] : (uint4)0;
        marks[MARK_WORDS / 4 + vector] = 0;
    }
    SYNCHRONISE();
}

INLINE Slice part_of(Sets sets, uint item, uint window)
{
    global const uint *cut = sets.cuts + (size_t)item * (sets.window_count + 1) + window;
    return (Slice){cut[0], cut[1]};
}

INLINE void count(global const ushort *items, uint size, uint extensions, Sets sets, uint *sums)
{
    Slice slice = slice_of(sets.window_count);
    for (uint window = slice.begin; window < slice.end; window++) {
        Slice rarest = part_of(sets, items[0], window), next = part_of(sets, items[1], window);
        renew_marks(sets, false);
        scan(sets, rarest, MARK);
        SYNCHRONISE();
        for (uint item = 1; item < size; item++) {
            Slice part = next;
            next = part_of(sets, items[item + 1], window);
            meet(sets, rarest, part, NARROW);
            renew_marks(sets, true);
        }
        for (uint extension = 0; extension < extensions; extension++) {
            Slice part = next;
            next = part_of(sets, items[size + min(extension + 1, extensions - 1)], window);
            uint sum = meet(sets, rarest, part, COUNT);
#pragma unroll
            for (uint other = 0; other < EXTENSIONS; other++) /* so that the sums can be registers */
                sums[other] += other == extension ? sum : 0;
        }
    }
}
#endif
