#include "problem/formula.h"

#include <math.h>

void swt_scope_add(SwtFormulaScope *scope, const char *name, SwtValue value)
{
    g_ptr_array_add(scope->names, (void *)name);
    g_array_append_val(scope->values, value);
}

int swt_scope_find(const SwtFormulaScope *scope, const char *name)
{
    unsigned position = 0;
    return g_ptr_array_find_with_equal_func(scope->names, name, g_str_equal, &position) ? (int)position : -1;
}

SwtValue swt_scope_value(const SwtFormulaScope *scope, size_t position)
{
    return g_array_index(scope->values, SwtValue, position);
}

SwtValue *swt_scope_bind(const SwtFormulaScope *scope, const SwtChoice *config)
{
    SwtValue *variables = g_new0(SwtValue, scope->values->len + 1);
    for (size_t i = 0; i < scope->values->len; i++) {
        SwtValue value = swt_scope_value(scope, i);
        variables[i] = config && i < scope->parameter_count ? value.list.items[config[i]] : value;
    }
    return variables;
}

static bool report(const char *place, const SwtExpressionError *cause, GError **error)
{
    return swt_fail(error, SWT_ERROR_INPUT, "%s: column %zu: %s", place, cause->column, cause->message);
}

SwtFormula *swt_formula_new(const SwtFormulaScope *scope, const char *text, const char *place,
                            const char *extra_name, GError **error)
{
    size_t count = scope->names->len;
    g_autofree const char **names = g_new(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = g_strcmp0(scope->names->pdata[i], extra_name) == 0 ? "" : scope->names->pdata[i];
    names[count] = extra_name;
    SwtExpressionError cause;
    SwtExpression *expression = swt_expression_parse(text, names, count + (extra_name != NULL), &cause);
    if (!expression) {
        report(place, &cause, error);
        return NULL;
    }
    SwtFormula *formula = g_new(SwtFormula, 1);
    *formula = (SwtFormula){g_strstrip(g_strdup(text)), g_strdup(place), expression, count};
    return formula;
}

void swt_formula_free(SwtFormula *formula)
{
    swt_expression_free(formula->expression);
    g_free(formula->text);
    g_free(formula->place);
    g_free(formula);
}

bool swt_formula_uses(const SwtFormula *formula, size_t first, size_t end)
{
    for (size_t i = first; i < MIN(end, formula->name_count); i++)
        if (swt_expression_uses(formula->expression, i))
            return true;
    return false;
}

bool swt_formula_evaluate(const SwtFormula *formula, const SwtValue *variables, SwtArena *arena,
                          SwtValue *value, GError **error)
{
    SwtExpressionError cause;
    return swt_expression_evaluate(formula->expression, variables, arena, value, &cause) ||
           report(formula->place, &cause, error);
}

bool swt_formula_count(const SwtFormula *formula, const SwtValue *variables, size_t *count, GError **error)
{
    SwtArena arena = {0};
    SwtValue value;
    bool evaluated = swt_formula_evaluate(formula, variables, &arena, &value, error);
    swt_arena_clear(&arena);
    if (!evaluated)
        return false;
    double number = swt_value_number(value);
    if (!(number >= 1 && number <= SWT_COUNT_LIMIT && number == floor(number))) {
        char text[SWT_NUMBER_TEXT_SIZE];
        return swt_fail(error, SWT_ERROR_INPUT, "%s: %s is not a whole number from 1 to 2**48",
                        formula->place,
                        value.kind == SWT_VALUE_LIST   ? "a list"
                        : value.kind == SWT_VALUE_TEXT ? "a text"
                                                       : swt_value_text(value, text));
    }
    *count = (size_t)number;
    return true;
}

bool swt_formula_is_zero(const SwtFormula *formula, const SwtValue *variables)
{
    SwtArena arena = {0};
    SwtValue value;
    bool gives_zero =
        swt_formula_evaluate(formula, variables, &arena, &value, NULL) && swt_value_number(value) == 0;
    swt_arena_clear(&arena);
    return gives_zero;
}
