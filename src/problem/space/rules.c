#include "problem/space/rules.h"

#include <math.h>
#include <string.h>

enum { PROBES = 256, PROBE_STEPS = 2000000 };

static void free_condition(gpointer data)
{
    SwtCondition *condition = data;
    swt_expression_free(condition->expression);
    g_free(condition->text);
    g_free(condition->place);
    g_free(condition);
}

static void free_rule(gpointer data)
{
    SwtRule *rule = data;
    g_array_unref(rule->parameters);
    g_free(rule);
}

static SwtValue keep(SwtRules *rules, SwtValue value)
{
    if (!swt_value_copy(value, &rules->arena, &value))
        g_error("out of memory");
    return value;
}

static void add_name(SwtRules *rules, const char *name, SwtValue value)
{
    rules->names[rules->name_count] = keep(rules, swt_operand_value(swt_text(name))).text;
    rules->bounds[rules->name_count] = swt_bounds_of(swt_operand(&value));
    rules->variables[rules->name_count++] = value;
}

static void add_parameter(SwtRules *rules, SwtParameter parameter)
{
    size_t index = rules->parameter_count++;
    parameter.values =
        keep(rules, swt_operand_value(swt_list(parameter.values, parameter.value_count))).list.items;
    add_name(rules, parameter.name, parameter.values[0]);
    parameter.name = rules->names[index];
    bool rises = true, falls = true;
    for (const SwtValue *value = parameter.values + 1; value < parameter.values + parameter.value_count;
         value++) {
        double step = swt_value_number(value[0]) - swt_value_number(value[-1]);
        rises &= step > 0;
        falls &= step < 0;
        rules->bounds[index] = swt_bounds_union(rules->bounds[index], swt_bounds_of(swt_operand(value)));
    }
    rules->is_monotonic[index] = (rises || falls) && rules->bounds[index].kind != SWT_BOUNDS_UNKNOWN;
    rules->parameters[index] = parameter;
}

SwtRules *swt_rules_new(const SwtParameter *parameters, size_t parameter_count, const SwtConstant *constants,
                        size_t constant_count)
{
    size_t name_count = parameter_count + constant_count;
    SwtRules *rules = g_new(SwtRules, 1);
    *rules = (SwtRules){
        .parameters = g_new(SwtParameter, parameter_count),
        .is_monotonic = g_new(bool, parameter_count),
        .names = g_new(const char *, name_count),
        .variables = g_new(SwtValue, name_count),
        .bounds = g_new(SwtBounds, name_count),
        .conditions = g_ptr_array_new_with_free_func(free_condition),
        .rules = g_ptr_array_new_with_free_func(free_rule),
    };
    for (size_t index = 0; index < parameter_count; index++)
        add_parameter(rules, parameters[index]);
    for (size_t index = 0; index < constant_count; index++)
        add_name(rules, constants[index].name, keep(rules, constants[index].value));
    return rules;
}

void swt_rules_free(SwtRules *rules)
{
    g_ptr_array_unref(rules->rules);
    g_ptr_array_unref(rules->conditions);
    swt_arena_clear(&rules->arena);
    g_free(rules->parameters);
    g_free(rules->is_monotonic);
    g_free(rules->names);
    g_free(rules->variables);
    g_free(rules->bounds);
    g_free(rules);
}

typedef struct {
    bool holds, raised; /* division by zero does neither */
    size_t steps;
} Outcome;

static Outcome evaluate(const SwtNode *node, const SwtValue *variables, SwtExpressionError *cause)
{
    SwtArena arena = {0};
    SwtFrame frame;
    swt_frame_start(&frame, variables, &arena, cause);
    SwtOperand result = swt_run(node, &frame);
    Outcome outcome = {!swt_failed(result) && swt_is_true(result),
                       swt_failed(result) && !cause->division_by_zero, frame.steps};
    swt_arena_clear(&arena);
    return outcome;
}

bool swt_rule_raises(SwtRule *rule, const SwtValue *variables, SwtExpressionError *cause)
{
    bool raised = evaluate(rule->node, variables, cause).raised;
    if (raised && rule->record == SWT_RULE_QUIET)
        rule->record = SWT_RULE_SUSPECT;
    return raised;
}

double swt_rule_combinations(const SwtRules *rules, const SwtRule *rule)
{
    double combinations = 1;
    for (guint index = 0; index < rule->parameters->len; index++)
        combinations *= (double)rules->parameters[g_array_index(rule->parameters, guint, index)].value_count;
    return combinations;
}

/* Tries every combination of the values that the rule reads. Where they are too many, it tries the first
 * values, the last, and random ones. */
