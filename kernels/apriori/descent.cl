/* Mines depth first; see descent.h. descent.c has the same structures. */

#define LEVELS 32

/* An itemset that is joined with its siblings. `index` is its place in its level: among all for a pair, and
 * else among those with the same first item. */
typedef struct {
    uint index, support, item;
} Member;

/* A size of 0 marks a link: the findings go on at the place `parent`. */
typedef struct {
    uint parent, support;
    ushort item, size;
} Finding;

typedef struct {
    uint first, count;        /* of the item's findings */
    ulong candidates, vectors; /* how many it counted, and how many of each bitmap */
} Outcome;

typedef struct {
    uint next_item, next_finding, is_full, counts[LEVELS];
} Progress;

/* Gives each member a bitmap of the transactions in `list` alone. Of `words`, which has one for each item,
 * only the members' mean anything. */
void project(global const uint *starts, global const ushort *items, global const uint *list, uint length,
             global const Member *members, uint count, global ulong *words, global ulong *bitmaps, uint width)
{
    for (uint member = 0; member < count; member++)
        words[members[member].item] = 0;
    for (uint word = 0, place = 0; word < width; word++) {
        for (ulong bit = 1; bit && place < length; bit <<= 1, place++)
            for (uint next = starts[list[place]], end = starts[list[place] + 1]; next < end; next++)
                words[items[next]] |= bit;
        for (uint member = 0; member < count; member++) {
            bitmaps[(size_t)member * width + word] = words[members[member].item];
            words[members[member].item] = 0;
        }
    }
}

__attribute__((always_inline)) uint meet(global const ulong4 *left, global const ulong4 *right,
                                         global ulong4 *both, uint width)
{
    ulong4 bits = 0;
    for (uint vector = 0; vector < width; vector++)
        bits += popcount(both[vector] = left[vector] & right[vector]);
    return bits.s0 + bits.s1 + bits.s2 + bits.s3;
}

/* A core's path, and its room for findings. Each member has a bitmap of `width` vectors. */
typedef struct {
    global Member *members;
    global ulong4 *bitmaps;
    uint width, member_room;
    global Finding *findings;
    uint place, end, block, capacity;
} Path;

/* There is always room for a link as well. A core takes a `block` at a time. */
bool make_room(Path *path, uint count, volatile global Progress *progress)
{
    if (path->place + count < path->end)
        return true;
    uint place = atomic_add(&progress->next_finding, path->block);
    if (place + path->block > path->capacity || progress->is_full)
        return false;
    if (path->end)
        path->findings[path->place] = (Finding){.parent = place};
    path->place = place;
    path->end = place + path->block;
    return true;
}

/* Finds the itemsets above the first `count` members, which are pairs. The children of a member lie behind
 * its siblings. */
void explore(Path *path, uint count, uint min_support, uint max_size, volatile global Progress *progress,
             global Outcome *outcome)
{
    global Member *members = path->members;
    uint nexts[LEVELS] = {0}, ends[LEVELS] = {0, 0, count}, counts[LEVELS] = {0}, width = path->width, total = 0;
    ulong candidates = 0;
    for (uint size = 2; size >= 2;) {
        uint left = nexts[size]++, end = ends[size], top = end, siblings = end - left - 1;
        if (end + siblings > path->member_room || !make_room(path, siblings, progress)) {
            progress->is_full = true;
            break;
        }
        Member parent = members[left];
        global Finding *findings = path->findings + path->place;
        global ulong4 *bitmaps = path->bitmaps;
        uint found = 0;
        for (uint right = left + 1; right < end; right++) {
            uint support = meet(bitmaps + (size_t)left * width, bitmaps + (size_t)right * width,
                                bitmaps + (size_t)top * width, width);
            if (support < min_support)
                continue;
            uint item = members[right].item;
            members[top] = (Member){counts[size + 1] + found, support, item};
            findings[found++] = (Finding){parent.index, support, item, size + 1};
            top += support < parent.support;
        }
        candidates += siblings;
        path->place += found;
        counts[size + 1] += found;
        if (top - end > 1 && size + 1 < max_size) {
            nexts[++size] = end;
            ends[size] = top;
        }
        while (size >= 2 && nexts[size] + 1 == ends[size])
            size--;
    }
    for (uint size = 3; counts[size % LEVELS]; total += counts[size++])
        atomic_add(&progress->counts[size], counts[size]);
    outcome->count = total;
    outcome->candidates = candidates;
    outcome->vectors = width;
}

/* `pairs` has each item's, from `pair_starts[item]` on. Without the `bitmaps` of all transactions, it makes
 * its own from the `lists`. A work-item has `path_bytes` of `paths`: bitmaps, words and members. */
kernel void descend(global const uint *starts, global const ushort *items, global const uint *lists,
                    global const uint *list_starts, global const ulong4 *bitmaps, ulong bitmap_bytes,
                    global const Member *pairs, global const uint *pair_starts, uint transactions,
                    uint item_count, uint min_support, uint max_size, global ulong4 *paths, ulong path_vectors,
                    ulong bitmap_vectors, global Finding *findings, uint block, uint capacity, global Outcome *outcomes,
                    volatile global Progress *progress)
{
    Path path = {.bitmaps = paths + get_global_id(0) * path_vectors, .findings = findings, .block = block, .capacity = capacity};
    global ulong *words = (global ulong *)(path.bitmaps + bitmap_vectors);
    path.members = (global Member *)(words + item_count);
    for (uint item; !progress->is_full && (item = atomic_inc(&progress->next_item)) < item_count;) {
        uint count = pair_starts[item + 1] - pair_starts[item];
        outcomes[item] = (Outcome){0};
        if (count < 2)
            continue;
        uint length = bitmaps ? transactions : list_starts[item + 1] - list_starts[item];
        path.width = (length + 255) / 256;
        path.member_room = min(bitmap_vectors / path.width, (ulong)UINT_MAX);
        if (count > path.member_room || !make_room(&path, 0, progress)) {
            progress->is_full = true;
            return;
        }
        for (uint member = 0; member < count; member++)
            path.members[member] = pairs[pair_starts[item] + member];
        if (!bitmaps)
            project(starts, items, lists + list_starts[item], length, path.members, count, words,
                    (global ulong *)path.bitmaps, 4 * path.width);
        for (size_t member = 0, stride = bitmap_bytes / sizeof *bitmaps; bitmaps && member < count; member++)
            meet(bitmaps + item * stride, bitmaps + path.members[member].item * stride,
                 path.bitmaps + member * path.width, path.width);
        outcomes[item].first = path.place;
        explore(&path, count, min_support, max_size, progress, outcomes + item);
    }
}
