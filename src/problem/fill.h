/* The ways to fill a buffer. */
#pragma once

#include "problem/data_file.h"
#include "problem/formula.h"

typedef struct {
    enum { SWT_FILL_CONSTANT, SWT_FILL_RANDOM, SWT_FILL_GENERATOR, SWT_FILL_FILE } kind;
    void *element;
    uint64_t seed;
    long double bound;           /* as swt_random_fill takes it */
    const SwtFormula *generator; /* its last name is the index */
    SwtDataFile file;
} SwtFill;

/* Fails for a text or a list. */
bool swt_value_exact(SwtValue value, long double *number, GError **error);

/* Writes one element: a number for all lanes, or a list with one for each. Integer types take no fractions.
 */
bool swt_element_store(SwtType type, SwtValue value, void *element, GError **error);

/* The same for one lane. */
bool swt_lane_store(const SwtScalarType *scalar, long double number, void *lane, GError **error);

/* Runs a generator for the lane with this index, which counts data lanes from the start of the buffer. */
bool swt_fill_generate(const SwtFormula *generator, SwtValue *variables, const SwtScalarType *scalar,
                       size_t index, void *lane, GError **error);

bool swt_fill_write(const SwtFill *fill, const SwtFormulaScope *scope, SwtType type, void *memory,
                    size_t bytes, GError **error);
