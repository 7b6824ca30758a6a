/* Generations, of which the first scatters the particles. A particle writes only its own rows, and never the
 * one that holds its best point, so the leader is just a row that all read. Each group nominates its best
 * particle, and each group of the next launch elects the leader from these. A lone group needs no next
 * launch. */
typedef struct {
    real value;
    uint row;
} SwarmCandidate;
#define NO_ROW 0x0FFFFFFFu

/* Of equals, the earlier particle. */
INLINE SwarmCandidate better_candidate(SwarmCandidate left, SwarmCandidate right)
{
    return right.value < left.value || (right.value == left.value && right.row < left.row) ? right : left;
}

#if device_nvidia_major >= 8 && value_bytes == 4
INLINE int least_in_warp(int own)
{
    __asm__ __volatile__("redux.sync.min.s32 %0, %0, 0xffffffff;" : "+r"(own));
    return own;
}

/* Turns a float's bits into an integer of the same order, and back. */
INLINE int ordered_bits(int bits)
{
    return bits < 0 ? bits ^ INT_MAX : bits;
}

INLINE SwarmCandidate best_in_warp(SwarmCandidate own)
{
    real least = as_float(ordered_bits(least_in_warp(ordered_bits(as_int(own.value)))));
    return (SwarmCandidate){least, least_in_warp(own.value == least ? own.row : NO_ROW)};
}

