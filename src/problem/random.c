#include "problem/random.h"

#include <glib.h>
#include <math.h>

/* The normal curve is covered by LAYERS strips of equal area (Marsaglia and Tsang's ziggurat). */
enum { LAYERS = 256 };
#define TAIL_START 3.6541528853610088
#define LAYER_AREA 0.00492867323399

static double widths[LAYERS + 1], heights[LAYERS + 1];

/* Number `position` of the SplitMix64 generator that starts in `state`. */
static inline uint64_t random_bits(uint64_t state, uint64_t position)
{
    uint64_t bits = state + (position + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* In [0, 1), with as many bits as a type of this precision holds. */
static inline double unit(uint64_t bits, int precision)
{
    return (double)(int64_t)(bits >> (64 - precision)) * (1.0 / (double)(INT64_C(1) << precision));
}

static double curve(double x)
{
    return exp(-x * x / 2);
}

static void *make_layers(G_GNUC_UNUSED void *nothing)
{
    widths[0] = LAYER_AREA / curve(TAIL_START);
    widths[1] = TAIL_START;
    for (int i = 2; i < LAYERS; i++)
        widths[i] = sqrt(-2 * log(LAYER_AREA / widths[i - 1] + curve(widths[i - 1])));
    for (int i = 0; i <= LAYERS; i++)
        heights[i] = curve(widths[i]);
    return NULL;
}

static double tail(uint64_t bits)
{
    for (uint64_t draw = 0;; draw += 2) {
        double x = -log(1 - unit(random_bits(bits, draw), 53)) / TAIL_START;
        if (-2 * log(1 - unit(random_bits(bits, draw + 1), 53)) >= x * x)
            return TAIL_START + x;
    }
}

static inline double normal(uint64_t bits)
{
    for (;; bits = random_bits(bits, 1)) {
        size_t layer = bits % LAYERS;
        double x = (2 * unit(bits, 53) - 1) * widths[layer];
        if (G_LIKELY(fabs(x) < widths[layer + 1]))
            return x;
        if (layer == 0)
            return copysign(tail(bits), x);
        double low = heights[layer], high = heights[layer + 1];
        if (low + unit(random_bits(bits, 0), 53) * (high - low) < curve(x))
            return x;
    }
}

static inline double real(uint64_t bits, double bound, int precision)
{
    return bound == 0 ? normal(bits) : bound * unit(bits, precision);
}

static void fill_integers(const SwtScalarType *scalar, uint64_t state, long double bound, size_t first,
                          size_t end, void *memory)
{
    unsigned __int128 range = (unsigned __int128)ceill(fabsl(bound));
    for (size_t i = first; i < end; i++) {
        uint64_t size = (random_bits(state, i) * range) >> 64, value = bound < 0 ? -size : size;
        if (scalar->bytes == 1)
            ((uint8_t *)memory)[i] = value;
        else if (scalar->bytes == 2)
            ((uint16_t *)memory)[i] = value;
        else if (scalar->bytes == 4)
            ((uint32_t *)memory)[i] = value;
        else
            ((uint64_t *)memory)[i] = value;
    }
}

static void fill_halves(const SwtScalarType *scalar, uint64_t state, double bound, size_t first, size_t end,
                        uint16_t *memory)
{
    double numbers[256];
    for (size_t count = 0; first < end; first += count) {
        count = MIN(G_N_ELEMENTS(numbers), end - first);
        for (size_t i = 0; i < count; i++)
            numbers[i] = real(random_bits(state, first + i), bound, 11);
        swt_scalars_store(scalar, numbers, count, false, memory + first);
    }
}

void swt_random_fill(const SwtScalarType *scalar, uint64_t seed, long double bound, size_t first, size_t end,
                     void *memory)
{
    static GOnce layers_made = G_ONCE_INIT;
    g_once(&layers_made, make_layers, NULL);
    uint64_t state = random_bits(seed, 0);
    double real_bound = (double)bound;
    if (scalar->kind != SWT_NUMBER_REAL)
        fill_integers(scalar, state, bound, first, end, memory);
    else if (scalar->bytes == sizeof(float))
        for (size_t i = first; i < end; i++)
            ((float *)memory)[i] = (float)real(random_bits(state, i), real_bound, 24);
    else if (scalar->bytes == sizeof(double))
        for (size_t i = first; i < end; i++)
            ((double *)memory)[i] = real(random_bits(state, i), real_bound, 53);
    else
        fill_halves(scalar, state, real_bound, first, end, memory);
}
