/* The expressions of a T1 file, and the names that they can read. Messages start with the formula's place. */
#pragma once

#include "base/error.h"
#include "base/expression/expression.h"
#include "base/parameter.h"

/* The file's parameters come first, each bound to its whole list of values; constants follow. */
typedef struct {
    GPtrArray *names;
    GArray *values;
    size_t parameter_count;
} SwtFormulaScope;

typedef struct {
    char *text, *place;
    SwtExpression *expression;
    size_t name_count; /* that the scope had when it was parsed */
} SwtFormula;

/* Borrows the name and the value. */
void swt_scope_add(SwtFormulaScope *scope, const char *name, SwtValue value);

/* The position of a name, or -1. */
int swt_scope_find(const SwtFormulaScope *scope, const char *name);

SwtValue swt_scope_value(const SwtFormulaScope *scope, size_t position);

/* The scope's values, with room for one more. With a `config`, each parameter has its current value. */
SwtValue *swt_scope_bind(const SwtFormulaScope *scope, const SwtChoice *config);

/* `extra_name`, unless NULL, follows the scope's names and hides its namesake. */
SwtFormula *swt_formula_new(const SwtFormulaScope *scope, const char *text, const char *place,
                            const char *extra_name, GError **error);
void swt_formula_free(SwtFormula *formula);

/* Whether it reads one of the names at positions `first` to `end` - 1. */
bool swt_formula_uses(const SwtFormula *formula, size_t first, size_t end);

bool swt_formula_evaluate(const SwtFormula *formula, const SwtValue *variables, SwtArena *arena,
                          SwtValue *value, GError **error);

#define SWT_COUNT_LIMIT (UINT64_C(1) << 48)

/* Evaluates to a whole number from 1 to SWT_COUNT_LIMIT. */
bool swt_formula_count(const SwtFormula *formula, const SwtValue *variables, size_t *count, GError **error);

bool swt_formula_is_zero(const SwtFormula *formula, const SwtValue *variables);
