#include "problem/type.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00, HALF_ONE_STEP = 0x400 };

#define EXACT_LIMIT 0x1p53
#define SPECIALISED static inline __attribute__((always_inline))

static const struct {
    const char *t1_name;
    SwtScalarType type;
} TYPES[] = {
    {"int8", {"char", SWT_NUMBER_SIGNED, 1}},   {"uint8", {"uchar", SWT_NUMBER_UNSIGNED, 1}},
    {"int16", {"short", SWT_NUMBER_SIGNED, 2}}, {"uint16", {"ushort", SWT_NUMBER_UNSIGNED, 2}},
    {"int32", {"int", SWT_NUMBER_SIGNED, 4}},   {"uint32", {"uint", SWT_NUMBER_UNSIGNED, 4}},
    {"int64", {"long", SWT_NUMBER_SIGNED, 8}},  {"uint64", {"ulong", SWT_NUMBER_UNSIGNED, 8}},
    {"half", {"half", SWT_NUMBER_REAL, 2}},     {"float", {"float", SWT_NUMBER_REAL, 4}},
    {"double", {"double", SWT_NUMBER_REAL, 8}},
};

typedef union {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float single;
    double real;
} Scalar;

static double half_to_double(uint16_t half)
{
    int exponent = (half & HALF_INFINITY) / HALF_ONE_STEP, fraction = half % HALF_ONE_STEP;
    double size = exponent == 0    ? fraction * 0x1p-24
                  : exponent == 31 ? (fraction ? NAN : INFINITY)
                                   : (double)((int64_t)(HALF_ONE_STEP + fraction) << exponent) * 0x1p-25;
    return half & HALF_SIGN ? -size : size;
}

static inline uint16_t half_from_double(double value)
{
    enum { FRACTION_BITS = 52, BIAS = 1023, LEAST_EXPONENT = BIAS - 14 };
    if (isnan(value))
        return HALF_NAN;
    Scalar size = {.real = MIN(fabs(value), 0x1p16)}; /* which encodes as infinity */
    uint64_t exponent = MAX(size.u64 >> FRACTION_BITS, LEAST_EXPONENT);
    /* The last place of `base` is the half's, so the addition rounds as a half does. */
    Scalar base = {.u64 = (exponent + FRACTION_BITS - 10) << FRACTION_BITS},
           sum = {.real = base.real + size.real};
    return (signbit(value) ? HALF_SIGN : 0) |
           ((exponent - LEAST_EXPONENT) * HALF_ONE_STEP + sum.u64 - base.u64);
}

SPECIALISED double decode_real(size_t bytes, Scalar in)
{
    return bytes == 2 ? half_to_double(in.u16) : bytes == 4 ? in.single : in.real;
}

/* An unsigned number of 64 bits wraps. */
SPECIALISED int64_t decode_integer(SwtNumberKind kind, size_t bytes, Scalar in)
{
    if (bytes == 8)
        return (int64_t)in.u64;
    if (kind == SWT_NUMBER_UNSIGNED)
        return bytes == 1 ? in.u8 : bytes == 2 ? in.u16 : in.u32;
    return bytes == 1 ? (int8_t)in.u8 : bytes == 2 ? (int16_t)in.u16 : (int32_t)in.u32;
}

SPECIALISED Scalar low_bytes(size_t bytes, uint64_t bits)
{
    return bytes == 1   ? (Scalar){.u8 = bits}
           : bytes == 2 ? (Scalar){.u16 = bits}
           : bytes == 4 ? (Scalar){.u32 = bits}
                        : (Scalar){.u64 = bits};
}

long double swt_scalar_load_exact(const SwtScalarType *scalar, const void *memory)
{
    Scalar in = {0};
    memcpy(&in, memory, scalar->bytes);
    if (scalar->kind == SWT_NUMBER_REAL)
        return decode_real(scalar->bytes, in);
    int64_t integer = decode_integer(scalar->kind, scalar->bytes, in);
    return scalar->kind == SWT_NUMBER_UNSIGNED ? (long double)(uint64_t)integer : (long double)integer;
}

double swt_scalar_load(const SwtScalarType *scalar, const void *memory)
{
    return (double)swt_scalar_load_exact(scalar, memory);
}

SPECIALISED bool encode_real(size_t bytes, double value, Scalar *out)
{
    if (bytes == 2) {
        out->u16 = half_from_double(value);
        return (out->u16 & ~HALF_SIGN) != HALF_INFINITY || isinf(value);
    }
    if (bytes == 4) {
        out->single = (float)value;
        return !isinf(out->single) || isinf(value);
    }
    out->real = value;
    return true;
}

static bool encode_integer(const SwtScalarType *scalar, long double value, Scalar *out)
{
    bool is_signed = scalar->kind == SWT_NUMBER_SIGNED;
    long double half_range = UINT64_C(1) << (8 * scalar->bytes - 1);
    if (!(is_signed ? value > -half_range - 1 && value < half_range : value > -1 && value < 2 * half_range))
        return false;
    *out = low_bytes(scalar->bytes, is_signed ? (uint64_t)(int64_t)value : (uint64_t)value);
    return true;
}

