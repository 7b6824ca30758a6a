/* A row of variables is dealt out to 16 lanes: TEAM_SIZE items with VECTOR lanes each. Every lane does the
 * same arithmetic, and lanes are combined in the same order, whatever the configuration. With contraction
 * off, all configurations therefore agree to the last bit, and so take the same decisions. */
#pragma OPENCL FP_CONTRACT OFF

#if device_has_double
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#if value_bytes == 8
#define REAL double
#define MASK long
#define REAL_C(number) (number)
#else
#define REAL float
#define MASK int
#define REAL_C(number) JOIN(number, f)
#endif

#if VECTOR == 1
#define ANY(condition) (condition)
#define FIRST_LANE(vector) (vector)
#else
#define ANY(condition) any(condition)
#define FIRST_LANE(vector) (vector).s0
#endif

typedef REAL real;
typedef VECTOR_OF(REAL) RealLanes;
typedef VECTOR_OF(uint) WordLanes;
typedef JOIN(REAL, 16) TeamLanes;
typedef JOIN(REAL, 2) RealPair;
typedef JOIN(REAL, 4) RealQuad;

#define TEAM_SIZE (16 / VECTOR)
#define TEAMS (GROUP_SIZE / TEAM_SIZE)
#define PIECES ((dimension_count + 15) / 16) /* of 16 variables; the padding stays 0 */
#define STRIDE (16 * PIECES)

#define MEMBER (ITEM % TEAM_SIZE)
#if TEAM_SIZE == 1
#define SYNCHRONISE_TEAM(fence)
#else
#define SYNCHRONISE_TEAM(fence) barrier(fence) /* so every team of the group must come here */
#endif

/* This item's lanes of a piece of a row. */
#define LANES(row, piece) ((__global RealLanes *)(row))[(piece)*TEAM_SIZE + MEMBER]
#define EACH_PIECE(piece, is_active) for (uint piece = 0; piece < ((is_active) ? PIECES : 0); piece++)

INLINE WordLanes lane_numbers(void)
{
#if VECTOR == 16
    return (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
#elif VECTOR == 8
    return MEMBER * 8 + (uint8)(0, 1, 2, 3, 4, 5, 6, 7);
#elif VECTOR == 4
    return MEMBER * 4 + (uint4)(0, 1, 2, 3);
#elif VECTOR == 2
    return MEMBER * 2 + (uint2)(0, 1);
#else
    return MEMBER;
#endif
}

/* The same as Settings in device.c. */
typedef struct {
    uint particle_count, seed_low, seed_high;
    uint leader_below, best_below, keep_below; /* a draw's thresholds, in 31 bits */
    uint generation, generation_count;
} SwarmSettings;

typedef struct {
    ulong evaluations;
    uint best_row; /* 0 or 1: a new best goes into the other row, since others may be reading this one */
    uint stalls;   /* generations in a row without a gain */
    real value, best_value, step, unused;
} SwarmParticle;

typedef struct {
    SwarmSettings settings;
    __global const real *lower, *upper, *leader;
    __global real *rows; /* this particle's */
    __local TeamLanes *scratch;
    uint index;
    bool is_active; /* false for a team beyond the last particle, which only attends the barriers */
} SwarmTurn;

/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011) of the counter (draw, particle, generation, stream). */
INLINE void philox_words(SwarmTurn turn, WordLanes draw, uint stream, WordLanes words[4])
{
    WordLanes a = draw, b = turn.index, c = turn.settings.generation, d = stream;
#pragma unroll
    for (uint round = 0; round < 10; round++) {
        VECTOR_OF(ulong) first = CONVERT(ulong, a) * 0xD2511F53ul, second = CONVERT(ulong, c) * 0xCD9E8D57ul;
        a = CONVERT(uint, second >> 32) ^ b ^ (turn.settings.seed_low + round * 0x9E3779B9u);
        b = CONVERT(uint, second);
        c = CONVERT(uint, first >> 32) ^ d ^ (turn.settings.seed_high + round * 0xBB67AE85u);
        d = CONVERT(uint, first);
    }
    words[0] = a, words[1] = b, words[2] = c, words[3] = d;
}

/* Draws of 31 bits for four pieces in a row. */
INLINE void draw_pieces(SwarmTurn turn, uint first_piece, WordLanes draws[4])
{
    philox_words(turn, first_piece * 4 + lane_numbers(), 0, draws);
#pragma unroll
    for (uint word = 0; word < 4; word++)
        draws[word] >>= 1;
}

/* Spreads the draws from `least` on evenly between the bounds. `unit` is 1 over their number. */
INLINE RealLanes point_in_bounds(SwarmTurn turn, uint piece, WordLanes draw, uint least, real unit)
{
    RealLanes lower = LANES(turn.lower, piece), upper = LANES(turn.upper, piece);
    RealLanes share = CONVERT(REAL, draw - least) * unit;
    RealLanes point = fma(share, upper - lower, lower);
    return point < upper ? point : upper;
}

#define ADD(left, right) ((left) + (right))
#define FOLD_2(COMBINE, v) COMBINE((v).lo, (v).hi)
#define FOLD_4(COMBINE, v) FOLD_2(COMBINE, COMBINE((v).lo, (v).hi))
#define FOLD_8(COMBINE, v) FOLD_4(COMBINE, COMBINE((v).lo, (v).hi))
#define FOLD(COMBINE, v) FOLD_8(COMBINE, COMBINE((v).lo, (v).hi))

/* Gives every item of a team all of its lanes. */
INLINE TeamLanes team_lanes(SwarmTurn turn, RealLanes own)
{
#if TEAM_SIZE == 1
    return own;
#else
    ((__local RealLanes *)turn.scratch)[ITEM] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    TeamLanes all = turn.scratch[ITEM / TEAM_SIZE];
    barrier(CLK_LOCAL_MEM_FENCE);
    return all;
#endif
}

INLINE real team_total(SwarmTurn turn, RealLanes own)
{
    TeamLanes all = team_lanes(turn, own);
    return FOLD(ADD, all);
}
