/* The functions to minimise. Most are folds of a term for each variable, which a team shares out. The others,
 * like a user's own, are an `objective` and a `gradient` that one item computes from the whole row. They are
 * written so that no digits cancel near the minimum. */
#define SPHERE 0
#define ELLIPSOID 1
#define RASTRIGIN 2
#define ACKLEY 3
#define GRIEWANK 4
#define SCHWEFEL_2_26 5
#define SCHWEFEL_1_2 6
#define ROSENBROCK 7
#define POWELL 8
#define IS_FOLD (function_number <= SCHWEFEL_2_26)
#define HALF_TURN REAL_C(3.14159265358979323846)

typedef struct {
    RealLanes first, second;
} SwarmTally;

#if IS_FOLD
/* sin(pi x) but for its sign, by its series. The built-in sine is slower, and may round vectors and scalars
 * differently. */
INLINE RealLanes unsigned_sine_pi(RealLanes x)
{
    RealLanes rest = x - rint(x), square = rest * rest;
    enum { TERMS = value_bytes == 8 ? 11 : 6 };
    real coefficients[TERMS] = {HALF_TURN};
#pragma unroll
    for (int term = 1; term < TERMS; term++)
        coefficients[term] = coefficients[term - 1] * (HALF_TURN * HALF_TURN / -(2 * term * (2 * term + 1)));
    RealLanes sum = coefficients[TERMS - 1];
#pragma unroll
    for (int term = TERMS - 2; term >= 0; term--)
        sum = fma(sum, square, (RealLanes)coefficients[term]);
    return sum * rest;
}

INLINE RealLanes sine_pi(RealLanes x)
{
    RealLanes sine = unsigned_sine_pi(x), halved = rint(x) * REAL_C(0.5);
    return halved == rint(halved) ? sine : -sine;
}

/* Combines 1 - a and 1 - b into 1 - a b. */
#define EITHER(left, right) ((left) + (right) - (left) * (right))

INLINE RealLanes variable_numbers(uint piece)
{
    return CONVERT(REAL, 16 * piece + 1 + lane_numbers());
}

INLINE SwarmTally add_terms(SwarmTally tally, RealLanes x, uint piece)
{
    RealLanes number = variable_numbers(piece);
#if function_number == SCHWEFEL_2_26
    RealLanes term = fma(-x, sine_pi(sqrt(fabs(x)) * (1 / HALF_TURN)), (RealLanes)REAL_C(418.9828872724338));
    tally.first += number <= dimension_count ? term : 0;
#else
    tally.first = fma(function_number == ELLIPSOID ? number * x : x, x, tally.first);
#endif
#if function_number == RASTRIGIN
    RealLanes sine = unsigned_sine_pi(x);
    tally.first = fma(20 * sine, sine, tally.first);
#elif function_number == ACKLEY
    RealLanes sine = unsigned_sine_pi(x);
    tally.second = fma(sine, sine, tally.second);
#elif function_number == GRIEWANK
    RealLanes sine = unsigned_sine_pi(x * rsqrt(number) * (1 / (2 * HALF_TURN))), fall = 2 * sine * sine;
    tally.second = EITHER(tally.second, fall);
#endif
    return tally;
}

/* The team's totals: the root of the mean square and the mean squared sine for Ackley's function. */
INLINE RealPair fold_tally(SwarmTurn turn, SwarmTally tally)
{
    RealPair totals = {team_total(turn, tally.first), 0};
#if function_number == ACKLEY
    totals.y = team_total(turn, tally.second) / dimension_count;
    totals.x = sqrt(totals.x / dimension_count);
#elif function_number == GRIEWANK
    TeamLanes all = team_lanes(turn, tally.second);
    totals.y = FOLD(EITHER, all);
#endif
    return totals;
}

INLINE real raw_value(SwarmTurn turn, SwarmTally tally, __global const real *row)
{
    RealPair totals = fold_tally(turn, tally);
#if function_number == ACKLEY
    return -20 * expm1(REAL_C(-0.2) * totals.x) - REAL_C(2.71828182845904523536) * expm1(-2 * totals.y);
#elif function_number == GRIEWANK
    return totals.x / 4000 + totals.y;
#else
    return totals.x;
#endif
}

INLINE RealLanes term_slope(RealLanes x, uint piece, RealPair totals)
{
#if function_number == SPHERE
    return 2 * x;
#elif function_number == ELLIPSOID
    return 2 * variable_numbers(piece) * x;
#elif function_number == RASTRIGIN
    return 2 * x + 20 * HALF_TURN * sine_pi(2 * x);
#elif function_number == ACKLEY
    real radial = totals.x > 0 ? 4 * exp(REAL_C(-0.2) * totals.x) / totals.x : 0;
    return (radial * x + 2 * HALF_TURN * exp(1 - 2 * totals.y) * sine_pi(2 * x)) / dimension_count;
#elif function_number == GRIEWANK
    RealLanes scale = rsqrt(variable_numbers(piece)), turns = x * scale * (1 / HALF_TURN);
    RealLanes cosine = sine_pi(turns + REAL_C(0.5));
    return x / 2000 + (cosine != 0 ? scale * sine_pi(turns) * (1 - totals.y) / cosine : 0);
#else
    RealLanes root = sqrt(fabs(x)), turns = root * (1 / HALF_TURN);
    return -sine_pi(turns) - root / 2 * sine_pi(turns + REAL_C(0.5));
#endif
}

