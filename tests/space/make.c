#include "tests/space/make.h"

#include "base/expression/expression.h"

static SwtValue evaluate(const char *text, SwtArena *arena)
{
    SwtExpressionError cause;
    SwtValue list;
    SwtExpression *expression = swt_expression_parse(text, NULL, 0, &cause);
    g_assert_true(expression && swt_expression_evaluate(expression, NULL, arena, &list, &cause));
    g_assert_true(swt_value_copy(list, arena, &list));
    swt_expression_free(expression);
    return list;
}

SwtSpace *test_space(const char *values, const char *conditions, GError **error)
{
    g_auto(GStrv) lists = g_strsplit(values, ";", -1);
    guint count = g_strv_length(lists);
    g_autofree SwtParameter *parameters = g_new0(SwtParameter, count + 1);
    SwtArena arena = {0};
    for (guint index = 0; index < count; index++) {
        SwtValue list = evaluate(lists[index], &arena);
        parameters[index] =
            (SwtParameter){.name = swt_arena_text(&arena, &"abcdefghijklmnopqrstuvwxyz"[index], 1),
                           .values = list.list.items,
                           .value_count = list.list.count};
    }
    g_autoptr(SwtSpace) space = swt_space_new(parameters, count, &(SwtConstant){"N", {.integer = 24}}, 1);
    swt_arena_clear(&arena);
    g_auto(GStrv) texts = g_strsplit(conditions, ";", -1);
    for (guint index = 0; texts[index]; index++) {
        g_autofree char *place = g_strdup_printf("Conditions[%u]", index);
        if (!swt_space_add_condition(space, g_strchug(texts[index]), place, error))
            return NULL;
    }
    return g_steal_pointer(&space);
}
