#include "problem/space/group.h"

#include <math.h>

enum { EFFORT_PER_EDGE = 6 };

static SwtGroup *new_group(void)
{
    SwtGroup *group = g_new0(SwtGroup, 1);
    group->rules = g_ptr_array_new();
    group->parameters = g_array_new(false, false, sizeof(guint));
    return group;
}

static void free_group(gpointer data)
{
    SwtGroup *group = data;
    g_clear_pointer(&group->diagram, swt_diagram_free);
    g_clear_pointer(&group->backtracker, swt_backtracker_free);
    g_ptr_array_unref(group->rules);
    g_array_unref(group->parameters);
    g_free(group);
}

static guint parameter_of(const SwtRule *rule, guint index)
{
    return g_array_index(rule->parameters, guint, index);
}

static guint leader_of(guint *leaders, guint parameter)
{
    while (leaders[parameter] != parameter)
        parameter = leaders[parameter] = leaders[leaders[parameter]];
    return parameter;
}

/* Union-find. The rules that read no parameter gather under one more leader, past the last. */
static GPtrArray *divide(const SwtRules *rules, const GPtrArray *chosen)
{
    guint count = rules->parameter_count;
    g_autofree guint *leaders = g_new(guint, count + 1);
    for (guint parameter = 0; parameter <= count; parameter++)
        leaders[parameter] = parameter;
    for (guint index = 0; index < chosen->len; index++) {
        const SwtRule *rule = chosen->pdata[index];
        for (guint other = 1; other < rule->parameters->len; other++) {
            guint leader = leader_of(leaders, parameter_of(rule, 0));
            leaders[leader_of(leaders, parameter_of(rule, other))] = leader;
        }
    }
    GPtrArray *groups = g_ptr_array_new_with_free_func(free_group);
    g_autofree SwtGroup **led = g_new0(SwtGroup *, count + 1);
    for (guint index = 0; index < chosen->len; index++) {
        SwtRule *rule = chosen->pdata[index];
        guint leader = rule->parameters->len ? leader_of(leaders, parameter_of(rule, 0)) : count;
        if (!led[leader])
            g_ptr_array_add(groups, led[leader] = new_group());
        g_ptr_array_add(led[leader]->rules, rule);
    }
    for (guint parameter = 0; parameter < count; parameter++)
        if (led[leader_of(leaders, parameter)])
            g_array_append_val(led[leader_of(leaders, parameter)]->parameters, parameter);
    return groups;
}

/* The logarithm of the combinations of the parameters that are not `placed`, which may be NULL. */
static double log_size(const SwtRules *rules, const GArray *parameters, const bool *placed)
{
    double sum = 0;
    for (guint index = 0; index < parameters->len; index++) {
        guint parameter = g_array_index(parameters, guint, index);
        if (!placed || !placed[parameter])
            sum += log((double)rules->parameters[parameter].value_count);
    }
    return sum;
}

/* Orders the parameters rule by rule. The next rule is the one that is cheapest to complete, preferring those
 * that are begun; or the widest, which keeps the terms of a long sum or product in their order. */
static GArray *choose_order(const SwtGroup *group, const SwtRules *rules, bool widest_first)
{
    GArray *order = g_array_new(false, false, sizeof(guint));
    g_autofree bool *placed = g_new0(bool, rules->parameter_count + 1);
    while (order->len < group->parameters->len) {
        const SwtRule *best = NULL;
        double least = INFINITY;
        for (guint index = 0; index < group->rules->len; index++) {
            const SwtRule *rule = group->rules->pdata[index];
            double rest = log_size(rules, rule->parameters, placed);
            double begun = log_size(rules, rule->parameters, NULL) - rest;
            double cost = widest_first ? -rest : rest - begun / 2;
            if (rest > 0 && cost < least) {
                least = cost;
                best = rule;
            }
        }
        g_assert(best);
        for (guint index = 0; index < best->parameters->len; index++) {
            guint parameter = parameter_of(best, index);
            if (!placed[parameter])
                g_array_append_val(order, parameter);
            placed[parameter] = true;
        }
    }
    return order;
}

