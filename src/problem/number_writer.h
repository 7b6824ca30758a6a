/* Writes many numbers in a buffer's type, on all cores. They pass through doubles a block at a time, which is
 * several times as fast as storing each exactly. */
#pragma once

#include "base/error.h"
#include "problem/type.h"

/* Both functions give `count` numbers, from number `first` on. */
typedef struct {
    /* False when one has no exact double, or is at fault. */
    bool (*load)(const void *data, size_t first, size_t count, double *numbers);
    /* For a block that did not load, or does not fit: stores each as `scalar`, or says what is wrong. */
    bool (*store_exactly)(const void *data, size_t first, size_t count, const SwtScalarType *scalar,
                          char *lanes, GError **error);
    const void *data;
    bool drops_fractions; /* where the type is an integer; otherwise they do not fit */
} SwtLaneSource;

/* Writes `count` numbers to the lanes that hold data, and 0 to those that pad. Only checks when `memory` is
 * NULL. The error is that of the first number at fault. */
bool swt_lanes_write(const SwtLaneSource *source, SwtType type, size_t count, void *memory, GError **error);
