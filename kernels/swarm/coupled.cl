/* Functions whose terms couple neighbouring variables. Each lane takes a run of the row, four at a time. */
#if !IS_FOLD && function_number <= POWELL
#define QUADS (4 * PIECES)
#define RUN_QUADS (((dimension_count + 3) / 4 + 16 * BANDS - 1) / (16 * BANDS))
#define QUAD(row, quad) ((__global RealQuad *)(row))[quad]

#define EACH_LANE(lane) _Pragma("unroll") for (uint lane = 0; lane < VECTOR; lane++)
#define EACH_QUAD(quad, lane, turn, is_backwards)                                                         \
    for (uint lap = 0; (turn).is_active && lap < RUN_QUADS; lap++)                                        \
        EACH_LANE(lane)                                                                                   \
            for (uint quad =                                                                              \
                     (MEMBER * VECTOR + lane) * RUN_QUADS + ((is_backwards) ? RUN_QUADS - 1 - lap : lap); \
                 4 * quad < dimension_count; quad = QUADS)

typedef union {
    RealLanes all;
    real each[VECTOR];
} SwarmRuns;

/* The numbers of those of the quad's variables that are among the first `count`, and 0 for the others. */
INLINE RealQuad within(RealQuad numbers, uint quad, uint count)
{
    uint first = 4 * quad;
    return (RealQuad)(first < count ? numbers.x : 0, first + 1 < count ? numbers.y : 0,
                      first + 2 < count ? numbers.z : 0, first + 3 < count ? numbers.w : 0);
}

#if function_number == SCHWEFEL_1_2
/* For each lane, the sum of the lanes before it, or after it. */
INLINE SwarmRuns team_scan(SwarmTurn turn, SwarmRuns sums, bool is_backwards)
{
    SwarmRuns passed = {0};
#pragma unroll
    for (uint distance = 1; distance < VECTOR; distance *= 2) {
        SwarmRuns halves = sums;
        EACH_LANE(lane) {
            passed.each[lane] += ((lane & distance) == 0) == is_backwards ? halves.each[lane ^ distance] : 0;
            sums.each[lane] += halves.each[lane ^ distance];
        }
    }
    EACH_DISTANCE(distance) {
        real other = partner_number(turn, sums.each[0], distance);
        passed.all += ((ITEM & distance) == 0) == is_backwards ? other : 0;
        sums.each[0] += other;
    }
    return passed;
}

INLINE RealQuad running_sums(RealQuad x, real *carried)
{
    x.x += *carried, x.y += x.x, x.z += x.y, x.w += x.z;
    *carried = x.w;
    return x;
}

INLINE SwarmRuns sums_before_runs(SwarmTurn turn, __global const real *row)
{
    SwarmRuns sums = {0};
    EACH_QUAD(quad, lane, turn, false)
        sums.each[lane] += FOLD_4(ADD, QUAD(row, quad));
    return team_scan(turn, sums, false);
}

INLINE RealQuad quad_terms(__global const real *row, uint quad, real *carried)
{
    RealQuad sums = within(running_sums(QUAD(row, quad), carried), quad, dimension_count);
    return sums * sums;
}

INLINE void write_slope(SwarmTurn turn, __global const real *row, __global real *slope)
{
    SwarmRuns carried = sums_before_runs(turn, row), totals = {0};
    EACH_QUAD(quad, lane, turn, false) {
        RealQuad doubled =
            2 * within(running_sums(QUAD(row, quad), &carried.each[lane]), quad, dimension_count);
        QUAD(slope, quad) = doubled;
        totals.each[lane] += FOLD_4(ADD, doubled);
    }
    carried = team_scan(turn, totals, true);
    EACH_QUAD(quad, lane, turn, true)
        QUAD(slope, quad) = running_sums(QUAD(slope, quad).wzyx, &carried.each[lane]).wzyx;
}
#else
#if function_number == ROSENBROCK
INLINE RealQuad valleys(__global const real *row, uint quad)
{
    RealQuad x = QUAD(row, quad),
             next = (RealQuad)(x.yzw, 4 * quad + 4 < dimension_count ? row[4 * quad + 4] : 0);
    return fma(-x, x, next);
}

INLINE RealQuad quad_terms(__global const real *row, uint quad, real *carried)
{
    RealQuad valley = valleys(row, quad), rest = 1 - QUAD(row, quad);
    return within(fma(100 * valley, valley, rest * rest), quad, dimension_count - 1);
}

INLINE RealQuad quad_slope(__global const real *row, uint quad)
{
    RealQuad x = QUAD(row, quad), valley = valleys(row, quad);
    real before = quad ? fma(-row[4 * quad - 1], row[4 * quad - 1], x.x) : 0;
    return within(200 * (RealQuad)(before, valley.xyz), quad, dimension_count) -
           within(400 * x * valley + 2 * (1 - x), quad, dimension_count - 1);
}
#else
INLINE RealQuad powell_parts(__global const real *row, uint quad)
{
    RealQuad x = quad < dimension_count / 4 ? QUAD(row, quad) : (RealQuad)0;
    return (RealQuad)(x.x + 10 * x.y, x.z - x.w, x.y - 2 * x.z, x.x - x.w);
}

INLINE RealQuad quad_terms(__global const real *row, uint quad, real *carried)
{
    RealQuad parts = powell_parts(row, quad), squares = parts * parts;
    return squares * (RealQuad)(1, 5, squares.z, 10 * squares.w);
}

INLINE RealQuad quad_slope(__global const real *row, uint quad)
{
    RealQuad parts = powell_parts(row, quad), cubes = parts * parts * parts;
    return (RealQuad)(2 * parts.x + 40 * cubes.w, 20 * parts.x + 4 * cubes.z, 10 * parts.y - 8 * cubes.z,
                      -10 * parts.y - 40 * cubes.w);
}
#endif

INLINE SwarmRuns sums_before_runs(SwarmTurn turn, __global const real *row)
{
    return (SwarmRuns){0};
}

INLINE void write_slope(SwarmTurn turn, __global const real *row, __global real *slope)
{
    EACH_QUAD(quad, lane, turn, false)
        QUAD(slope, quad) = quad_slope(row, quad);
}
#endif

INLINE real raw_value(SwarmTurn turn, SwarmTally tally, __global const real *row)
{
    SYNCHRONISE_TEAM(CLK_GLOBAL_MEM_FENCE);
    SwarmRuns carried = sums_before_runs(turn, row), sums = {0};
    EACH_QUAD(quad, lane, turn, false) {
        RealQuad terms = quad_terms(row, quad, &carried.each[lane]);
        sums.each[lane] += FOLD_4(ADD, terms);
    }
    SYNCHRONISE_TEAM(CLK_GLOBAL_MEM_FENCE); /* before the row is written again */
    return team_total(turn, sums.all);
}

INLINE RealPair prepare_slope(SwarmTurn turn, __global real *row, __global real *slope)
{
    if (turn.is_active)
        for (uint quad = (dimension_count + 3) / 4 + MEMBER; quad < QUADS; quad += TEAM_SIZE)
            QUAD(slope, quad) = 0;
    write_slope(turn, row, slope);
    SYNCHRONISE_TEAM(CLK_GLOBAL_MEM_FENCE);
    return 0;
}
#endif