static bool raises_in_probes(SwtRules *rules, const SwtRule *rule)
{
    const guint *read = (const guint *)rule->parameters->data;
    double combinations = swt_rule_combinations(rules, rule);
    g_autoptr(GRand) random = combinations > PROBES ? g_rand_new_with_seed(0) : NULL;
    size_t probes = (size_t)fmin(combinations, PROBES);
    for (size_t number = 0, steps = 0; number < probes && steps < PROBE_STEPS; number++) {
        for (size_t index = 0, rest = number; index < rule->parameters->len; index++) {
            const SwtParameter *parameter = &rules->parameters[read[index]];
            size_t count = parameter->value_count;
            size_t choice = !random      ? rest % count
                            : number < 2 ? number * (count - 1)
                                         : swt_random_choice(parameter, random);
            rules->variables[read[index]] = parameter->values[choice];
            rest /= count;
        }
        SwtExpressionError cause;
        Outcome outcome = evaluate(rule->node, rules->variables, &cause);
        if (outcome.raised)
            return true;
        steps += outcome.steps;
    }
    return false;
}

static void find_parameters(const SwtRules *rules, const SwtNode *node, bool *seen, GArray *found)
{
    if (swt_rules_vary(rules, node) && !seen[node->slot]) {
        seen[node->slot] = true;
        g_array_append_val(found, node->slot);
    }
    bool right_first = node->child_count == 2 && node->children[1]->depth > node->children[0]->depth + 1;
    for (size_t child = 0; child < node->child_count; child++)
        find_parameters(rules, node->children[child ^ right_first], seen, found);
}

static void split(SwtRules *rules, const SwtCondition *condition, const SwtNode *node)
{
    if (node->kind == SWT_NODE_AND || node->kind == SWT_NODE_CHAIN) {
        const SwtNode *parts = node->kind == SWT_NODE_CHAIN ? node->links : node;
        for (size_t part = 0; part < parts->child_count; part++)
            split(rules, condition, parts->children[part]);
        return;
    }
    SwtRule *rule = g_new(SwtRule, 1);
    *rule = (SwtRule){
        .node = node, .condition = condition, .parameters = g_array_new(false, false, sizeof(guint))};
    g_autofree bool *seen = g_new0(bool, rules->parameter_count + 1);
    find_parameters(rules, node, seen, rule->parameters);
    rule->record = raises_in_probes(rules, rule) ? SWT_RULE_SUSPECT : SWT_RULE_QUIET;
    g_ptr_array_add(rules->rules, rule);
}

SwtExpression *swt_rules_parse(const SwtRules *rules, const char *text, const char *place, GError **error)
{
    SwtExpressionError cause;
    SwtExpression *expression = swt_expression_parse(text, rules->names, rules->name_count, &cause);
    if (!expression)
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: column %zu: %s", place, cause.column,
                    cause.message);
    return expression;
}

bool swt_rules_add(SwtRules *rules, const char *text, const char *place, GError **error)
{
    SwtExpression *expression = swt_rules_parse(rules, text, place, error);
    if (!expression)
        return false;
    SwtCondition *condition = g_new(SwtCondition, 1);
    *condition = (SwtCondition){g_strdup(text), g_strdup(place), expression};
    g_ptr_array_add(rules->conditions, condition);
    const SwtNode *root = expression->root;
    if (root->kind == SWT_NODE_LIST || (root->kind == SWT_NODE_CONSTANT && !swt_is_number(root->constant)))
        return swt_fail(
            error, SWT_ERROR_INPUT,
            "%s: a list or a quoted text tests nothing; write tests bare, and join them with 'and'", place);
    rules->expression_bytes += swt_expression_bytes(expression);
    if (rules->expression_bytes > SWT_MOST_BYTES)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: the conditions and their lists take more than %d MiB",
                        place, SWT_MOST_BYTES >> 20);
    split(rules, condition, expression->root);
    return true;
}

void swt_rules_set(SwtRules *rules, const SwtChoice *config)
{
    for (size_t index = 0; index < rules->parameter_count; index++)
        rules->variables[index] = rules->parameters[index].values[config[index]];
}

bool swt_rules_test(SwtRules *rules, const SwtExpression *expression, const SwtChoice *config)
{
    SwtExpressionError cause;
    swt_rules_set(rules, config);
    return evaluate(expression->root, rules->variables, &cause).holds;
}

const SwtCondition *swt_rules_broken(SwtRules *rules, const SwtChoice *config)
{
    swt_rules_set(rules, config);
    for (guint index = 0; index < rules->conditions->len; index++) {
        const SwtCondition *condition = rules->conditions->pdata[index];
        SwtExpressionError cause;
        Outcome outcome = evaluate(condition->expression->root, rules->variables, &cause);
        for (guint rule = 0; outcome.raised && rule < rules->rules->len; rule++)
            swt_rule_raises(rules->rules->pdata[rule], rules->variables, &cause);
        if (!outcome.holds)
            return condition;
    }
    return NULL;
}
