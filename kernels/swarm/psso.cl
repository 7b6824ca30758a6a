/* Simplified swarm optimisation. A particle has two rows: its best point, and the other for its position.
 * When the position is better they swap roles, so nothing is copied. */
#if !is_gsoa
#define ROW_COUNT 2

INLINE SwarmParticle advance_particle(SwarmTurn turn, SwarmParticle particle, bool is_start)
{
    SwarmSettings settings = turn.settings;
    __global const real *best = turn.rows + particle.best_row * STRIDE;
    __global real *moved = turn.rows + (1 - particle.best_row) * STRIDE;
    __global const real *position = particle.stalls ? moved : best;
    uint keep_below = is_start ? 0 : settings.keep_below;
    real unit = 1 / (real)(0x80000000u - keep_below);
    SwarmTally tally = {0, 0};
    for (uint first = 0; first < (turn.is_active ? PIECES : 0); first += 4) {
#define EACH_WORD(word) \
    _Pragma("unroll") for (uint word = 0; word < 4; word++) if (PIECES % 4 == 0 || first + word < PIECES)
        RealLanes kept[4], own[4], led[4];
        EACH_WORD(word) {
            kept[word] = LANES(position, first + word);
            own[word] = LANES(best, first + word);
            led[word] = LANES(turn.leader, first + word);
        }
        WordLanes draws[4];
        draw_pieces(turn, first, draws);
        EACH_WORD(word) {
            VECTOR_OF(MASK) draw = CONVERT(MASK, draws[word]);
            RealLanes x = draw < (MASK)settings.leader_below ? led[word]
                          : draw < (MASK)settings.best_below ? own[word]
                                                             : kept[word];
            if (device_is_processor || ANY(draw >= (MASK)keep_below))
                x = draw >= (MASK)keep_below
                        ? point_in_bounds(turn, first + word, draws[word], keep_below, unit)
                        : x;
            LANES(moved, first + word) = x;
            tally = add_terms(tally, x, first + word);
        }
    }
    particle.value = row_value(turn, tally, moved);
    particle.evaluations++;
    particle.stalls++;
    if (is_start || particle.value < particle.best_value) {
        particle.best_value = particle.value;
        particle.best_row = 1 - particle.best_row;
        particle.stalls = 0;
    }
    return particle;
}
#endif
