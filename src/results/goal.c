#include "results/goal.h"

#include "base/expression/expression.h"
#include "base/json.h"

#include <float.h>
#include <math.h>

/* Holds when `smaller` <= `larger`. */
typedef struct {
    SwtExpression *smaller, *larger;
    bool is_strict;
} Limit;

struct SwtGoal {
    const SwtProblem *problem; /* NULL for a stored trial's */
    GPtrArray *names;          /* the metrics, the named ones, then the parameters */
    GPtrArray *expressions;    /* owns them all; the objectives come first */
    GStrv objective_texts, limit_texts;
    size_t objective_count;
    GArray *limits;
    double error_limit;
};

void swt_goal_free(SwtGoal *goal)
{
    g_ptr_array_unref(goal->names);
    g_ptr_array_unref(goal->expressions);
    g_strfreev(goal->objective_texts);
    g_strfreev(goal->limit_texts);
    g_array_unref(goal->limits);
    g_free(goal);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtGoal, swt_goal_free)

/* The first of `marks` outside brackets, or the text's end. */
static const char *find_outside_brackets(const char *text, const char *marks)
{
    int depth = 0;
    for (; *text && (depth > 0 || !strchr(marks, *text)); text++)
        depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
    return text;
}

static SwtExpression *parse(SwtGoal *goal, const char *text, const char *option, const char *whole,
                            GError **error)
{
    SwtExpressionError cause;
    g_autoptr(GPtrArray) names = g_ptr_array_copy(goal->names, NULL, NULL);
    guint position = 0;
    /* A whole text may be a name that is no identifier. */
    if (g_ptr_array_find_with_equal_func(names, text, g_str_equal, &position))
        text = names->pdata[position] = "__whole_text";
    SwtExpression *expression =
        swt_expression_parse(text, (const char *const *)names->pdata, names->len, &cause);
    if (expression)
        g_ptr_array_add(goal->expressions, expression);
    else
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT,
                    "%s '%s': %s; it can use time, error, energy, build_time, local_memory and the "
                    "parameters, or be one of the problem's Metrics",
                    option, whole, cause.message);
    return expression;
}

static double evaluate(const SwtExpression *expression, const SwtValue *variables)
{
    SwtArena arena = {0};
    SwtValue value;
    SwtExpressionError cause;
    double number = swt_expression_evaluate(expression, variables, &arena, &value, &cause)
                        ? swt_value_number(value)
                        : NAN;
    swt_arena_clear(&arena);
    return number;
}

static bool add_limit(SwtGoal *goal, const char *text, GError **error)
{
    const char *mark = find_outside_brackets(text, "<>");
    const char *rest = *mark ? mark + 1 + (mark[1] == '=') : mark;
    if (!*mark || *find_outside_brackets(rest, "<>"))
        return swt_fail(error, SWT_ERROR_INPUT, "--limit '%s': write one comparison, as in 'error < 1e-4'",
                        text);
    g_autofree char *left_text = g_strstrip(g_strndup(text, mark - text));
    g_autofree char *right_text = g_strstrip(g_strdup(rest));
    SwtExpression *left = parse(goal, left_text, "--limit", text, error);
    SwtExpression *right = left ? parse(goal, right_text, "--limit", text, error) : NULL;
    if (!right)
        return false;
    Limit limit = {*mark == '<' ? left : right, *mark == '<' ? right : left, mark[1] != '='};
    g_array_append_val(goal->limits, limit);

    char *end = NULL;
    double bound = g_ascii_strtod(right_text, &end);
    if (*mark == '<' && g_str_equal(left_text, swt_metric_names[SWT_METRIC_ERROR]) && !*end)
        goal->error_limit = fmin(goal->error_limit, bound);
    return true;
}

static GStrv split_objectives(const char *const *lists)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (!lists)
        g_strv_builder_add(builder, swt_metric_names[SWT_METRIC_TIME]);
    for (; lists && *lists; lists++) {
        for (const char *start = *lists, *end = NULL; !end || *end; start = end + 1) {
            end = find_outside_brackets(start, ",");
            g_autofree char *text = g_strstrip(g_strndup(start, end - start));
            g_strv_builder_add(builder, text);
        }
    }
    return g_strv_builder_end(builder);
}

static double sign_of(const SwtGoal *goal, size_t objective)
{
    return g_str_has_prefix(goal->objective_texts[objective], SWT_MAXIMISE) ? -1 : 1;
}

static GPtrArray *metric_names(void)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t metric = 0; metric < SWT_METRIC_COUNT; metric++)
        g_ptr_array_add(names, (gpointer)swt_metric_names[metric]);
    return names;
}

