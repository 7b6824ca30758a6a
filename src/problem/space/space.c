/* Puts together the answers of the groups and of the parameters that no rule reads. */
#include "problem/space/space.h"

#include "problem/space/blame.h"

#include <math.h>
#include <string.h>

enum { DIAGRAM_EFFORT = 1 << 23 }; /* evaluations; this also bounds the diagrams' memory */

typedef struct {
    SwtExpression *when; /* NULL: always */
    SwtChoice idle;
    bool is_inferred;
} Activity;

struct SwtSpace {
    SwtRules *rules;
    GPtrArray *groups;    /* NULL until a query needs them */
    SwtGroup **group_of;  /* by parameter; NULL for a free one */
    SwtChoice *scratch;   /* a configuration */
    Activity *activities; /* by parameter */
};

SwtSpace *swt_space_new(const SwtParameter *parameters, size_t parameter_count, const SwtConstant *constants,
                        size_t constant_count)
{
    SwtSpace *space = g_new0(SwtSpace, 1);
    space->rules = swt_rules_new(parameters, parameter_count, constants, constant_count);
    space->group_of = g_new0(SwtGroup *, parameter_count + 1);
    space->scratch = g_new0(SwtChoice, parameter_count + 1);
    space->activities = g_new0(Activity, parameter_count + 1);
    return space;
}

static void set_groups(SwtSpace *space, GPtrArray *groups)
{
    space->groups = groups;
    for (guint index = 0; index < groups->len; index++) {
        SwtGroup *group = groups->pdata[index];
        for (guint member = 0; member < group->parameters->len; member++)
            space->group_of[g_array_index(group->parameters, guint, member)] = group;
    }
}

static const GPtrArray *groups_of(SwtSpace *space)
{
    if (!space->groups)
        set_groups(space, swt_groups_new(space->rules, space->rules->rules, DIAGRAM_EFFORT));
    return space->groups;
}

SwtSpace *swt_space_new_listed(const SwtParameter *parameters, size_t parameter_count, const SwtChoice *rows,
                               size_t row_count)
{
    SwtSpace *space = swt_space_new(parameters, parameter_count, NULL, 0);
    set_groups(space, swt_groups_new_listed(swt_diagram_new_listed(parameter_count, rows, row_count)));
    return space;
}

void swt_space_free(SwtSpace *space)
{
    if (!space)
        return;
    g_clear_pointer(&space->groups, g_ptr_array_unref);
    for (size_t index = 0; index < space->rules->parameter_count; index++)
        g_clear_pointer(&space->activities[index].when, swt_expression_free);
    g_free(space->activities);
    swt_rules_free(space->rules);
    g_free(space->group_of);
    g_free(space->scratch);
    g_free(space);
}

bool swt_space_add_condition(SwtSpace *space, const char *expression, const char *place, GError **error)
{
    g_assert(!space->groups);
    return swt_rules_add(space->rules, expression, place, error) && swt_blame_raising(space->rules, error);
}

bool swt_space_add_activity(SwtSpace *space, size_t parameter, const char *when, SwtChoice idle,
                            const char *place, GError **error)
{
    space->activities[parameter] = (Activity){swt_rules_parse(space->rules, when, place, error), idle, false};
    if (!space->activities[parameter].when)
        return false;
    const SwtParameter *held = &space->rules->parameters[parameter];
    char buffer[SWT_NUMBER_TEXT_SIZE];
    g_autoptr(GString) value = g_string_new(swt_value_text(held->values[idle], buffer));
    g_string_replace(value, "\\", "\\\\", 0);
    g_string_replace(value, "'", "\\'", 0);
    const char *quote = held->values[idle].kind == SWT_VALUE_TEXT ? "'" : "";
    g_autofree char *condition =
        g_strdup_printf("(%s) or %s == %s%s%s", when, held->name, quote, value->str, quote);
    return swt_space_add_condition(space, condition, place, error);
}

void swt_space_infer_activity(SwtSpace *space, size_t parameter, const char *when, SwtChoice idle)
{
    space->activities[parameter] = (Activity){swt_rules_parse(space->rules, when, "", NULL), idle, true};
}

bool swt_space_is_active(const SwtSpace *space, const SwtChoice *config, size_t parameter)
{
    Activity activity = space->activities[parameter];
    return !activity.when || (activity.is_inferred && config[parameter] != activity.idle) ||
           swt_rules_test(space->rules, activity.when, config);
}

void swt_space_settle(const SwtSpace *space, SwtChoice *config)
{
    for (bool has_changed = true; has_changed;) { /* one that is reset may make others inactive */
        has_changed = false;
        for (size_t index = 0; index < space->rules->parameter_count; index++) {
            if (config[index] == space->activities[index].idle || swt_space_is_active(space, config, index))
                continue;
            config[index] = space->activities[index].idle;
            has_changed = true;
        }
    }
}

void swt_space_simplify(SwtSpace *space, SwtChoice *config)
{
    for (size_t index = 0; index < space->rules->parameter_count; index++) {
        Activity activity = space->activities[index];
        SwtChoice choice = config[index];
        if (!activity.when || choice == activity.idle || swt_rules_test(space->rules, activity.when, config))
            continue;
        config[index] = activity.idle;
        if (!swt_space_valid(space, config))
            config[index] = choice;
    }
}

size_t swt_space_parameter_count(const SwtSpace *space)
{
    return space->rules->parameter_count;
}

