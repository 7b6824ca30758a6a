/* What the methods ask of the function to minimise. Every team of the group must make each call. */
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

typedef struct {
    RealLanes first, second;
} SwarmTally;

INLINE real raw_value(SwarmTurn turn, SwarmTally tally, __global const real *row);

/* Comes before `slope_of` for any piece of the row, and gives its `totals`. */
INLINE RealPair prepare_slope(SwarmTurn turn, __global real *row, __global real *slope);

/* The value of a row whose every piece went through `add_terms`. Where it is undefined, it counts as
 * infinite. */
INLINE real row_value(SwarmTurn turn, SwarmTally tally, __global const real *row)
{
    real value = raw_value(turn, tally, row);
    return isfinite(value) ? value : INFINITY;
}

/* All but the folds work on rows in memory. */
#if !IS_FOLD
INLINE SwarmTally add_terms(SwarmTally tally, RealLanes x, uint piece)
{
    return tally;
}

INLINE RealLanes slope_of(__global const real *row, __global const real *slope, uint piece, RealPair totals)
{
    return LANES(slope, piece);
}
#endif
