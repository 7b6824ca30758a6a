/* A user's own `objective` and `gradient`, which one item computes from the whole row. */
#if function_number > POWELL
real objective(__global const real *x, int dimensions);
void gradient(__global const real *x, int dimensions, __global real *slope);

INLINE real raw_value(SwarmTurn turn, SwarmTally tally, __global const real *row)
{
    SYNCHRONISE_TEAM(CLK_GLOBAL_MEM_FENCE);
    real value = turn.is_active && MEMBER == 0 ? objective(row, dimension_count) : 0;
    SYNCHRONISE_TEAM(CLK_GLOBAL_MEM_FENCE); /* before the row is written again */
    return team_total(turn, CONVERT(MASK, lane_numbers()) == 0 ? (RealLanes)value : 0);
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

INLINE RealPair prepare_slope(SwarmTurn turn, __global real *row, __global real *slope)
{
    EACH_PIECE(piece, turn.is_active)
        LANES(slope, piece) = 0;
    SYNCHRONISE_TEAM(CLK_GLOBAL_MEM_FENCE);
    if (turn.is_active && MEMBER == 0)
        whole_slope(row, turn.lower, turn.upper, slope);
    SYNCHRONISE_TEAM(CLK_GLOBAL_MEM_FENCE);
    return 0;
}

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
