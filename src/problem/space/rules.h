/* A space's names, and its conditions split into rules that must each hold. */
#pragma once

#include "base/expression/bounds.h"
#include "base/expression/frame.h"
#include "problem/space/space.h"

typedef struct {
    char *text, *place;
    SwtExpression *expression;
} SwtCondition;

/* Here, to raise is to give an error other than division by zero. */
typedef enum {
    SWT_RULE_QUIET,
    SWT_RULE_SUSPECT, /* it has raised, though perhaps only for values that earlier rules forbid */
    SWT_RULE_CLEARED, /* they do forbid those values */
} SwtRuleRecord;

/* An operand of a condition's outermost `and`, or one comparison of its outermost chain. */
typedef struct {
    const SwtNode *node;
    const SwtCondition *condition;
    GArray *parameters; /* guint: those with several values that it reads, the most deeply nested first */
    SwtRuleRecord record;
    bool must_raise; /* turns it into a rule that holds just where it raises */
} SwtRule;

typedef struct {
    SwtParameter *parameters;
    size_t parameter_count;
    bool *is_monotonic; /* by parameter: whether its values are numbers that only rise, or only fall */

    /* The parameters, then the constants. A parameter's variable always holds one of its values. */
    size_t name_count;
    const char **names;
    SwtValue *variables;
    SwtBounds *bounds; /* of all its values */

    GPtrArray *conditions, *rules;
    size_t expression_bytes; /* of the conditions */
    SwtArena arena;
} SwtRules;

SwtRules *swt_rules_new(const SwtParameter *parameters, size_t parameter_count, const SwtConstant *constants,
                        size_t constant_count);
void swt_rules_free(SwtRules *rules);

/* Fails when the text does not parse, is no test, or takes too much memory. Tries each new rule on some
 * values, for its `record`. */
bool swt_rules_add(SwtRules *rules, const char *text, const char *place, GError **error);

/* Gives the parameters' variables the values of `config`. */
void swt_rules_set(SwtRules *rules, const SwtChoice *config);

SwtExpression *swt_rules_parse(const SwtRules *rules, const char *text, const char *place, GError **error);

/* False also where the expression gives an error. */
bool swt_rules_test(SwtRules *rules, const SwtExpression *expression, const SwtChoice *config);

/* The first condition that `config` breaks, or NULL. */
const SwtCondition *swt_rules_broken(SwtRules *rules, const SwtChoice *config);

/* Whether the rule raises with these variables, which then fills `cause` and makes a quiet rule suspect. */
bool swt_rule_raises(SwtRule *rule, const SwtValue *variables, SwtExpressionError *cause);

/* Of the values that the rule reads. */
double swt_rule_combinations(const SwtRules *rules, const SwtRule *rule);

/* Whether the node is a parameter that has several values. */
static inline bool swt_rules_vary(const SwtRules *rules, const SwtNode *node)
{
    return node->kind == SWT_NODE_VARIABLE && node->slot < rules->parameter_count &&
           rules->parameters[node->slot].value_count > 1;
}

static inline SwtChoice swt_random_choice(const SwtParameter *parameter, GRand *random)
{
    return g_rand_int_range(random, 0, (gint32)parameter->value_count);
}