/* Takes over `names`. */
static SwtGoal *goal_new(GPtrArray *names, const char *const *objectives, const char *const *limits,
                         GError **error)
{
    g_autoptr(SwtGoal) goal = g_new(SwtGoal, 1);
    *goal = (SwtGoal){
        .names = names,
        .expressions = g_ptr_array_new_with_free_func((GDestroyNotify)swt_expression_free),
        .objective_texts = split_objectives(objectives),
        .limit_texts = limits ? g_strdupv((char **)limits) : g_new0(char *, 1),
        .limits = g_array_new(false, false, sizeof(Limit)),
        .error_limit = NAN,
    };

    goal->objective_count = g_strv_length(goal->objective_texts);
    if (goal->objective_count > SWT_MAX_OBJECTIVES) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "--objective takes at most %d objectives",
                    SWT_MAX_OBJECTIVES);
        return NULL;
    }
    for (size_t objective = 0; objective < goal->objective_count; objective++) {
        const char *text = goal->objective_texts[objective];
        if (!parse(goal, text + (sign_of(goal, objective) < 0 ? strlen(SWT_MAXIMISE) : 0), "--objective",
                   text, error))
            return NULL;
    }
    for (char **limit = goal->limit_texts; *limit; limit++)
        if (!add_limit(goal, *limit, error))
            return NULL;
    return g_steal_pointer(&goal);
}

SwtGoal *swt_goal_new(const SwtProblem *problem, const char *const *objectives, const char *const *limits,
                      GError **error)
{
    GPtrArray *names = metric_names();
    g_auto(GStrv) texts = split_objectives(objectives);
    for (const SwtNamedMetric *metric = problem->metrics;
         names->len < SWT_METRIC_COUNT + problem->metric_count; metric++) {
        g_ptr_array_add(names, (gpointer)metric->name);
        for (char **text = texts; *text && metric->is_maximised; text++)
            if (g_str_equal(*text, metric->name)) {
                g_free(*text);
                *text = g_strconcat(SWT_MAXIMISE, metric->name, NULL);
            }
    }
    for (size_t parameter = 0; parameter < swt_space_parameter_count(problem->space); parameter++)
        g_ptr_array_add(names, (gpointer)swt_space_parameters(problem->space)[parameter].name);
    SwtGoal *goal = goal_new(names, (const char *const *)texts, limits, error);
    if (goal)
        goal->problem = problem;
    return goal;
}

const char *const *swt_goal_objectives(const SwtGoal *goal)
{
    return (const char *const *)goal->objective_texts;
}

const char *const *swt_goal_limits(const SwtGoal *goal)
{
    return (const char *const *)goal->limit_texts;
}

size_t swt_goal_objective_count(const SwtGoal *goal)
{
    return goal->objective_count;
}

bool swt_goal_has_objective(const SwtGoal *goal, const char *text)
{
    g_autofree char *maximised = g_strconcat(SWT_MAXIMISE, text, NULL);
    return g_strv_contains(swt_goal_objectives(goal), text) ||
           g_strv_contains(swt_goal_objectives(goal), maximised);
}

size_t swt_goal_time_objective(const SwtGoal *goal)
{
    for (size_t objective = 0; objective < goal->objective_count; objective++)
        if (g_str_equal(goal->objective_texts[objective], swt_metric_names[SWT_METRIC_TIME]))
            return objective;
    return SIZE_MAX;
}

bool swt_goal_needs(const SwtGoal *goal, size_t metric)
{
    for (size_t name = 0; name < SWT_METRIC_COUNT + goal->problem->metric_count; name++) {
        bool follows = name < SWT_METRIC_COUNT
                           ? name == metric
                           : goal->problem->metrics[name - SWT_METRIC_COUNT].sources >> metric & 1;
        for (guint index = 0; follows && index < goal->expressions->len; index++)
            if (swt_expression_uses(goal->expressions->pdata[index], name))
                return true;
    }
    return false;
}

double swt_goal_error_limit(const SwtGoal *goal)
{
    return goal->error_limit;
}

/* `variables` has the named metrics and the parameters, after room for the metrics. */
static SwtOutcome outcome_of(const SwtGoal *goal, SwtValue *variables, const SwtTrial *trial)
{
    SwtOutcome outcome = {0};
    for (size_t metric = 0; metric < SWT_METRIC_COUNT; metric++)
        variables[metric] = (SwtValue){.kind = SWT_VALUE_REAL, .real = trial->metrics[metric]};
    for (size_t objective = 0; objective < goal->objective_count; objective++) {
        outcome.objectives[objective] =
            sign_of(goal, objective) * evaluate(goal->expressions->pdata[objective], variables);
        outcome.failed |= !isfinite(outcome.objectives[objective]);
    }
    for (guint index = 0; index < goal->limits->len; index++) {
        const Limit *limit = &g_array_index(goal->limits, Limit, index);
        double smaller = evaluate(limit->smaller, variables), larger = evaluate(limit->larger, variables);
        outcome.failed |= !isfinite(smaller - larger);
        if (smaller > larger || (smaller == larger && limit->is_strict))
            outcome.violation += DBL_EPSILON + log1p((smaller - larger) / (fabs(larger) ?: 1));
    }
    return outcome;
}

