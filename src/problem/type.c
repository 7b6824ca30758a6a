#include "problem/type.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00, HALF_ONE_STEP = 0x400 };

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
    double size = exponent == 0    ? ldexp(fraction, -24)
                  : exponent == 31 ? (fraction ? NAN : INFINITY)
                                   : ldexp(HALF_ONE_STEP + fraction, exponent - 25);
    return half & HALF_SIGN ? -size : size;
}

static uint16_t half_from_double(double value)
{
    if (isnan(value))
        return HALF_NAN;
    double size = fmin(fabs(value), 0x1p16); /* which encodes as infinity */
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    int steps = (int)nearbyint(ldexp(size, 10 - exponent));
    return (signbit(value) ? HALF_SIGN : 0) | ((exponent + 14) * HALF_ONE_STEP + steps);
}

long double swt_scalar_load_exact(const SwtScalarType *scalar, const void *memory)
{
    Scalar in = {0};
    size_t bytes = scalar->bytes;
    memcpy(&in, memory, bytes);
    if (scalar->kind == SWT_NUMBER_REAL)
        return bytes == 2 ? half_to_double(in.u16) : bytes == 4 ? in.single : in.real;
    if (scalar->kind == SWT_NUMBER_UNSIGNED)
        return bytes == 1 ? in.u8 : bytes == 2 ? in.u16 : bytes == 4 ? in.u32 : in.u64;
    return bytes == 1   ? (int8_t)in.u8
           : bytes == 2 ? (int16_t)in.u16
           : bytes == 4 ? (int32_t)in.u32
                        : (int64_t)in.u64;
}

double swt_scalar_load(const SwtScalarType *scalar, const void *memory)
{
    return (double)swt_scalar_load_exact(scalar, memory);
}

static bool encode_real(size_t bytes, double value, Scalar *out)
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
    uint64_t bits = is_signed ? (uint64_t)(int64_t)value : (uint64_t)value;
    *out = scalar->bytes == 1   ? (Scalar){.u8 = bits}
           : scalar->bytes == 2 ? (Scalar){.u16 = bits}
           : scalar->bytes == 4 ? (Scalar){.u32 = bits}
                                : (Scalar){.u64 = bits};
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