INLINE void find_slope(SwarmTurn turn, __global real *row, __global real *slope)
{
    RealPair totals = 0;
#if function_number == ACKLEY || function_number == GRIEWANK
    SwarmTally tally = {0, 0};
    EACH_PIECE(piece, turn.is_active)
        tally = add_terms(tally, LANES(row, piece), piece);
    totals = fold_tally(turn, tally);
#endif
    EACH_PIECE(piece, turn.is_active)
        LANES(slope, piece) = term_slope(LANES(row, piece), piece, totals);
}
#else
real objective(__global const real *x, int dimensions);
void gradient(__global const real *x, int dimensions, __global real *slope);

#if function_number == SCHWEFEL_1_2
real objective(__global const real *x, int dimensions)
{
    real prefix = 0, sum = 0;
#pragma unroll 16
    for (int index = 0; index < dimensions; index++) {
        prefix += x[index];
        sum = fma(prefix, prefix, sum);
    }
    return sum;
}

void gradient(__global const real *x, int dimensions, __global real *slope)
{
    real prefix = 0, suffix = 0;
    for (int index = 0; index < dimensions; index++)
        slope[index] = prefix += x[index];
    for (int index = dimensions - 1; index >= 0; index--)
        slope[index] = suffix += 2 * slope[index];
}
#elif function_number == ROSENBROCK
real objective(__global const real *x, int dimensions)
{
    real sum = 0;
#pragma unroll 16
    for (int index = 0; index + 1 < dimensions; index++) {
        real valley = fma(-x[index], x[index], x[index + 1]), rest = 1 - x[index];
        sum += fma(100 * valley, valley, rest * rest);
    }
    return sum;
}

void gradient(__global const real *x, int dimensions, __global real *slope)
{
    real carried = 0;
    for (int index = 0; index + 1 < dimensions; index++) {
        real valley = fma(-x[index], x[index], x[index + 1]);
        slope[index] = carried - 400 * x[index] * valley - 2 * (1 - x[index]);
        carried = 200 * valley;
    }
    slope[dimensions - 1] = carried;
}
#elif function_number == POWELL
INLINE RealQuad powell_parts(__global const real *x)
{
    RealQuad v = *(__global const RealQuad *)x;
    return (RealQuad)(v.x + 10 * v.y, v.z - v.w, v.y - 2 * v.z, v.x - v.w);
}

real objective(__global const real *x, int dimensions)
{
    real sum = 0;
#pragma unroll 4
    for (int index = 0; index + 3 < dimensions; index += 4) {
        RealQuad parts = powell_parts(x + index), squares = parts * parts;
        sum += squares.x + 5 * squares.y + squares.z * squares.z + 10 * squares.w * squares.w;
    }
    return sum;
}

void gradient(__global const real *x, int dimensions, __global real *slope)
{
    for (int index = 0; index + 3 < dimensions; index += 4) {
        RealQuad parts = powell_parts(x + index), cubes = parts * parts * parts;
        slope[index] = 2 * parts.x + 40 * cubes.w;
        slope[index + 1] = 20 * parts.x + 4 * cubes.z;
        slope[index + 2] = 10 * parts.y - 8 * cubes.z;
        slope[index + 3] = -10 * parts.y - 40 * cubes.w;
    }
}
#endif

INLINE SwarmTally add_terms(SwarmTally tally, RealLanes x, uint piece)
{
    return tally;
}

INLINE real raw_value(SwarmTurn turn, SwarmTally tally, __global const real *row)
{
    SYNCHRONISE_TEAM(CLK_GLOBAL_MEM_FENCE);
    real value = turn.is_active && MEMBER == 0 ? objective(row, dimension_count) : 0;
    return team_lanes(turn, (RealLanes)value).s0;
}

/* Without a gradient, by central differences that stay within the bounds. It restores `row`. */
INLINE void whole_slope(__global real *row, __global const real *lower, __global const real *upper,
                        __global real *slope)
{
#if has_gradient
    gradient(row, dimension_count, slope);
#else
    for (int index = 0; index < dimension_count; index++) {
        real x = row[index], reach = (upper[index] - lower[index]) * (value_bytes == 8 ? 1e-7f : 2e-4f);
        real above = row[index] = min(x + reach, upper[index]), high = objective(row, dimension_count);
        real below = row[index] = max(x - reach, lower[index]), low = objective(row, dimension_count);
        row[index] = x;
        slope[index] = above > below ? (high - low) / (above - below) : 0;
    }
#endif
}

INLINE void find_slope(SwarmTurn turn, __global real *row, __global real *slope)
{
    EACH_PIECE(piece, turn.is_active)
        LANES(slope, piece) = 0;
    SYNCHRONISE_TEAM(CLK_GLOBAL_MEM_FENCE);
    if (turn.is_active && MEMBER == 0)
        whole_slope(row, turn.lower, turn.upper, slope);
    SYNCHRONISE_TEAM(CLK_GLOBAL_MEM_FENCE);
}
#endif

/* The value of a row whose every piece went through `add_terms`. Where it is undefined, it counts as
 * infinite. */
INLINE real row_value(SwarmTurn turn, SwarmTally tally, __global const real *row)
{
    real value = raw_value(turn, tally, row);
    return isfinite(value) ? value : INFINITY;
}

#if function_number > POWELL
/* Serves the reference, which has no other way to compute a user's function. `rows` holds a point, its slope
 * and its value. */
__kernel void probe_point(__global real *rows, __global const real *bounds, uint wants_slope)
{
    if (wants_slope)
        whole_slope(rows, bounds, bounds + STRIDE, rows + STRIDE);
    else
        rows[2 * STRIDE] = objective(rows, dimension_count);
}
#endif
