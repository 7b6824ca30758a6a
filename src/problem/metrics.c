/* A formula reads the problem's scope, then a trial's own metrics, then the named ones before it. */
#include "problem/metrics.h"

#include "problem/reader.h"

#include <math.h>

enum { METRIC_LIMIT = 32 };

static SwtValue *bind_scope(const SwtDefinition *definition, const SwtChoice *config)
{
    const SwtFormulaScope *scope = &definition->scope;
    return g_renew(SwtValue, swt_scope_bind(scope, config),
                   scope->names->len + SWT_METRIC_COUNT + METRIC_LIMIT);
}

/* A formula that fails for the default, where all measurements are 1, is a mistake unless it divides by 0. */
static bool try_formula(const SwtReader *reader, const cJSON *json, const SwtFormula *formula)
{
    g_autofree SwtValue *variables =
        bind_scope(reader->definition, (SwtChoice *)reader->definition->start->data);
    for (size_t index = reader->definition->scope.names->len; index < formula->name_count; index++)
        variables[index] = (SwtValue){.kind = SWT_VALUE_REAL, .real = 1};
    SwtArena arena = {0};
    SwtValue value;
    SwtExpressionError cause;
    bool is_evaluated = swt_expression_evaluate(formula->expression, variables, &arena, &value, &cause);
    swt_arena_clear(&arena);
    if (is_evaluated)
        return (value.kind != SWT_VALUE_LIST && value.kind != SWT_VALUE_TEXT) ||
               swt_reader_fail(reader, json, "must give a number");
    return cause.division_by_zero ||
           swt_reader_fail(reader, json, "column %zu: %s", cause.column, cause.message);
}

static bool read_metric(const SwtReader *reader, const cJSON *json, SwtFormulaScope *scope, size_t index,
                        SwtNamedMetric *metrics)
{
    const cJSON *name = swt_reader_require(reader, json, "Name"),
                *expression = swt_member(json, "Expression");
    if (!name)
        return false;
    if (!*g_strstrip(name->valuestring) || strpbrk(name->valuestring, ",<>:\"\\"))
        return swt_reader_fail(reader, name, "a metric needs a name without any of , < > : \" \\");
    if (swt_scope_find(scope, name->valuestring) >= 0)
        return swt_reader_fail(reader, name, "the name '%s' is taken", name->valuestring);
    SwtNamedMetric *metric = &metrics[index];
    *metric =
        (SwtNamedMetric){swt_reader_keep_text(reader, name->valuestring), NULL,
                         swt_member_is(json, "Better", "Higher"), UINT64_C(1) << (SWT_METRIC_COUNT + index)};
    if (expression) {
        metric->formula = swt_formula_new(scope, expression->valuestring,
                                          swt_reader_place(reader, expression), NULL, reader->error);
        if (!metric->formula)
            return false;
        g_ptr_array_add(reader->definition->formulas, (void *)metric->formula);
        if (!try_formula(reader, expression, metric->formula))
            return false;
    }
    size_t first = reader->definition->scope.names->len;
    for (size_t source = 0; expression && source < SWT_METRIC_COUNT + index; source++)
        if (swt_formula_uses(metric->formula, first + source, first + source + 1))
            metric->sources |= source < SWT_METRIC_COUNT ? UINT64_C(1) << source
                                                         : metrics[source - SWT_METRIC_COUNT].sources;
    g_ptr_array_add(scope->names, (void *)metric->name);
    return true;
}

bool swt_read_metrics(const SwtReader *reader, const cJSON *list)
{
    SwtDefinition *definition = reader->definition;
    if (swt_item_count(list) > METRIC_LIMIT)
        return swt_reader_fail(reader, list, "more than %d metrics", METRIC_LIMIT);
    SwtNamedMetric *metrics = swt_definition_keep(definition, g_new0(SwtNamedMetric, swt_item_count(list)));
    definition->problem.metrics = metrics;
    g_autoptr(GPtrArray) names = g_ptr_array_copy(definition->scope.names, NULL, NULL);
    for (size_t metric = 0; metric < SWT_METRIC_COUNT; metric++)
        g_ptr_array_add(names, (void *)swt_metric_names[metric]);
    SWT_EACH_ITEM(json, list)
        if (!read_metric(reader, json, &(SwtFormulaScope){.names = names}, definition->problem.metric_count++,
                         metrics))
            return false;
    return true;
}

void swt_metrics_evaluate(const SwtProblem *problem, const SwtChoice *config, const SwtTrial *trial,
                          double *values)
{
    if (problem->metric_count == 0)
        return;
    size_t count = swt_definition_of(problem)->scope.names->len;
    g_autofree SwtValue *variables = bind_scope(swt_definition_of(problem), config);
    for (size_t metric = 0; metric < SWT_METRIC_COUNT; metric++)
        variables[count++] = (SwtValue){.kind = SWT_VALUE_REAL, .real = trial->metrics[metric]};
    for (size_t index = 0; index < problem->metric_count; index++) {
        const SwtFormula *formula = problem->metrics[index].formula;
        SwtArena arena = {0};
        SwtValue value;
        if (formula)
            values[index] = swt_formula_evaluate(formula, variables, &arena, &value, NULL)
                                ? swt_value_number(value)
                                : NAN;
        swt_arena_clear(&arena);
        variables[count++] = (SwtValue){.kind = SWT_VALUE_REAL, .real = values[index]};
    }
}

char *swt_metrics_json(const SwtProblem *problem, const double *values)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    for (size_t index = 0; index < problem->metric_count; index++)
        if (isfinite(values[index]))
            swt_json_add_number(json, problem->metrics[index].name, values[index]);
    return json->child ? cJSON_PrintUnformatted(json) : NULL;
}

double swt_metric_in_json(const char *json, const char *name)
{
    g_autoptr(cJSON) values = cJSON_Parse(json);
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(values, name));
}
