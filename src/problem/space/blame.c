#include "problem/space/blame.h"

enum { BLAME_EFFORT = 1 << 22, MOST_TRIED = 200, MOST_NAMED = 8 };

static bool leave_nothing(SwtRules *rules, const GPtrArray *chosen, int64_t effort)
{
    g_autoptr(GPtrArray) groups = swt_groups_new(rules, chosen, effort);
    for (guint index = 0; index < groups->len; index++)
        if (swt_group_is_shown_empty(groups->pdata[index]))
            return true;
    return false;
}

static bool reads_no_more(const SwtRule *rule, const SwtExpression *expression)
{
    for (guint index = 0; index < rule->parameters->len; index++)
        if (!swt_expression_uses(expression, g_array_index(rule->parameters, guint, index)))
            return false;
    return true;
}

/* Whether the likely guards from `first` up to `position` rule it out: quiet rules with no parameters but its
 * own. */
static bool is_guarded(SwtRules *rules, guint first, guint position, SwtRule *inverted)
{
    g_autoptr(GPtrArray) guards = g_ptr_array_new();
    for (guint index = first; index < position; index++) {
        SwtRule *rule = rules->rules->pdata[index];
        if (rule->record == SWT_RULE_QUIET && reads_no_more(rule, inverted->condition->expression))
            g_ptr_array_add(guards, rule);
    }
    g_ptr_array_add(guards, inverted);
    return guards->len > 1 && guards->len <= position && leave_nothing(rules, guards, BLAME_EFFORT);
}

/* Solves the rules before `position` together with the demand that the rule there raises. */
static bool find_raising(SwtRules *rules, guint position, SwtChoice *config)
{
    SwtRule inverted = *(SwtRule *)rules->rules->pdata[position];
    inverted.must_raise = true;
    guint own = position;
    while (own > 0 && ((const SwtRule *)rules->rules->pdata[own - 1])->condition == inverted.condition)
        own--;
    if (is_guarded(rules, own, position, &inverted) || is_guarded(rules, 0, position, &inverted))
        return false;
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (guint index = 0; index < position; index++)
        g_ptr_array_add(chosen, rules->rules->pdata[index]);
    g_ptr_array_add(chosen, &inverted);
    g_autoptr(GPtrArray) groups = swt_groups_new(rules, chosen, BLAME_EFFORT);
    if (swt_groups_find_empty(groups))
        return false;
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    swt_groups_sample(groups, random, config);
    return true;
}

static bool try_suspect(SwtRules *rules, guint position, GError **error)
{
    SwtRule *rule = rules->rules->pdata[position];
    g_autofree SwtChoice *config = g_new0(SwtChoice, rules->parameter_count + 1);
    SwtExpressionError cause;
    bool found = find_raising(rules, position, config);
    swt_rules_set(rules, config);
    if (!found || !swt_rule_raises(rule, rules->variables, &cause)) {
        rule->record = SWT_RULE_CLEARED;
        return true;
    }
    g_autoptr(GString) values = g_string_new(NULL);
    for (size_t name = 0; name < rules->parameter_count; name++) {
        char buffer[SWT_NUMBER_TEXT_SIZE];
        if (swt_expression_uses(rule->condition->expression, name))
            g_string_append_printf(values, "%s%s=%s", values->len ? "," : ", with ", rules->names[name],
                                   swt_value_text(rules->variables[name], buffer));
    }
    return swt_fail(error, SWT_ERROR_INPUT, "%s: column %zu: %s%s", rule->condition->place, cause.column,
                    cause.message, values->str);
}

bool swt_blame_raising(SwtRules *rules, GError **error)
{
    for (guint position = 0; position < rules->rules->len; position++) {
        const SwtRule *rule = rules->rules->pdata[position];
        if (rule->record == SWT_RULE_SUSPECT && !try_suspect(rules, position, error))
            return false;
    }
    return true;
}

/* The group's rules, or only those with one, two or three parameters where these already leave nothing. */
static GPtrArray *narrowest_rules(SwtRules *rules, const SwtGroup *group)
{
    for (guint width = 1; width <= 3; width++) {
        g_autoptr(GPtrArray) narrow = g_ptr_array_new();
        for (guint index = 0; index < group->rules->len; index++)
            if (((const SwtRule *)group->rules->pdata[index])->parameters->len <= width)
                g_ptr_array_add(narrow, group->rules->pdata[index]);
        if (narrow->len < group->rules->len && leave_nothing(rules, narrow, BLAME_EFFORT))
            return g_steal_pointer(&narrow);
    }
    return g_ptr_array_ref(group->rules);
}

/* Whether the suspects that come from these conditions already leave nothing. */
static bool suffice(SwtRules *rules, const GPtrArray *suspects, GPtrArray *conditions, int64_t effort)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (guint index = 0; index < suspects->len; index++) {
        SwtRule *rule = suspects->pdata[index];
        if (g_ptr_array_find(conditions, rule->condition, NULL))
            g_ptr_array_add(chosen, rule);
    }
    return leave_nothing(rules, chosen, effort);
}

static GPtrArray *find_culprits(SwtRules *rules, const SwtGroup *group)
{
    g_autoptr(GPtrArray) suspects = narrowest_rules(rules, group);
    GPtrArray *culprits = g_ptr_array_new();
    for (guint index = 0; index < suspects->len; index++) {
        const SwtRule *rule = suspects->pdata[index];
        if (!culprits->len || culprits->pdata[culprits->len - 1] != rule->condition)
            g_ptr_array_add(culprits, (gpointer)rule->condition);
    }
    guint count = culprits->len;
    for (guint index = count; count <= MOST_TRIED && index-- > 0;) {
        gpointer condition = g_ptr_array_remove_index(culprits, index);
        if (!suffice(rules, suspects, culprits, BLAME_EFFORT / count))
            g_ptr_array_insert(culprits, (gint)index, condition);
    }
    return culprits;
}

bool swt_blame_emptiness(SwtRules *rules, const SwtGroup *group, GError **error)
{
    g_autoptr(GPtrArray) culprits = find_culprits(rules, group);
    if (!culprits->len)
        return swt_fail(error, SWT_ERROR_NO_ANSWER, "no configuration is listed");
    g_autoptr(GString) texts = g_string_new(NULL);
    for (guint index = 0; index < MIN(culprits->len, MOST_NAMED); index++) {
        const SwtCondition *condition = culprits->pdata[index];
        g_string_append_printf(texts, "%s'%s'", index ? " together with " : "", condition->text);
    }
    if (culprits->len > MOST_NAMED)
        g_string_append_printf(texts, " and %u more", culprits->len - MOST_NAMED);
    const SwtCondition *first = culprits->pdata[0];
    return swt_fail(error, SWT_ERROR_NO_ANSWER, "%s: no valid configuration%s meets %s", first->place,
                    swt_group_is_shown_empty(group) ? ": none" : " was found in a long search: none tried",
                    texts->str);
}