/* The best of the items' candidates, for every item. Each `spacing` items in a row have the same. */
INLINE SwarmCandidate elect_leader(__local SwarmCandidate *ballot, SwarmCandidate own, uint spacing)
{
    own = best_in_warp(own);
    if (ITEM % WARP_SIZE == 0)
        ballot[ITEM / WARP_SIZE] = own;
    SYNCHRONISE(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    own = ballot[ITEM % (GROUP_SIZE / WARP_SIZE)];
    SYNCHRONISE(CLK_LOCAL_MEM_FENCE);
    return best_in_warp(own);
}
#else
INLINE SwarmCandidate elect_leader(__local SwarmCandidate *ballot, SwarmCandidate own, uint spacing)
{
    uint count = GROUP_SIZE / spacing;
    if (ITEM % spacing == 0)
        ballot[ITEM / spacing] = own;
    SYNCHRONISE(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#pragma unroll
    for (uint left = count; left > 1; left = (left + 7) / 8) {
        uint next = (left + 7) / 8;
        if (ITEM < next) {
            SwarmCandidate best = ballot[ITEM];
#pragma unroll
            for (uint other = 1; other < 8; other++)
                best =
                    better_candidate(best, ballot[ITEM + other * next < left ? ITEM + other * next : ITEM]);
            ballot[ITEM] = best;
        }
        SYNCHRONISE(CLK_LOCAL_MEM_FENCE);
    }
    SwarmCandidate leader = ballot[0];
    SYNCHRONISE(CLK_LOCAL_MEM_FENCE);
    return leader;
}
#endif

#if CHAINED
/* Many generations in a launch of several groups. The crew is the groups that have answered a roll call, and
 * so are known to run; only they work and wait for each other (Sorensen and others, 2016). `board` starts as
 * zeros, and holds the roll, the crew's size, and two sets of posts. */
enum { ROLL_CLOSED = 1 << 24, PATIENCE = device_is_processor ? 100000 : 200, FIRST_POST = 16 };

/* This group's place, and the crew's size. */
INLINE uint2 join_crew(volatile __global ulong *board, __local SwarmCandidate *ballot)
{
    volatile __global uint *roll = (volatile __global uint *)board, *size = roll + 1;
    if (ITEM == 0) {
        uint place = ballot[0].row = atomic_inc(roll);
        if (place == 0) {
            for (uint wait = 0; wait < PATIENCE && *roll < get_num_groups(0); wait++)
                continue;
            atomic_xchg(size, atomic_add(roll, ROLL_CLOSED));
        }
        while (*size == 0)
            continue;
        ballot[1].row = *size;
    }
    SYNCHRONISE(CLK_LOCAL_MEM_FENCE);
    uint2 crew = {ballot[0].row, ballot[1].row};
    SYNCHRONISE(CLK_LOCAL_MEM_FENCE);
    return crew;
}

/* What was written before the post is then visible. NVIDIA's load spares the wait of a whole fence. */
INLINE ulong acquire_post(volatile __global ulong *post)
{
#if device_nvidia_major >= 7
    ulong word;
    __asm__ __volatile__("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(post) : "memory");
#else
    ulong word = *post;
    FENCE_DEVICE();
#endif
    return word;
}

/* Posts the group's candidate, and elects from all posts. A post is one word: the value, the row, and a stamp
 * in the row's spare bits, so that waiting for it and reading it are the same. */
INLINE SwarmCandidate confer(volatile __global ulong *board, __local SwarmCandidate *ballot, uint2 crew,
                             SwarmCandidate own, uint generation)
{
    volatile __global ulong *posts = board + FIRST_POST + generation % 2 * get_num_groups(0);
    ulong stamp = generation % 15 + 1;
    if (ITEM == 0) {
        FENCE_DEVICE();
        posts[crew.x] = stamp << 60 | (ulong)own.row << 32 | as_uint(own.value);
    }
    SYNCHRONISE(CLK_GLOBAL_MEM_FENCE);
    for (uint place = ITEM; place < crew.y; place += GROUP_SIZE) {
        ulong post = acquire_post(posts + place);
        while (post >> 60 != stamp)
            post = acquire_post(posts + place);
        own = better_candidate(own, (SwarmCandidate){as_float((uint)post), post >> 32 & NO_ROW});
    }
    return elect_leader(ballot, own, 1);
}
#endif

__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
run_generations(__global real *rows, __global SwarmParticle *particles, __global const real *bounds,
                __global const SwarmCandidate *nominated, __global SwarmCandidate *nominating,
                volatile __global ulong *board, const SwarmSettings settings)
{
    __local real scratch[GROUP_SIZE];
    __local SwarmCandidate ballot[GROUP_SIZE + 1];
    const SwarmCandidate nobody = {INFINITY, NO_ROW};
    SwarmCandidate leader = settings.generation ? nobody : (SwarmCandidate){INFINITY, 0};
    for (uint group = ITEM; group < (settings.generation ? get_num_groups(0) : 0); group += GROUP_SIZE)
        leader = better_candidate(leader, nominated[group]);
    leader = elect_leader(ballot, leader, 1);
#if CHAINED
    uint2 crew = join_crew(board, ballot);
#else
    uint2 crew = {get_group_id(0), get_num_groups(0)};
#endif

    SwarmParticle particle = {0};
    bool has_one_turn =
        settings.particle_count <= crew.y * TEAMS; /* and so keeps its particle in registers */
    for (uint done = 0; done < (crew.x < crew.y ? settings.generation_count : 0); done++) {
        uint generation = settings.generation + done; /* PoCL's items share one copy of the argument */
        SwarmCandidate best = nobody;
        for (uint first = crew.x * TEAMS; first < settings.particle_count; first += crew.y * TEAMS) {
            uint wanted = first + ITEM / TEAM_SIZE, index = min(wanted, settings.particle_count - 1);
            SwarmTurn turn = {.settings = settings,
                              .lower = bounds,
                              .upper = bounds + STRIDE,
                              .inverse_range = bounds + 2 * STRIDE,
                              .leader = rows + (size_t)leader.row * STRIDE,
                              .rows = rows + (size_t)index * ROW_COUNT * STRIDE,
                              .scratch = scratch,
                              .generation = generation,
                              .index = index,
                              .is_active = wanted == index};
            if (done == 0 || !has_one_turn)
                particle = generation && turn.is_active ? particles[index] : (SwarmParticle){0};
            particle = advance_particle(turn, particle, generation == 0);
            if (turn.is_active && MEMBER == 0)
                particles[index] = particle;
            uint row = index * ROW_COUNT + particle.best_row;
            best = turn.is_active ? better_candidate(best, (SwarmCandidate){particle.best_value, row}) : best;
        }
        leader = elect_leader(ballot, best, TEAM_SIZE);
#if CHAINED
        leader = confer(board, ballot, crew, leader, generation);
#endif
    }
    if (ITEM == 0)
        nominating[get_group_id(0)] = leader;
}
