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
    size_t stored_lanes; /* 4 where `lanes` is 3, else equal to it */
} SwtType;

/* Reads the scalar at `memory`. */
double swt_scalar_load(const SwtScalarType *scalar, const void *memory);