SwtOutcome swt_goal_outcome(const SwtGoal *goal, const SwtChoice *config, const SwtTrial *trial,
                            const double *named)
{
    if (trial->status != SWT_STATUS_OK)
        return (SwtOutcome){.failed = true};
    g_autofree SwtValue *variables = g_new(SwtValue, goal->names->len);
    const SwtSpace *space = goal->problem->space;
    size_t count = SWT_METRIC_COUNT;
    for (size_t index = 0; index < goal->problem->metric_count; index++)
        variables[count++] = (SwtValue){.kind = SWT_VALUE_REAL, .real = named[index]};
    for (size_t parameter = 0; parameter < swt_space_parameter_count(space); parameter++)
        variables[count++] = swt_space_parameters(space)[parameter].values[config[parameter]];
    return outcome_of(goal, variables, trial);
}

double swt_goal_shown_value(const SwtGoal *goal, const SwtOutcome *outcome, size_t objective)
{
    return sign_of(goal, objective) * outcome->objectives[objective];
}

GStrv swt_goal_texts(const char *json)
{
    g_autoptr(cJSON) list = cJSON_Parse(json);
    if (!list || !list->child)
        return NULL;
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    for (const cJSON *item = list->child; item; item = item->next)
        g_strv_builder_add(texts, item->valuestring ?: "");
    return g_strv_builder_end(texts);
}

static SwtValue value_of(const cJSON *item)
{
    if (item->valuestring)
        return (SwtValue){.kind = SWT_VALUE_TEXT, .text = item->valuestring};
    double number = cJSON_IsBool(item) ? cJSON_IsTrue(item) : item->valuedouble;
    return number == trunc(number) && fabs(number) < 0x1p62
               ? (SwtValue){.kind = SWT_VALUE_INTEGER, .integer = (int64_t)number}
               : (SwtValue){.kind = SWT_VALUE_REAL, .real = number};
}

/* Stored configurations need not have the same parameters, so each gets a goal of its own. */
SwtOutcome swt_goal_stored_outcome(GStrv objectives, GStrv limits, const SwtStoredTrial *stored)
{
    g_autoptr(cJSON) config = cJSON_Parse(stored->config), named = cJSON_Parse(stored->extra);
    g_autofree SwtValue *variables =
        g_new(SwtValue, SWT_METRIC_COUNT + cJSON_GetArraySize(named) + cJSON_GetArraySize(config));
    GPtrArray *names = metric_names();
    const cJSON *objects[] = {named, config};
    for (size_t index = 0; index < G_N_ELEMENTS(objects); index++)
        for (const cJSON *item = objects[index] ? objects[index]->child : NULL; item && item->string;
             item = item->next) {
            variables[names->len] = value_of(item);
            g_ptr_array_add(names, item->string);
        }
    g_autoptr(SwtGoal) goal =
        goal_new(names, (const char *const *)objectives, (const char *const *)limits, NULL);
    return goal ? outcome_of(goal, variables, &stored->trial) : (SwtOutcome){.failed = true};
}

/* Predictors compare ratios, so costs that are not all above 0 are moved to between 1 and 2. */
static void make_costs_positive(GArray *trials)
{
    SwtStoredTrial *first = (SwtStoredTrial *)trials->data;
    double lowest = INFINITY, highest = -INFINITY;
    for (guint index = 0; index < trials->len; index++)
        if (first[index].trial.status == SWT_STATUS_OK) {
            lowest = fmin(lowest, first[index].cost);
            highest = fmax(highest, first[index].cost);
        }
    for (guint index = 0; lowest <= 0 && index < trials->len; index++)
        first[index].cost = 1 + (first[index].cost - lowest) / ((highest - lowest) ?: 1);
}

void swt_goal_judge(const SwtStoredGoal *goal, GArray *trials)
{
    g_auto(GStrv) objectives = swt_goal_texts(goal->objectives);
    g_auto(GStrv) limits = swt_goal_texts(goal->limits);
    bool is_timed = !objectives || g_str_equal(objectives[0], swt_metric_names[SWT_METRIC_TIME]);
    if (is_timed && !limits)
        return;
    for (guint index = trials->len; index-- > 0;) {
        SwtStoredTrial *stored = &g_array_index(trials, SwtStoredTrial, index);
        if (stored->trial.status != SWT_STATUS_OK)
            continue;
        SwtOutcome outcome = swt_goal_stored_outcome(objectives, limits, stored);
        stored->cost = is_timed ? 0 : outcome.objectives[0];
        if (g_strcmp0(stored->config, goal->chosen) == 0)
            stored->stage = SWT_STAGE_WINNER;
        else if (stored->stage == SWT_STAGE_WINNER)
            stored->stage = SWT_STAGE_FINALIST;
        if (outcome.failed) {
            g_array_remove_index(trials, index);
        } else if (outcome.violation > 0) {
            stored->trial.status = SWT_STATUS_OVER_LIMIT;
            stored->trial.metrics[SWT_METRIC_TIME] = NAN;
        }
    }
    if (!is_timed)
        make_costs_positive(trials);
}
