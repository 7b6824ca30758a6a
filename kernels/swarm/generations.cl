/* Generations, of which the first scatters the particles. A particle writes only its own rows, and never the
 * one that holds its best point, so the leader is just a row that all read. Each group nominates its best
 * particle, and each group of the next launch elects the leader from these. A lone group needs no next
 * launch. */
typedef struct {
    real value;
    uint row;
} SwarmCandidate;

/* Of equals, the earlier particle. */
INLINE SwarmCandidate better_candidate(SwarmCandidate left, SwarmCandidate right)
{
    return right.value < left.value || (right.value == left.value && right.row < left.row) ? right : left;
}

/* The best of the first `count` entries of the ballot, for every item. */
INLINE SwarmCandidate elect_leader(__local SwarmCandidate *ballot, uint count)
{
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

__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
run_generations(__global real *rows, __global SwarmParticle *particles, __global const real *bounds,
                __global const SwarmCandidate *nominated, __global SwarmCandidate *nominating,
                SwarmSettings settings)
{
    __local TeamLanes scratch[TEAMS];
    __local SwarmCandidate ballot[GROUP_SIZE];
    const SwarmCandidate nobody = {INFINITY, UINT_MAX};
    SwarmCandidate leader = settings.generation ? nobody : (SwarmCandidate){0, 0};
    uint groups = get_num_groups(0);
    for (uint group = ITEM; group < (settings.generation ? groups : 0); group += GROUP_SIZE)
        leader = better_candidate(leader, nominated[group]);
    ballot[ITEM] = leader;
    leader = elect_leader(ballot, GROUP_SIZE);

    for (uint end = settings.generation + settings.generation_count; settings.generation < end;
         settings.generation++) {
        SwarmCandidate best = nobody;
        for (uint first = get_group_id(0) * TEAMS; first < settings.particle_count; first += groups * TEAMS) {
            uint wanted = first + ITEM / TEAM_SIZE, index = min(wanted, settings.particle_count - 1);
            SwarmTurn turn = {.settings = settings,
                              .lower = bounds,
                              .upper = bounds + STRIDE,
                              .leader = rows + (size_t)leader.row * STRIDE,
                              .rows = rows + (size_t)index * ROW_COUNT * STRIDE,
                              .scratch = scratch,
                              .index = index,
                              .is_active = wanted == index};
            SwarmParticle particle =
                settings.generation && turn.is_active ? particles[index] : (SwarmParticle){0};
            particle = advance_particle(turn, particle, settings.generation == 0);
            if (turn.is_active && MEMBER == 0) {
                particles[index] = particle;
                best = better_candidate(
                    best, (SwarmCandidate){particle.best_value, index * ROW_COUNT + particle.best_row});
            }
        }
        if (MEMBER == 0)
            ballot[ITEM / TEAM_SIZE] = best;
        leader = elect_leader(ballot, TEAMS);
    }
    if (ITEM == 0)
        nominating[get_group_id(0)] = leader;
}
