/* Arithmetic on rows of floats, seeded draws, and scratch memory. */
#pragma once

#include "base/expression/value.h"

#include <string.h>

enum { SWT_LANES = 16 }; /* rows are padded with zeros to a multiple of this */

typedef float SwtLanes[SWT_LANES];

/* A loop that the compiler turns into a few vector instructions. */
#define SWT_EACH_LANE(lane) _Pragma("GCC unroll 4") for (size_t lane = 0; (lane) < SWT_LANES; (lane)++)

typedef float SwtOctet __attribute__((vector_size(32), aligned(4), may_alias));

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
#define SWT_VECTORISED __attribute__((target_clones("fma", "default")))
#else
#define SWT_VECTORISED
#endif

static inline size_t swt_padded(size_t count)
{
    return (count + SWT_LANES - 1) / SWT_LANES * SWT_LANES;
}

static inline size_t swt_least(size_t left, size_t right)
{
    return left < right ? left : right;
}

/* NAN becomes `low`. */
static inline float swt_clamp(float value, float low, float high)
{
    return value > high ? high : value > low ? value : low;
}

void swt_add_scaled(float *sums, const float *row, float factor, size_t width);
float swt_squared_distance(const float *left, const float *right, size_t width);

static inline float swt_lanes_sum(const SwtLanes lanes)
{
    float sums[4];
    for (size_t lane = 0; lane < 4; lane++)
        sums[lane] = (lanes[lane] + lanes[lane + 4]) + (lanes[lane + 8] + lanes[lane + 12]);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* expf(-distance) for a distance from 0 on, but at least 1e-13, so that no product becomes a slow subnormal.
 * Unlike libm's, it can be vectorised. */
static inline float swt_decay(float distance)
{
    const float rounder = 0x1.8p23F + 127; /* leaves a whole power, with its bias, in the lowest bits */
    float power = (distance < 30 ? distance : 30) * -1.44269504F, rounded = power + rounder;
    float rest = (power - (rounded - rounder)) * 0.69314718F, scale = 0;
    uint32_t bits = 0;
    memcpy(&bits, &rounded, sizeof bits);
    bits <<= 23;
    memcpy(&scale, &bits, sizeof scale);
    float tail = 1 / 6.0F + rest * (1 / 24.0F + rest * (1 / 120.0F + rest * (1 / 720.0F)));
    return scale * (1 + rest * (1 + rest * (0.5F + rest * tail)));
}

/* SplitMix64. */
static inline uint64_t swt_draw(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline float swt_draw_fraction(uint64_t *state)
{
    return (float)(swt_draw(state) >> 40) * 0x1p-24F;
}

void swt_shuffle(uint32_t *items, size_t count, uint64_t *state);

/* Zeroed memory from an arena. The first failure sticks, so one check may follow several requests. */
typedef struct {
    SwtArena arena;
    bool failed;
} SwtScratchMemory;

void *swt_scratch_take(SwtScratchMemory *scratch, size_t count, size_t size);
#define SWT_TAKE(scratch, pointer, count) ((pointer) = swt_scratch_take(scratch, count, sizeof *(pointer)))
