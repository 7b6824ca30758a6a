/* Answers every query by backtracking in the parameters' order. */
#include "space/space.h"

#include "expr/expression.h"

#include <string.h>

typedef struct {
    SwtExpression *expression;
    const char *text;
    size_t last; /* the last parameter that it reads */
} Condition;

struct SwtSpace {
    SwtArena arena, scratch;
    SwtParameter *parameters;
    size_t count, name_count;
    const char **names;
    SwtValue *variables;
    GArray *conditions;
    GHashTable *rows;
};

SwtSpace *swt_space_new(const SwtParameter *parameters, size_t parameter_count, const SwtConstant *constants,
                        size_t constant_count)
{
    SwtSpace *space = g_new0(SwtSpace, 1);
    space->count = parameter_count;
    space->name_count = parameter_count + constant_count;
    space->parameters = g_memdup2(parameters, parameter_count * sizeof *parameters);
    space->names = g_new(const char *, space->name_count);
    space->variables = g_new0(SwtValue, space->name_count);
    space->conditions = g_array_new(false, false, sizeof(Condition));
    for (size_t index = 0; index < space->name_count; index++) {
        const char *name =
            index < parameter_count ? parameters[index].name : constants[index - parameter_count].name;
        space->names[index] = swt_arena_text(&space->arena, name, strlen(name));
        SwtValue value = index < parameter_count
                             ? (SwtValue){.kind = SWT_VALUE_LIST,
                                          .list = {parameters[index].values, parameters[index].value_count}}
                             : constants[index - parameter_count].value;
        swt_value_copy(value, &space->arena, &space->variables[index]);
        if (index < parameter_count) {
            space->parameters[index].name = space->names[index];
            space->parameters[index].values = space->variables[index].list.items;
        }
    }
    return space;
}

SwtSpace *swt_space_new_listed(const SwtParameter *parameters, size_t parameter_count, const SwtChoice *rows,
                               size_t row_count)
{
    SwtSpace *space = swt_space_new(parameters, parameter_count, NULL, 0);
    space->rows = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (size_t row = 0; row < row_count; row++)
        g_hash_table_add(space->rows,
                         g_bytes_new(rows + row * parameter_count, parameter_count * sizeof *rows));
    return space;
}

void swt_space_free(SwtSpace *space)
{
    if (!space)
        return;
    for (guint index = 0; index < space->conditions->len; index++)
        swt_expression_free(g_array_index(space->conditions, Condition, index).expression);
    g_array_unref(space->conditions);
    g_clear_pointer(&space->rows, g_hash_table_unref);
    swt_arena_clear(&space->arena);
    g_free(space->parameters);
    g_free(space->names);
    g_free(space->variables);
    g_free(space);
}

bool swt_space_add_condition(SwtSpace *space, const char *expression, const char *place, GError **error)
{
    SwtExpressionError cause;
    Condition condition = {swt_expression_parse(expression, space->names, space->name_count, &cause),
                           swt_arena_text(&space->arena, expression, strlen(expression)), 0};
    if (!condition.expression)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: column %zu: %s", place, cause.column, cause.message);
    for (size_t index = 0; index < space->count; index++)
        if (swt_expression_uses(condition.expression, index))
            condition.last = index;
    g_array_append_val(space->conditions, condition);
    return true;
}

size_t swt_space_parameter_count(const SwtSpace *space)
{
    return space->count;
}

const SwtParameter *swt_space_parameters(const SwtSpace *space)
{
    return space->parameters;
}

const char *swt_space_broken_condition(SwtSpace *space, const SwtChoice *config)
{
    for (size_t index = 0; index < space->count; index++)
        space->variables[index] = space->parameters[index].values[config[index]];
    for (guint index = 0; index < space->conditions->len; index++) {
        const Condition *condition = &g_array_index(space->conditions, Condition, index);
        SwtValue result;
        SwtExpressionError cause;
        bool holds = swt_expression_evaluate(condition->expression, space->variables, &space->scratch,
                                             &result, &cause) &&
                     swt_value_truth(result);
        swt_arena_clear(&space->scratch);
        if (!holds)
            return condition->text;
    }
    if (!space->rows)
        return NULL;
    g_autoptr(GBytes) key = g_bytes_new_static(config, space->count * sizeof *config);
    return g_hash_table_contains(space->rows, key) ? NULL : "is a row of the table";
}

bool swt_space_valid(SwtSpace *space, const SwtChoice *config)
{
    return !swt_space_broken_condition(space, config);
}

double swt_space_combinations(const SwtSpace *space)
{
    double product = 1;
    for (size_t index = 0; index < space->count; index++)
        product *= space->parameters[index].value_count;
    return product;
}

bool swt_space_next(SwtSpace *space, SwtChoice *config)
{
    do {
        size_t index = space->count;
        while (index > 0 && ++config[index - 1] == space->parameters[index - 1].value_count)
            config[--index] = 0;
        if (index == 0)
            return false;
    } while (!swt_space_valid(space, config));
    return true;
}

bool swt_space_first(SwtSpace *space, SwtChoice *config)
{
    memset(config, 0, space->count * sizeof *config);
    return swt_space_valid(space, config) || swt_space_next(space, config);
}

SwtSpaceCount swt_space_count(SwtSpace *space, G_GNUC_UNUSED double seconds)
{
    if (space->rows || !space->conditions->len)
        return (SwtSpaceCount){space->rows ? g_hash_table_size(space->rows) : swt_space_combinations(space),
                               true};
    g_autofree SwtChoice *config = g_new0(SwtChoice, space->count + 1);
    SwtSpaceCount count = {.exact = true};
    for (bool more = swt_space_first(space, config); more; more = swt_space_next(space, config))
        count.valid++;
    return count;
}

bool swt_space_sample(SwtSpace *space, GRand *random, SwtChoice *config)
{
    for (int attempt = 0; attempt < 100000; attempt++) {
        for (size_t index = 0; index < space->count; index++)
            config[index] = g_rand_int_range(random, 0, space->parameters[index].value_count);
        if (swt_space_valid(space, config))
            return true;
    }
    return swt_space_first(space, config);
}

bool swt_space_repair(SwtSpace *space, GRand *random, SwtChoice *config)
{
    g_autofree SwtChoice *start = g_memdup2(config, space->count * sizeof *config);
    for (int attempt = 0; attempt < 200 && space->count; attempt++) {
        if (swt_space_valid(space, config))
            return true;
        memcpy(config, start, space->count * sizeof *config);
        for (int change = 0; change <= attempt / 30; change++) {
            size_t index = g_rand_int_range(random, 0, space->count);
            config[index] = g_rand_int_range(random, 0, space->parameters[index].value_count);
        }
    }
    return swt_space_sample(space, random, config);
}

bool swt_space_check(SwtSpace *space, GError **error)
{
    g_autofree SwtChoice *config = g_new0(SwtChoice, space->count + 1);
    return swt_space_first(space, config) ||
           swt_fail(error, SWT_ERROR_NO_ANSWER, "no configuration meets the conditions");
}
