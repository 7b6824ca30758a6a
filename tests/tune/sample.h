/* Small problems for tests of tuning: the kernel k(out, in) with the parameter V. */
#pragma once

#include "tests/support/command.h"

/* Every field may be left out. JSON is written with single quotes. */
typedef struct {
    const char *body;      /* of the kernel; it has i, n and x = in[i]. Default: out[i] = x */
    const char *prelude;   /* source in front of the kernel */
    const char *values;    /* of V. Default: [0, 1, 2, 3], whose first is the Default */
    const char *parameter; /* another parameter, as JSON */
    const char *type;      /* of out. Default: float */
    const char *access;    /* of out. Default: WriteOnly */
    const char *input;     /* how `in` is filled, as JSON members. Default: standard normal */
    const char *group;     /* Default: 16 */
    const char *extra;     /* members of KernelSpecification, as JSON */
    const char *condition;
    unsigned size; /* Default: 256 */
} Sample;

/* Writes p.json and k.cl. */
void sample_write(Sample sample);

/* Tunes p.json exhaustively, and asserts success. */
const TestResult *sample_tune(const char *options);

/* Asserts the trials' statuses, separated by spaces, and that the best, if any, is one that is ok. */
void sample_assert_statuses(const TestResult *result, const char *statuses);

/* Asserts that the mock driver saw a processor being timed, and nothing else at work meanwhile. */
void sample_assert_undisturbed(void);

/* Sets a variable of the environment until the test ends. */
void sample_set_variable(const char *name, const char *value);

/* Preloads the mock driver, with a fault, until the test ends. */
void sample_mock(const char *fault);

/* How often `text` stands in the sources that the mock driver logged to built.txt. */
guint sample_count_built(const char *text);