const SwtParameter *swt_space_parameters(const SwtSpace *space)
{
    return space->rules->parameters;
}

static bool group_contains(const SwtGroup *group, const SwtChoice *config)
{
    return group->diagram ? swt_diagram_contains(group->diagram, config)
                          : swt_backtracker_contains(group->backtracker, config);
}

bool swt_space_valid(SwtSpace *space, const SwtChoice *config)
{
    if (!space->groups)
        return !swt_rules_broken(space->rules, config);
    for (guint index = 0; index < space->groups->len; index++)
        if (!group_contains(space->groups->pdata[index], config))
            return false;
    return true;
}

const char *swt_space_broken_condition(SwtSpace *space, const SwtChoice *config)
{
    const SwtCondition *condition = swt_rules_broken(space->rules, config);
    return condition ? condition->text : swt_space_valid(space, config) ? NULL : "is a row of the table";
}

double swt_space_combinations(const SwtSpace *space)
{
    double product = 1;
    for (size_t index = 0; index < space->rules->parameter_count; index++)
        product *= (double)space->rules->parameters[index].value_count;
    return product;
}

SwtSpaceCount swt_space_count(SwtSpace *space, double seconds)
{
    gint64 deadline = g_get_monotonic_time() + (gint64)(fmin(seconds, G_MAXINT32) * G_USEC_PER_SEC);
    const GPtrArray *groups = groups_of(space);
    guint uncounted = 0;
    for (guint index = 0; index < groups->len; index++) {
        const SwtGroup *group = groups->pdata[index];
        if (swt_group_is_shown_empty(group))
            return group->count;
        uncounted += !group->count.exact;
    }
    SwtSpaceCount count = {1, true};
    for (guint index = 0; index < groups->len; index++) {
        SwtGroup *group = groups->pdata[index];
        gint64 now = g_get_monotonic_time();
        if (uncounted && !group->count.exact)
            swt_group_count(group, space->rules, now + (deadline - now) / uncounted--);
        if (group->count.valid == 0)
            return group->count;
        count = (SwtSpaceCount){count.valid * group->count.valid, count.exact && group->count.exact};
    }
    for (size_t index = 0; index < space->rules->parameter_count; index++)
        if (!space->group_of[index])
            count.valid *= (double)space->rules->parameters[index].value_count;
    return count;
}

static SwtGroup *empty_group(SwtSpace *space)
{
    return swt_groups_find_empty(groups_of(space));
}

static bool group_complete(const SwtGroup *group, SwtChoice *config, size_t parameter, SwtChoice from)
{
    return group->diagram ? swt_diagram_complete(group->diagram, config, parameter, from)
                          : swt_backtracker_complete(group->backtracker, config, parameter, from);
}

/* Keeps the choices before `parameter`, gives it `from` or more, and makes all from it on as low as is valid.
 */
static bool complete(SwtSpace *space, SwtChoice *config, size_t parameter, SwtChoice from)
{
    size_t count = space->rules->parameter_count;
    SwtChoice *trial = memcpy(space->scratch, config, parameter * sizeof *config);
    memset(trial + parameter, 0, (count - parameter) * sizeof *trial);
    trial[parameter] = from;
    const SwtGroup *own = space->group_of[parameter];
    if (own && !group_complete(own, trial, parameter, from))
        return false;
    for (guint index = 0; index < space->groups->len; index++)
        if (space->groups->pdata[index] != own &&
            !group_complete(space->groups->pdata[index], trial, parameter, 0))
            return false;
    memcpy(config, trial, count * sizeof *config);
    return true;
}

bool swt_space_first(SwtSpace *space, SwtChoice *config)
{
    if (empty_group(space))
        return false;
    if (!space->rules->parameter_count || complete(space, config, 0, 0))
        return true;
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    return swt_space_sample(space, random, config);
}

bool swt_space_next(SwtSpace *space, SwtChoice *config)
{
    if (empty_group(space))
        return false;
    for (size_t index = space->rules->parameter_count; index-- > 0;)
        if (config[index] + 1 < space->rules->parameters[index].value_count &&
            complete(space, config, index, config[index] + 1))
            return true;
    return false;
}

bool swt_space_sample(SwtSpace *space, GRand *random, SwtChoice *config)
{
    if (empty_group(space))
        return false;
    for (size_t index = 0; index < space->rules->parameter_count; index++) {
        const SwtParameter *parameter = &space->rules->parameters[index];
        if (!space->group_of[index])
            config[index] = parameter->value_count > 1 ? swt_random_choice(parameter, random) : 0;
    }
    swt_groups_sample(space->groups, random, config);
    return true;
}

bool swt_space_repair(SwtSpace *space, GRand *random, SwtChoice *config)
{
    if (empty_group(space))
        return false;
    swt_space_settle(space, config);
    for (guint index = 0; index < space->groups->len; index++) {
        const SwtGroup *group = space->groups->pdata[index];
        if (group_contains(group, config))
            continue;
        if (group->diagram)
            swt_diagram_repair(group->diagram, space->rules->parameters, random, config);
        else
            swt_backtracker_repair(group->backtracker, random, config);
    }
    return true;
}

bool swt_space_check(SwtSpace *space, GError **error)
{
    const SwtGroup *empty = empty_group(space);
    return swt_blame_raising(space->rules, error) &&
           (!empty || swt_blame_emptiness(space->rules, empty, error));
}
