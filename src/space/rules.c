#include "space/rules.h"

#include <math.h>
#include <string.h>

enum { PROBES = 2048, PROBE_STEPS = 2000000 };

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
    g_clear_error(&rules->raised);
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

static Outcome evaluate(const SwtCondition *condition, const SwtValue *variables, SwtExpressionError *cause)
{
    SwtArena arena = {0};
    SwtFrame frame;
    swt_frame_start(&frame, variables, &arena, cause);
    SwtOperand result = swt_run(condition->expression->root, &frame);
    Outcome outcome = {!swt_failed(result) && swt_is_true(result),
                       swt_failed(result) && !cause->division_by_zero, frame.steps};
    swt_arena_clear(&arena);
    return outcome;
}

static bool varies_with(const SwtRules *rules, const SwtCondition *condition, size_t name)
{
    return name < rules->parameter_count && rules->parameters[name].value_count > 1 &&
           condition->expression->uses[name];
}

/* Whether an earlier condition fails for the values that `condition` reads, whatever the others are. */
static bool is_ruled_out(const SwtRules *rules, const SwtCondition *condition, const SwtValue *variables)
{
    g_autofree SwtBounds *bounds = g_new(SwtBounds, rules->name_count + 1);
    for (size_t name = 0; name < rules->name_count; name++)
        bounds[name] = varies_with(rules, condition, name) ? swt_bounds_of(swt_operand(&variables[name]))
                                                           : rules->bounds[name];
    for (guint index = 0; index < rules->conditions->len && rules->conditions->pdata[index] != condition;
         index++) {
        const SwtCondition *earlier = rules->conditions->pdata[index];
        bool reads_others = false;
        for (size_t name = 0; name < rules->parameter_count; name++)
            reads_others |= varies_with(rules, earlier, name) && !varies_with(rules, condition, name);
        SwtExpressionError cause;
        if (reads_others ? swt_bounds_refute(earlier->expression->root, bounds)
                         : !evaluate(earlier, variables, &cause).holds)
            return true;
    }
    return false;
}

/* Fails when the condition raises an error that the user must see. */
static bool check_raising(const SwtRules *rules, const SwtCondition *condition, const SwtValue *variables,
                          size_t *steps, GError **error)
{
    SwtExpressionError cause;
    Outcome outcome = evaluate(condition, variables, &cause);
    *steps += outcome.steps;
    if (!outcome.raised || is_ruled_out(rules, condition, variables))
        return true;
    g_autoptr(GString) values = g_string_new(NULL);
    for (size_t name = 0; name < rules->parameter_count; name++) {
        char buffer[SWT_NUMBER_TEXT_SIZE];
        if (condition->expression->uses[name])
            g_string_append_printf(values, "%s%s=%s", values->len ? "," : ", with ", rules->names[name],
                                   swt_value_text(variables[name], buffer));
    }
    return swt_fail(error, SWT_ERROR_INPUT, "%s: column %zu: %s%s", condition->place, cause.column,
                    cause.message, values->str);
}

void swt_rules_note_failure(SwtRules *rules, const SwtCondition *condition, const SwtValue *variables)
{
    size_t steps = 0;
    if (!rules->raised)
        check_raising(rules, condition, variables, &steps, &rules->raised);
}

/* Tries every combination of the values that the condition reads. Where they are too many, it tries the first
 * values, the last, and random ones. */
static bool probe(SwtRules *rules, const SwtCondition *condition, GError **error)
{
    double combinations = 1;
    for (size_t name = 0; name < rules->parameter_count; name++)
        combinations *= condition->expression->uses[name] ? (double)rules->parameters[name].value_count : 1;
    g_autoptr(GRand) random = combinations > PROBES ? g_rand_new_with_seed(0) : NULL;
    size_t steps = 0, probes = (size_t)fmin(combinations, PROBES);
    for (size_t number = 0; number < probes && steps < PROBE_STEPS; number++) {
        size_t rest = number;
        for (size_t name = 0; name < rules->parameter_count; name++) {
            if (!condition->expression->uses[name])
                continue;
            const SwtParameter *parameter = &rules->parameters[name];
            size_t count = parameter->value_count;
            size_t choice = !random      ? rest % count
                            : number < 2 ? number * (count - 1)
                                         : swt_random_choice(parameter, random);
            rules->variables[name] = parameter->values[choice];
            rest /= count;
        }
        if (!check_raising(rules, condition, rules->variables, &steps, error))
            return false;
    }
    return true;
}

static void find_parameters(const SwtRules *rules, const SwtNode *node, bool *seen, SwtRule *rule)
{
    if (node->kind == SWT_NODE_VARIABLE && varies_with(rules, rule->condition, node->slot) &&
        !seen[node->slot]) {
        seen[node->slot] = true;
        g_array_append_val(rule->parameters, node->slot);
    }
    bool right_first = node->child_count == 2 && node->children[1]->depth > node->children[0]->depth + 1;
    for (size_t child = 0; child < node->child_count; child++)
        find_parameters(rules, node->children[child ^ right_first], seen, rule);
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
    *rule = (SwtRule){node, condition, g_array_new(false, false, sizeof(guint))};
    g_autofree bool *seen = g_new0(bool, rules->name_count + 1);
    find_parameters(rules, node, seen, rule);
    g_ptr_array_add(rules->rules, rule);
}

bool swt_rules_add(SwtRules *rules, const char *text, const char *place, GError **error)
{
    SwtExpressionError cause;
    SwtExpression *expression = swt_expression_parse(text, rules->names, rules->name_count, &cause);
    if (!expression)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: column %zu: %s", place, cause.column, cause.message);
    SwtCondition *condition = g_new(SwtCondition, 1);
    *condition = (SwtCondition){g_strdup(text), g_strdup(place), expression};
    if (!probe(rules, condition, error)) {
        free_condition(condition);
        return false;
    }
    g_ptr_array_add(rules->conditions, condition);
    split(rules, condition, expression->root);
    return true;
}

const SwtCondition *swt_rules_broken(SwtRules *rules, const SwtChoice *config)
{
    for (size_t index = 0; index < rules->parameter_count; index++)
        rules->variables[index] = rules->parameters[index].values[config[index]];
    for (guint index = 0; index < rules->conditions->len; index++) {
        const SwtCondition *condition = rules->conditions->pdata[index];
        SwtExpressionError cause;
        Outcome outcome = evaluate(condition, rules->variables, &cause);
        if (outcome.raised)
            swt_rules_note_failure(rules, condition, rules->variables);
        if (!outcome.holds)
            return condition;
    }
    return NULL;
}
