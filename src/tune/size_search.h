/* Finds on which sizes a configuration is right, by asking about a few small ones. Runs nothing itself. */
#pragma once

#include "predict/learning/predictor.h"

typedef enum {
    SWT_SIZE_RIGHT,
    SWT_SIZE_WRONG,   /* it failed, or disagreed with another configuration */
    SWT_SIZE_UNKNOWN, /* it is ruled out there, or nothing can verify it */
} SwtSizeVerdict;

typedef struct {
    uint64_t tuned; /* the extent at which it is known to be right */
    uint64_t tile;  /* the most elements that it may take at once */
    uint64_t step;  /* a divisor of `tuned` that all its tiles are likely to divide */
} SwtSizeAxis;

typedef struct {
    SwtSizeAxis axes[SWT_MOST_AXES];
    size_t axis_count;
    bool tries_larger; /* than the tuned size */
    SwtSizeVerdict (*verify)(void *context, const uint64_t *size);
    void *context;
} SwtSizeQuery;

/* The coverage of predict/lookup/coverage.h. It holds for the tuned size, and for none that was found wrong.
 */
char *swt_size_search(const SwtSizeQuery *query);