/* Spends up to `effort` on a diagram, and returns what it has spent. */
static int64_t try_diagram(SwtGroup *group, SwtRules *rules, const GArray *order, int64_t effort)
{
    g_autoptr(SwtWalk) walk = swt_walk_new(rules, group->rules, order);
    walk->effort = effort;
    group->diagram = swt_diagram_new(walk, effort / EFFORT_PER_EDGE);
    if (!group->diagram)
        return effort;
    group->count = (SwtSpaceCount){group->diagram->paths, true};
    return MAX(effort - MAX(walk->effort, 0), (int64_t)group->diagram->edges->len * EFFORT_PER_EDGE);
}

static int64_t solve(SwtGroup *group, SwtRules *rules, int64_t effort)
{
    g_autoptr(GArray) order = choose_order(group, rules, false);
    g_autoptr(GArray) other = choose_order(group, rules, true);
    bool differ = order->len && memcmp(order->data, other->data, order->len * sizeof(guint)) != 0;
    int64_t spent = try_diagram(group, rules, order, differ ? effort / 2 : effort);
    if (!group->diagram && differ)
        spent += try_diagram(group, rules, other, effort / 2);
    if (!group->diagram)
        group->backtracker = swt_backtracker_new(swt_walk_new(rules, group->rules, order),
                                                 swt_walk_new(rules, group->rules, group->parameters));
    return spent;
}

static int compare_sizes(const void *left, const void *right, void *rules)
{
    double first = log_size(rules, (*(SwtGroup *const *)left)->parameters, NULL);
    double second = log_size(rules, (*(SwtGroup *const *)right)->parameters, NULL);
    return (first > second) - (first < second);
}

GPtrArray *swt_groups_new(SwtRules *rules, const GPtrArray *chosen, int64_t effort)
{
    GPtrArray *groups = divide(rules, chosen);
    g_ptr_array_sort_with_data(groups, compare_sizes, rules);
    for (guint index = 0; index < groups->len; index++)
        effort -= solve(groups->pdata[index], rules, effort / (groups->len - index));
    return groups;
}

GPtrArray *swt_groups_new_listed(SwtDiagram *diagram)
{
    SwtGroup *group = new_group();
    g_array_append_vals(group->parameters, diagram->rising, diagram->depth);
    group->diagram = diagram;
    group->count = (SwtSpaceCount){diagram->paths, true};
    GPtrArray *groups = g_ptr_array_new_with_free_func(free_group);
    g_ptr_array_add(groups, group);
    return groups;
}

static SwtFinding find_setting(SwtGroup *group)
{
    if (swt_group_is_shown_empty(group))
        return SWT_NONE_EXISTS;
    SwtFinding finding = group->backtracker ? swt_backtracker_start(group->backtracker) : SWT_FOUND;
    if (finding == SWT_NONE_EXISTS)
        group->count = (SwtSpaceCount){0, true};
    return finding;
}

void swt_group_count(SwtGroup *group, SwtRules *rules, gint64 deadline)
{
    if (group->count.exact)
        return;
    g_autoptr(GArray) order = choose_order(group, rules, false);
    g_autoptr(SwtWalk) walk = swt_walk_new(rules, group->rules, order);
    double paths = swt_diagram_count(walk, deadline - (deadline - g_get_monotonic_time()) / 3);
    if (!isnan(paths)) {
        group->count = (SwtSpaceCount){paths, true};
        return;
    }
    double estimate = round(swt_backtracker_estimate(walk, deadline));
    group->count.valid = estimate > 0 ? estimate : find_setting(group) == SWT_FOUND;
}

SwtGroup *swt_groups_find_empty(const GPtrArray *groups)
{
    /* Diagrams are asked first, since they answer at once. */
    for (int may_search = 0; may_search <= 1; may_search++)
        for (guint index = 0; index < groups->len; index++) {
            SwtGroup *group = groups->pdata[index];
            if ((group->diagram || may_search) && find_setting(group) != SWT_FOUND)
                return group;
        }
    return NULL;
}

void swt_groups_sample(const GPtrArray *groups, GRand *random, SwtChoice *config)
{
    for (guint index = 0; index < groups->len; index++) {
        const SwtGroup *group = groups->pdata[index];
        if (group->diagram)
            swt_diagram_sample(group->diagram, random, config);
        else
            swt_backtracker_sample(group->backtracker, random, config);
    }
}
