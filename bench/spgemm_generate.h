/* Operands that are made from their names, the same each time. Values are uniform in [0, 1). */
#pragma once

#include "kernels/spgemm/matrix.h"

typedef struct {
    SwtSparseMatrix *a, *b; /* `b` is NULL unless the kind has its own */
} Operands;

/* The kinds and their numbers, for a help text. Free it. */
char *describe_kinds(void);

/* `name` is KIND:NUMBER:...; `a` is NULL for any other name. */
Operands generate_operands(const char *name);
