/* Functions that are a fold of a term for each variable. They are written so that no digits cancel near the
 * minimum. */
#if IS_FOLD
#define HALF_TURN REAL_C(3.14159265358979323846)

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
DEFINE_TEAM_FOLD(team_either, EITHER)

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
    totals.y = team_either(turn, tally.second);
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

INLINE RealPair prepare_slope(SwarmTurn turn, __global real *row, __global real *slope)
{
#if function_number == ACKLEY || function_number == GRIEWANK
    SwarmTally tally = {0, 0};
    EACH_PIECE(piece, turn.is_active)
        tally = add_terms(tally, LANES(row, piece), piece);
    return fold_tally(turn, tally);
#else
    return 0;
#endif
}

INLINE RealLanes slope_of(__global const real *row, __global const real *slope, uint piece, RealPair totals)
{
    return term_slope(LANES(row, piece), piece, totals);
}
#endif
