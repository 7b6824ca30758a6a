#include "space/blame.h"

enum { BLAME_EFFORT = 1 << 22 };

/* Solves the rules before `position` together with the demand that the rule there raises. */
static bool find_raising(SwtRules *rules, guint position, SwtChoice *config)
{
    SwtRule inverted = *(SwtRule *)rules->rules->pdata[position];
    inverted.must_raise = true;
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

/* Whether the group's rules that come from these conditions already leave nothing. */
static bool suffice(SwtRules *rules, const SwtGroup *group, GPtrArray *conditions, int64_t effort)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (guint index = 0; index < group->rules->len; index++) {
        SwtRule *rule = group->rules->pdata[index];
        if (g_ptr_array_find(conditions, rule->condition, NULL))
            g_ptr_array_add(chosen, rule);
    }
    g_autoptr(GPtrArray) groups = swt_groups_new(rules, chosen, effort);
    for (guint index = 0; index < groups->len; index++)
        if (swt_group_is_shown_empty(groups->pdata[index]))
            return true;
    return false;
}

static GPtrArray *find_culprits(SwtRules *rules, const SwtGroup *group)
{
    GPtrArray *culprits = g_ptr_array_new();
    for (guint index = 0; index < group->rules->len; index++) {
        const SwtRule *rule = group->rules->pdata[index];
        if (!g_ptr_array_find(culprits, rule->condition, NULL))
            g_ptr_array_add(culprits, (gpointer)rule->condition);
    }
    guint count = culprits->len;
    for (guint index = count; index-- > 0;) {
        gpointer condition = g_ptr_array_remove_index(culprits, index);
        if (!suffice(rules, group, culprits, BLAME_EFFORT / count))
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
    for (guint index = 0; index < culprits->len; index++) {
        const SwtCondition *condition = culprits->pdata[index];
        g_string_append_printf(texts, "%s'%s'", index ? " together with " : "", condition->text);
    }
    const SwtCondition *first = culprits->pdata[0];
    return swt_fail(error, SWT_ERROR_NO_ANSWER, "%s: no valid configuration%s meets %s", first->place,
                    swt_group_is_shown_empty(group) ? ": none" : " was found in a long search: none tried",
                    texts->str);
}
