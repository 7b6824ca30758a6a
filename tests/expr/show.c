#include "tests/expr/show.h"

#include <glib.h>

const char test_variables[] = "A = 6; B = -4; X = 2.5; Z = 0; MODE = 'fast'; ProblemSize = [100, 30]";

static void show(SwtValue value, GString *text)
{
    char buffer[SWT_NUMBER_TEXT_SIZE];
    if (value.kind == SWT_VALUE_LIST) {
        g_string_append_c(text, '[');
        for (size_t item = 0; item < value.list.count; item++)
            show(value.list.items[item], g_string_append(text, item ? ", " : ""));
        g_string_append_c(text, ']');
    } else if (value.kind == SWT_VALUE_BOOLEAN) {
        g_string_append(text, value.integer ? "True" : "False");
    } else {
        g_string_append_printf(text, value.kind == SWT_VALUE_TEXT ? "'%s'" : "%s",
                               swt_value_text(value, buffer));
    }
}

char *test_evaluate(const char *text)
{
    static const char *const names[] = {"A", "B", "X", "Z", "MODE", "ProblemSize"};
    static const SwtValue sizes[] = {{.integer = 100}, {.integer = 30}};
    static const SwtValue variables[] = {
        {.integer = 6},
        {.integer = -4},
        {.kind = SWT_VALUE_REAL, .real = 2.5},
        {.integer = 0},
        {.kind = SWT_VALUE_TEXT, .text = "fast"},
        {.kind = SWT_VALUE_LIST, .list = {sizes, G_N_ELEMENTS(sizes)}},
    };
    GString *shown = g_string_new(NULL);
    SwtArena arena = {0};
    SwtValue result;
    SwtExpressionError error;
    SwtExpression *expression = swt_expression_parse(text, names, G_N_ELEMENTS(names), &error);
    if (expression && swt_expression_evaluate(expression, variables, &arena, &result, &error))
        show(result, shown);
    else
        g_string_printf(shown, "error: %zu: %s", error.column, error.message);
    swt_expression_free(expression);
    swt_arena_clear(&arena);
    return g_string_free(shown, false);
}
