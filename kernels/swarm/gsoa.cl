/* Gradient descent with Search and ea-mutation, as in reference.c. Lengths and slopes are in units of each
 * variable's range. All teams pass through every step, for the barriers; `is_active` says which do the work.
 */
#if is_gsoa
#define ROW_COUNT 5
#define POSITION(turn) ((turn).rows + 2 * STRIDE)
#define TRIAL(turn) ((turn).rows + 3 * STRIDE)
#define UPHILL(turn) ((turn).rows + 4 * STRIDE)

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

INLINE real distance_to_leader(SwarmTurn turn)
{
    RealLanes squares = 0;
    EACH_PIECE(piece, turn.is_active) {
        RealLanes gap = LANES(turn.leader, piece) - LANES(POSITION(turn), piece);
        gap *= LANES(turn.inverse_range, piece);
        squares = fma(gap, gap, squares);
    }
    return sqrt(team_total(turn, squares));
}

/* Writes the way uphill, and gives 1 over its length: 0 where it has no direction. */
INLINE real find_uphill(SwarmTurn turn)
{
    RealPair totals = prepare_slope(turn, POSITION(turn), UPHILL(turn));
    RealLanes squares = 0;
    EACH_PIECE(piece, turn.is_active) {
        RealLanes range = LANES(turn.upper, piece) - LANES(turn.lower, piece);
        RealLanes slope = slope_of(POSITION(turn), UPHILL(turn), piece, totals) * range;
        squares = fma(slope, slope, squares);
        LANES(UPHILL(turn), piece) = slope * range;
    }
    real total = team_total(turn, squares);
    return total > 0 && isfinite(total) ? 1 / sqrt(total) : 0;
}

/* A share `scale` of this way: `downhill` slopes down, and a share `onward` of the way to the leader. */
typedef struct {
    real downhill, onward, scale;
} SwarmMove;

/* The points of `count` moves, each a quarter of the one before. */
INLINE void moved_points(SwarmTurn turn, SwarmMove move, bool is_blended, uint piece, uint count,
                         RealLanes *points)
{
    RealLanes x = LANES(POSITION(turn), piece), uphill = LANES(UPHILL(turn), piece);
    RealLanes lower = LANES(turn.lower, piece), upper = LANES(turn.upper, piece);
    RealLanes way = move.downhill > 0 ? -move.downhill * uphill : (RealLanes)0;
    if (is_blended)
        way = fma((RealLanes)move.onward, LANES(turn.leader, piece) - x, way);
#pragma unroll
    for (uint point = 0; point < count; point++, move.scale /= 4)
        points[point] = min(max(fma((RealLanes)move.scale, way, x), lower), upper);
}

/* A fold needs no row for its value, so one pass over the position tries all of Search's points. */
#define POINTS_AT_ONCE (IS_FOLD ? SEARCH_POINTS : 1)

/* Tries those points. One that is below `value` lowers it, and its move is the `winner`. */
INLINE void try_moves(SwarmTurn turn, SwarmMove move, bool is_blended, uint count, real *value,
                      SwarmMove *winner)
{
    SwarmTally tallies[POINTS_AT_ONCE] = {0};
    EACH_PIECE(piece, turn.is_active) {
        RealLanes points[POINTS_AT_ONCE];
        moved_points(turn, move, is_blended, piece, count, points);
        if (!IS_FOLD)
            LANES(TRIAL(turn), piece) = points[0];
#pragma unroll
        for (uint point = 0; point < count; point++)
            tallies[point] = add_terms(tallies[point], points[point], piece);
    }
#pragma unroll
    for (uint point = 0; point < count; point++, move.scale /= 4) {
        real found = row_value(turn, tallies[point], TRIAL(turn));
        if (turn.is_active && found < *value) {
            *value = found;
            *winner = move;
        }
    }
}

/* Tries a step downhill, and after a miss the points of Search. */
INLINE SwarmParticle descend_and_search(SwarmTurn turn, SwarmParticle particle)
{
    real distance = distance_to_leader(turn), unit = find_uphill(turn), before = particle.value;
    SwarmMove winner = {particle.step * unit, 0, 1};
    try_moves(turn, winner, false, 1, &particle.value, &winner);
    bool has_descended = particle.value < before;

    real blend = draw_shares(turn, 0).x, reach = distance > 0 ? distance : (real)FIRST_STEP;
    SwarmMove search = {blend * reach * unit, 1 - blend, 1};
#pragma nounroll
    for (uint point = 0; point < SEARCH_POINTS; point += POINTS_AT_ONCE, search.scale /= 4)
        try_moves(only_if(turn, !has_descended), search, true, POINTS_AT_ONCE, &particle.value, &winner);
    EACH_PIECE(piece, turn.is_active && particle.value < before) {
        RealLanes point;
        moved_points(turn, winner, true, piece, 1, &point);
        LANES(POSITION(turn), piece) = point;
    }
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
    EACH_BLOCK(block, turn.is_active) {
        WordLanes draws[4];
        draw_block(turn, block, draws);
        EACH_WORD(word, block)
            LANES(POSITION(turn), 4 * block + word) =
                point_in_bounds(turn, 4 * block + word, draws[word], 0, REAL_C(0x1p-31));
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
