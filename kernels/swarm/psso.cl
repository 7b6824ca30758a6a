/* Simplified swarm optimisation. A particle has two rows: its best point, and the other for its position.
 * When the position is better they swap roles, so nothing is copied. */
#if !is_gsoa
#define ROW_COUNT 2

/* Reading the bounds only for a new draw saves work, but makes an item wait for memory twice. */
#define SPARES_BOUNDS (!device_is_processor && VECTOR >= 4)

INLINE SwarmParticle advance_particle(SwarmTurn turn, SwarmParticle particle, bool is_start)
{
    SwarmSettings settings = turn.settings;
    __global const real *best = turn.rows + particle.best_row * STRIDE;
    __global real *moved = turn.rows + (1 - particle.best_row) * STRIDE;
    __global const real *position = particle.stalls ? moved : best;
    uint keep_below = is_start ? 0 : settings.keep_below;
    real unit = 1 / (real)(0x80000000u - keep_below);
    SwarmTally tally = {0, 0};
    EACH_BLOCK(block, turn.is_active) {
        RealLanes x[4], own[4], led[4];
        EACH_WORD(word, block) {
            x[word] = LANES(position, 4 * block + word);
            own[word] = LANES(best, 4 * block + word);
            led[word] = LANES(turn.leader, 4 * block + word);
        }
        WordLanes draws[4];
        draw_block(turn, block, draws);
        EACH_WORD(word, block) {
            VECTOR_OF(MASK) draw = CONVERT(MASK, draws[word]);
            x[word] = draw < (MASK)settings.leader_below ? led[word]
                      : draw < (MASK)settings.best_below ? own[word]
                                                         : x[word];
            if (!SPARES_BOUNDS || ANY(draw >= (MASK)keep_below)) {
                RealLanes drawn = point_in_bounds(turn, 4 * block + word, draws[word], keep_below, unit);
                x[word] = draw >= (MASK)keep_below ? drawn : x[word];
            }
        }
        EACH_WORD(word, block) {
            LANES(moved, 4 * block + word) = x[word];
            tally = add_terms(tally, x[word], 4 * block + word);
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
