/* A row of variables is dealt out to BANDS bands of 16 lanes: TEAM_SIZE items with VECTOR lanes each. Every
 * lane does the same arithmetic, and lanes are combined in the same order, whatever the configuration. With
 * contraction off, all configurations therefore agree to the last bit, and so take the same decisions. */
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
typedef JOIN(REAL, 2) RealPair;
typedef JOIN(REAL, 4) RealQuad;

#define BANDS (device_is_processor ? 1 : row_bands)
#define BAND_SIZE (16 / VECTOR)
#define TEAM_SIZE (BANDS * BAND_SIZE)
#define TEAMS (GROUP_SIZE / TEAM_SIZE)
#define PIECES ((dimension_count + 15) / 16) /* of 16 variables; the padding stays 0 */
#define STRIDE (16 * PIECES)

#define MEMBER (ITEM % TEAM_SIZE)
#define BAND (MEMBER / BAND_SIZE)

/* Items that can share numbers without local memory. */
#define WARP_SIZE (device_nvidia_major >= 7 ? 32 : 1)

/* Every team of the group must come here. */
#if TEAM_SIZE == 1
#define SYNCHRONISE_TEAM(fence)
#elif TEAM_SIZE <= WARP_SIZE
#define SYNCHRONISE_TEAM(fence) __asm__ __volatile__("bar.warp.sync 0xffffffff;" ::: "memory")
#else
#define SYNCHRONISE_TEAM(fence) barrier(fence)
#endif

/* This item's lanes of a piece of a row. */
#define LANES(row, piece) ((__global RealLanes *)(row))[(piece)*BAND_SIZE + ITEM % BAND_SIZE]

/* Those of `count` things that fall to this item's band. */
#define EACH_IN_BAND(thing, count, is_active)                                            \
    for (uint lap = 0, thing = BAND; (is_active) && lap < ((count) + BANDS - 1) / BANDS; \
         lap++, thing += BANDS)                                                          \
        if ((count) % BANDS == 0 || thing < (count))
#if device_is_processor
#define EACH_PIECE(piece, is_active) EACH_IN_BAND(piece, PIECES, is_active)
#else
#define EACH_PIECE(piece, is_active) \
    if (is_active)                   \
    _Pragma("unroll 4") EACH_IN_BAND(piece, PIECES, true)
#endif

/* A block is the four pieces that one call of the generator serves. */
#define EACH_BLOCK(block, is_active) EACH_IN_BAND(block, (PIECES + 3) / 4, is_active)
#define EACH_WORD(word, block)                      \
    _Pragma("unroll") for (uint word = 0; word < 4; \
                           word++) if (PIECES % 4 == 0 || 4 * (block) + word < PIECES)

INLINE WordLanes lane_numbers(void)
{
#if VECTOR == 16
    return (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
#elif VECTOR == 8
    return ITEM % BAND_SIZE * 8 + (uint8)(0, 1, 2, 3, 4, 5, 6, 7);
#elif VECTOR == 4
    return ITEM % BAND_SIZE * 4 + (uint4)(0, 1, 2, 3);
#elif VECTOR == 2
    return ITEM % BAND_SIZE * 2 + (uint2)(0, 1);
#else
    return ITEM % BAND_SIZE;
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
    __global const real *lower, *upper, *inverse_range, *leader;
    __global real *rows; /* this particle's */
    __local real *scratch;
    uint generation, index;
    bool is_active; /* false for a team beyond the last particle, which only attends the barriers */
} SwarmTurn;

/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011) of the counter (draw, particle, generation, stream). */
INLINE void philox_words(SwarmTurn turn, WordLanes draw, uint stream, WordLanes words[4])
{
    WordLanes a = draw, b = turn.index, c = turn.generation, d = stream;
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

/* Draws of 31 bits for the pieces of a block. */
INLINE void draw_block(SwarmTurn turn, uint block, WordLanes draws[4])
{
    philox_words(turn, block * 16 + lane_numbers(), 0, draws);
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

/* The number of the item whose place differs in the bit `distance`. */
INLINE real partner_number(SwarmTurn turn, real own, uint distance)
{
#if WARP_SIZE > 1
    if (distance < WARP_SIZE) {
        union {
            real number;
            uint words[value_bytes / 4];
        } bits = {own};
#pragma unroll
        for (uint word = 0; word < value_bytes / 4; word++)
            __asm__ __volatile__("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;"
                                 : "+r"(bits.words[word])
                                 : "r"(distance));
        return bits.number;
    }
#endif
    turn.scratch[ITEM] = own;
    SYNCHRONISE(CLK_LOCAL_MEM_FENCE);
    real other = turn.scratch[ITEM ^ distance];
    SYNCHRONISE(CLK_LOCAL_MEM_FENCE);
    return other;
}

#if WARP_SIZE > 1
#define EACH_DISTANCE(distance) _Pragma("unroll") for (uint distance = 1; distance < TEAM_SIZE; distance *= 2)
#else
#define EACH_DISTANCE(distance) \
    _Pragma("nounroll") for (uint distance = 1; distance < TEAM_SIZE; distance *= 2)
#endif

#define FOLD_1(COMBINE, v) (v)
#define FOLD_2(COMBINE, v) COMBINE((v).even, (v).odd)
#define FOLD_4(COMBINE, v) FOLD_2(COMBINE, COMBINE((v).even, (v).odd))
#define FOLD_8(COMBINE, v) FOLD_4(COMBINE, COMBINE((v).even, (v).odd))
#define FOLD_16(COMBINE, v) FOLD_8(COMBINE, COMBINE((v).even, (v).odd))

/* Defines a function that combines a team's lanes, neighbours first, for each of its items. */
#define DEFINE_TEAM_FOLD(name, COMBINE)                       \
    INLINE real name(SwarmTurn turn, RealLanes lanes)         \
    {                                                         \
        real own = JOIN(FOLD_, VECTOR)(COMBINE, lanes);       \
        EACH_DISTANCE(distance) {                             \
            real other = partner_number(turn, own, distance); \
            own = COMBINE(own, other);                        \
        }                                                     \
        return own;                                           \
    }

#define ADD(left, right) ((left) + (right))
DEFINE_TEAM_FOLD(team_total, ADD)
