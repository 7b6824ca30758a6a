/* Gradient descent with Search and ea-mutation, as in reference.c. Lengths and slopes are in units of each
 * variable's range. All teams pass through every step, for the barriers; `is_active` says which do the work.
 */
#if is_gsoa
#define ROW_COUNT 5
#define POSITION(turn) ((turn).rows + 2 * STRIDE)
#define TRIAL(turn) ((turn).rows + 3 * STRIDE)
#define SLOPE(turn) ((turn).rows + 4 * STRIDE)

INLINE SwarmTurn only_if(SwarmTurn turn, bool condition)
{
    turn.is_active &= condition;
    return turn;
}

INLINE void copy_row(SwarmTurn turn, __global real *target, __global const real *source)
{
    EACH_PIECE(piece, turn.is_active)
        LANES(target, piece) = LANES(source, piece);
}

/* Numbers between 0 and 1, the same in the whole team. */
INLINE RealQuad draw_shares(SwarmTurn turn, uint draw)
{
    WordLanes words[4];
    philox_words(turn, (WordLanes)draw, 1, words);
    uint4 bits = {FIRST_LANE(words[0]), FIRST_LANE(words[1]), FIRST_LANE(words[2]), FIRST_LANE(words[3])};
    return (JOIN(convert_, JOIN(REAL, 4))(bits >> 9) + REAL_C(0.5)) * REAL_C(0x1p-23);
}

INLINE RealLanes range_of(SwarmTurn turn, uint piece)
{
    return LANES(turn.upper, piece) - LANES(turn.lower, piece);
}

/* 0 for a vector that gives no direction. */
INLINE real inverse_length(real squares)
{
    return squares > 0 && isfinite(squares) ? 1 / sqrt(squares) : 0;
}

/* Makes the point `downhill` slopes down and a share `onward` of the way to the leader. */
INLINE SwarmTally place_point(SwarmTurn turn, real downhill, real onward, bool is_trial)
{
    SwarmTally tally = {0, 0};
    EACH_PIECE(piece, turn.is_active) {
        RealLanes x = LANES(POSITION(turn), piece), range = range_of(turn, piece);
        RealLanes lower = LANES(turn.lower, piece), upper = LANES(turn.upper, piece);
        x += onward * (LANES(turn.leader, piece) - x);
        if (downhill > 0)
            x -= downhill * (LANES(SLOPE(turn), piece) * range) * range;
        x = x < lower ? lower : x > upper ? upper : x;
        if (!is_trial || !IS_FOLD) /* a fold needs no row for its value */
            LANES(is_trial ? TRIAL(turn) : POSITION(turn), piece) = x;
        tally = add_terms(tally, x, piece);
    }
    return tally;
}

/* Tries a step downhill, and after a miss the points of Search. */
INLINE SwarmParticle descend_and_search(SwarmTurn turn, SwarmParticle particle)
{
    find_slope(turn, POSITION(turn), SLOPE(turn));
    RealLanes slopes = 0, gaps = 0;
    EACH_PIECE(piece, turn.is_active) {
        RealLanes range = range_of(turn, piece), slope = LANES(SLOPE(turn), piece) * range;
        RealLanes gap = range > 0 ? (LANES(turn.leader, piece) - LANES(POSITION(turn), piece)) / range : 0;
        slopes = fma(slope, slope, slopes);
        gaps = fma(gap, gap, gaps);
    }
    real unit = inverse_length(team_total(turn, slopes)), distance = sqrt(team_total(turn, gaps));
    real blend = draw_shares(turn, 0).x, reach = distance > 0 ? distance : (real)FIRST_STEP;

    real downhill = particle.step * unit, onward = 0, before = particle.value;
    RealPair winner = 0;
    bool has_descended = false;
    for (uint attempt = 0; attempt <= SEARCH_POINTS; attempt++) {
        SwarmTurn trying = only_if(turn, !has_descended);
        real value = row_value(trying, place_point(trying, downhill, onward, true), TRIAL(turn));
        if (!has_descended && value < particle.value) {
            particle.value = value;
            winner = (RealPair)(downhill, onward);
            has_descended = attempt == 0;
        }
        downhill = attempt ? downhill / 4 : blend * reach * unit;
        onward = attempt ? onward / 4 : 1 - blend;
    }
    place_point(only_if(turn, particle.value < before), winner.x, winner.y, false);
    particle.evaluations +=
        (has_gradient ? 2 : 2 * dimension_count + 1) + (has_descended ? 0 : SEARCH_POINTS);
    particle.step = min(particle.step * (has_descended ? REAL_C(1.2) : REAL_C(0.5)), (real)1);
    particle.stalls = particle.value < before ? 0 : particle.stalls + 1;
    return particle;
}

/* Changes one variable of the best point, and each time with probability 1/2 another. */
INLINE void mutate_position(SwarmTurn turn, SwarmParticle particle)
{
    copy_row(turn, POSITION(turn), turn.rows + particle.best_row * STRIDE);
    SYNCHRONISE_TEAM(CLK_GLOBAL_MEM_FENCE);
    for (uint draw = 1; turn.is_active && MEMBER == 0; draw++) {
        RealQuad shares = draw_shares(turn, draw);
        uint index = (ulong)(shares.x * 0x1p24f) * dimension_count >> 24;
        real lower = turn.lower[index], upper = turn.upper[index], x = POSITION(turn)[index];
        real noise = sqrt(-2 * log(shares.y)) * cospi(2 * shares.z);
        bool is_redrawn = (uint)(shares.w * 4) % 2;
        x = is_redrawn ? lower + shares.y * (upper - lower) : x + (real)NOISE * noise * (upper - lower);
        POSITION(turn)[index] = clamp(x, lower, upper);
        if (shares.w < REAL_C(0.5))
            break;
    }
    SYNCHRONISE_TEAM(CLK_GLOBAL_MEM_FENCE);
}

INLINE void scatter_position(SwarmTurn turn)
{
    for (uint first = 0; first < (turn.is_active ? PIECES : 0); first += 4) {
        WordLanes draws[4];
        draw_pieces(turn, first, draws);
#pragma unroll
        for (uint word = 0; word < 4; word++)
            if (first + word < PIECES)
                LANES(POSITION(turn), first + word) =
                    point_in_bounds(turn, first + word, draws[word], 0, REAL_C(0x1p-31));
    }
}

INLINE SwarmParticle advance_particle(SwarmTurn turn, SwarmParticle particle, bool is_start)
{
    scatter_position(only_if(turn, is_start));
    particle = descend_and_search(only_if(turn, !is_start), particle);
    bool restarts = is_start || particle.stalls >= STALL_LIMIT;
    mutate_position(only_if(turn, restarts && !is_start), particle);
    SwarmTally tally = {0, 0};
    EACH_PIECE(piece, turn.is_active && restarts)
        tally = add_terms(tally, LANES(POSITION(turn), piece), piece);
    real value = row_value(only_if(turn, restarts), tally, POSITION(turn));
    if (restarts) {
        particle.evaluations = is_start ? 1 : particle.evaluations + 1;
        particle.value = value;
        particle.step = FIRST_STEP;
        particle.stalls = 0;
    }
    if (is_start || particle.value < particle.best_value) {
        particle.best_value = particle.value;
        particle.best_row = 1 - particle.best_row;
        copy_row(turn, turn.rows + particle.best_row * STRIDE, POSITION(turn));
    }
    return particle;
}
#endif
