/* The functions that expressions can call. */
#pragma once

#include "base/expression/frame.h"

typedef struct {
    SwtFrame *frame;
    const SwtNode *node;
    const SwtValue *arguments;
    size_t count;
} SwtCall;

struct SwtFunction {
    const char *name;
    unsigned fewest_arguments, most_arguments;
    SwtOperand (*call)(const SwtCall *call);
    double (*real)(double); /* the libc function behind it, if there is one */
};

/* NULL when there is none of that name. */
const SwtFunction *swt_function_find(const char *name);

/* The function that `name` probably means, or NULL. */
const char *swt_function_nearest(const char *name);

/* The greatest common divisor; that of 0 and n is n. */
uint64_t swt_common_divisor(uint64_t left, uint64_t right);