bool swt_scalar_store(const SwtScalarType *scalar, long double value, void *memory)
{
    Scalar out = {0};
    bool fits = scalar->kind == SWT_NUMBER_REAL ? encode_real(scalar->bytes, (double)value, &out)
                                                : encode_integer(scalar, value, &out);
    memcpy(memory, &out, scalar->bytes);
    return fits;
}

/* Calls `function` with a scalar's kind and size as constants, so that each type gets a loop of its own. */
#define BY_SIZE(function, kind, bytes, ...)                                     \
    ((bytes) == 1 && (kind) != SWT_NUMBER_REAL ? function(kind, 1, __VA_ARGS__) \
     : (bytes) == 2                            ? function(kind, 2, __VA_ARGS__) \
     : (bytes) == 4                            ? function(kind, 4, __VA_ARGS__) \
                                               : function(kind, 8, __VA_ARGS__))
#define BY_TYPE(function, scalar, ...)                                                                    \
    ((scalar)->kind == SWT_NUMBER_REAL ? BY_SIZE(function, SWT_NUMBER_REAL, (scalar)->bytes, __VA_ARGS__) \
     : (scalar)->kind == SWT_NUMBER_SIGNED                                                                \
         ? BY_SIZE(function, SWT_NUMBER_SIGNED, (scalar)->bytes, __VA_ARGS__)                             \
         : BY_SIZE(function, SWT_NUMBER_UNSIGNED, (scalar)->bytes, __VA_ARGS__))

SPECIALISED bool load_all(SwtNumberKind kind, size_t bytes, const char *memory, size_t count, double *numbers)
{
    bool is_exact = true;
    for (size_t i = 0; i < count; i++) {
        Scalar in = {0};
        memcpy(&in, memory + i * bytes, bytes);
        numbers[i] =
            kind == SWT_NUMBER_REAL ? decode_real(bytes, in) : (double)decode_integer(kind, bytes, in);
        if (kind != SWT_NUMBER_REAL && bytes == 8)
            is_exact &= fabs(numbers[i]) < EXACT_LIMIT && (kind == SWT_NUMBER_SIGNED || numbers[i] >= 0);
    }
    return is_exact;
}

bool swt_scalars_load(const SwtScalarType *scalar, const void *memory, size_t count, double *numbers)
{
    return BY_TYPE(load_all, scalar, memory, count, numbers);
}

SPECIALISED bool store_all(SwtNumberKind kind, size_t bytes, const double *numbers, size_t count,
                           bool drops_fractions, char *memory)
{
    double above = MIN(ldexp(1, 8 * (int)bytes - (kind == SWT_NUMBER_SIGNED)), EXACT_LIMIT);
    double below = kind == SWT_NUMBER_SIGNED ? -above - 1 : -1;
    for (size_t i = 0; i < count; i++) {
        double number = numbers[i];
        Scalar out = {0};
        if (kind == SWT_NUMBER_REAL) {
            if (!encode_real(bytes, number, &out))
                return false;
        } else if (number > below && number < above &&
                   (drops_fractions || (double)(int64_t)number == number)) {
            out = low_bytes(bytes, (int64_t)number);
        } else {
            return false;
        }
        memcpy(memory + i * bytes, &out, bytes);
    }
    return true;
}

bool swt_scalars_store(const SwtScalarType *scalar, const double *numbers, size_t count, bool drops_fractions,
                       void *memory)
{
    return BY_TYPE(store_all, scalar, numbers, count, drops_fractions, memory);
}

const SwtScalarType *swt_scalar_type(SwtNumberKind kind, size_t bytes)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        if (TYPES[i].type.kind == kind && TYPES[i].type.bytes == bytes)
            return &TYPES[i].type;
    return NULL;
}

static bool is_spelled(const char *name, const char *scalar, const char *separator, size_t lanes)
{
    char spelling[32];
    g_snprintf(spelling, sizeof spelling, "%s%s%zu", scalar, separator, lanes);
    return g_ascii_strcasecmp(name, lanes == 1 ? scalar : spelling) == 0;
}

bool swt_type_parse(const char *name, SwtType *type)
{
    static const size_t LANES[] = {1, 2, 3, 4, 8, 16}; /* scalars first, for the sake of "int8" */
    static const char *const SYNONYMS[][2] = {{"bool", "uint8"}, {"float32", "float"}, {"float64", "double"}};
    for (size_t i = 0; i < G_N_ELEMENTS(SYNONYMS); i++)
        if (g_ascii_strcasecmp(name, SYNONYMS[i][0]) == 0)
            name = SYNONYMS[i][1];
    for (const size_t *lanes = LANES; lanes < LANES + G_N_ELEMENTS(LANES); lanes++) {
        for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++) {
            if (is_spelled(name, TYPES[i].t1_name, "x", *lanes) ||
                is_spelled(name, TYPES[i].type.name, "", *lanes)) {
                *type = (SwtType){&TYPES[i].type, *lanes, *lanes == 3 ? 4 : *lanes};
                return true;
            }
        }
    }
    return false;
}

size_t swt_type_bytes(SwtType type)
{
    return type.scalar->bytes * type.stored_lanes;
}
