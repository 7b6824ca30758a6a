/* The types of kernel arguments. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { SWT_NUMBER_SIGNED, SWT_NUMBER_UNSIGNED, SWT_NUMBER_REAL } SwtNumberKind;

typedef struct {
    const char *name; /* in OpenCL C: "char" to "ulong", "half", "float", "double" */
    SwtNumberKind kind;
    size_t bytes;
} SwtScalarType;

/* `bool` is one uchar; `custom` is TypeSize lanes of uchar. */
typedef struct {
    const SwtScalarType *scalar;
    size_t lanes;        /* that hold data */
    size_t stored_lanes; /* equal to `lanes`, but OpenCL stores 3 as 4 */
} SwtType;

/* Reads the scalar at `memory`. */
double swt_scalar_load(const SwtScalarType *scalar, const void *memory);

/* The same without rounding: a long double holds every 64-bit integer. */
long double swt_scalar_load_exact(const SwtScalarType *scalar, const void *memory);

/* Writes the nearest value of a real type; an integer type drops the fraction. False when it is out of range.
 */
bool swt_scalar_store(const SwtScalarType *scalar, long double value, void *memory);

/* The same for many, and faster. They give up, with false, at a number that is out of range, at an integer
 * beyond 2^53, and at a fraction for an integer type unless it `drops_fractions`. */
bool swt_scalars_load(const SwtScalarType *scalar, const void *memory, size_t count, double *numbers);
bool swt_scalars_store(const SwtScalarType *scalar, const double *numbers, size_t count, bool drops_fractions,
                       void *memory);

/* NULL when OpenCL C has no such type. */
const SwtScalarType *swt_scalar_type(SwtNumberKind kind, size_t bytes);

/* Reads T1's names, such as "uint16" and "float4", and OpenCL's where T1 has no other use for them: "int4" is
 * a vector, but "int8" is one byte and "int32x8" is the vector. */
bool swt_type_parse(const char *name, SwtType *type);

size_t swt_type_bytes(SwtType type);
