/* A space's names, and its conditions split into rules that must each hold. */
#pragma once

#include "expr/bounds.h"
#include "expr/frame.h"
#include "space/space.h"

typedef struct {
    char *text, *place;
    SwtExpression *expression;
} SwtCondition;

/* An operand of a condition's outermost `and`, or one comparison of its outermost chain. */
typedef struct {
    const SwtNode *node;
    const SwtCondition *condition;
    GArray *parameters; /* guint: those with several values that it reads, the most deeply nested first */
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
    GError *raised; /* the first error, other than division by zero, that a condition raised */
    SwtArena arena;
} SwtRules;

SwtRules *swt_rules_new(const SwtParameter *parameters, size_t parameter_count, const SwtConstant *constants,
                        size_t constant_count);
void swt_rules_free(SwtRules *rules);

bool swt_rules_add(SwtRules *rules, const char *text, const char *place, GError **error);

/* The first condition that `config` breaks, or NULL. */
const SwtCondition *swt_rules_broken(SwtRules *rules, const SwtChoice *config);

/* Tells that a part of `condition` raised with these variables. Sets `raised` if the whole does, unless an
 * earlier condition rules those values out. */
void swt_rules_note_failure(SwtRules *rules, const SwtCondition *condition, const SwtValue *variables);

static inline SwtChoice swt_random_choice(const SwtParameter *parameter, GRand *random)
{
    return g_rand_int_range(random, 0, (gint32)parameter->value_count);
}
