#include "tune/other_sizes.h"

#include "advice/description.h"
#include "db/coverage.h"
#include "lookup/coverage.h"
#include "problem/launch.h"
#include "space/config.h"
#include "tune/size_trial.h"

#include <math.h>

enum {
    MOST_LEADERS = 8,
    LEAST_TILE = 8,
    USUAL_TILE = 32,     /* for those that are written in the source */
    LARGER_LAUNCHES = 32 /* of the tuned size: about what a trial at twice an extent costs */
};

#define SHARE_OF_TIME 0.03
#define LEAST_SECONDS 0.1 /* that a leader takes */

typedef struct {
    SwtSizeTrials trials;
    double size[SWT_MOST_AXES];
    size_t axes;
    const SwtChoice *leader;
} Check;

/* Returns the number of axes; 0 where there are no other sizes. */
static size_t read_size(const SwtSession *session, double *size)
{
    if (session->target->workload || session->problem->captured.program)
        return 0;
    g_autoptr(cJSON) features = swt_describe_features(session->problem, NULL);
    size_t axes = 0;
    for (const cJSON *item = features->child;
         item && axes < SWT_MOST_AXES && g_str_has_prefix(item->string, SWT_SIZE_FEATURE); item = item->next)
        size[axes++] = item->valuedouble;
    return axes;
}

static void admit_tile(SwtSizeAxis *axis, uint64_t tile)
{
    uint64_t factor = swt_common_divisor(axis->tuned, tile);
    axis->tile = MAX(axis->tile, tile);
    axis->step *= factor / swt_common_divisor(axis->step, factor);
}

/* A tile may be a work-group, the elements that one covers, or any parameter's value. */
static void admit_tiles(const SwtProblem *problem, const SwtChoice *config, SwtSizeQuery *query)
{
    g_autoptr(SwtLaunch) launch = swt_launch_new(problem, config, NULL);
    for (unsigned dimension = 0; launch && dimension < launch->dimensions; dimension++) {
        SwtSizeAxis *axis = &query->axes[dimension % query->axis_count];
        uint64_t items = MAX(launch->local[dimension], 1), groups = launch->global[dimension] / items;
        admit_tile(axis, groups > 1 ? (axis->tuned + groups - 1) / groups : items);
    }
    for (size_t index = 0; index < swt_space_parameter_count(problem->space); index++) {
        const SwtParameter *parameter = &swt_space_parameters(problem->space)[index];
        double value = swt_value_number(parameter->values[config[index]]);
        for (SwtSizeAxis *axis = query->axes; axis < query->axes + query->axis_count; axis++)
            if (!parameter->sets_group_size && value >= 1 && value <= (double)axis->tuned)
                admit_tile(axis, (uint64_t)value);
    }
}

static SwtSizeVerdict verify(void *context, const uint64_t *size)
{
    Check *check = context;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t axis = 0; axis < check->axes; axis++)
        g_string_append_printf(text, "%s%" G_GUINT64_FORMAT, axis ? "x" : "", size[axis]);
    SwtSizeVerdict verdict = swt_size_trials_verify(&check->trials, check->leader, text->str);
    g_debug("size %s: verdict %d", text->str, verdict);
    return verdict;
}

static char *find_coverage(Check *check, const SwtEntry *leader)
{
    const SwtSession *session = check->trials.session;
    double launch_s = 1e-3 * fmax(leader->trial.metrics[SWT_METRIC_TIME],
                                  (session->default_entry ?: leader)->trial.metrics[SWT_METRIC_TIME]);
    SwtSizeQuery query = {.axis_count = check->axes,
                          .tries_larger = LARGER_LAUNCHES * launch_s <=
                                          MAX(SHARE_OF_TIME * swt_session_elapsed_s(session), LEAST_SECONDS),
                          .verify = verify,
                          .context = check};
    for (size_t axis = 0; axis < check->axes; axis++) {
        uint64_t extent = (uint64_t)check->size[axis];
        query.axes[axis] = (SwtSizeAxis){extent, CLAMP(extent / 4, LEAST_TILE, USUAL_TILE),
                                         swt_common_divisor(extent, USUAL_TILE)};
    }
    admit_tiles(session->problem, leader->config, &query);
    check->leader = leader->config;
    return swt_size_search(&query);
}

static bool is_covered(const Check *check, const char *text)
{
    SwtExpression *coverage = swt_coverage_parse(text, check->axes, check->axes);
    if (!coverage)
        return false;
    bool holds = swt_coverage_holds_for_size(coverage, check->size, check->axes);
    swt_expression_free(coverage);
    return holds;
}

/* The winner, and the next best that differ from all before in more than the device's flags. */
static GPtrArray *choose_leaders(const SwtSession *session)
{
    const SwtSpace *space = session->problem->space;
    g_autoptr(GPtrArray) ranking = swt_session_ranking(session);
    g_ptr_array_insert(ranking, 0, session->best);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *leaders = g_ptr_array_new();
    for (guint place = 0; place < ranking->len && leaders->len < MOST_LEADERS; place++) {
        g_autofree SwtChoice *plain = swt_config_copy(space, ((SwtEntry *)ranking->pdata[place])->config);
        swt_config_drop_flags(space, plain);
        if (g_hash_table_add(seen, swt_config_key(space, plain)))
            g_ptr_array_add(leaders, ranking->pdata[place]);
    }
    return leaders;
}

static void check_leaders(Check *check, GHashTable *stored, cJSON *found)
{
    const SwtSession *session = check->trials.session;
    g_autoptr(GPtrArray) leaders = choose_leaders(session);
    double start_s = swt_session_elapsed_s(session);
    double end_s = (1 + SHARE_OF_TIME) * start_s;
    for (guint place = 0; place < leaders->len; place++) {
        const SwtEntry *leader = leaders->pdata[place];
        double now_s = swt_session_elapsed_s(session);
        double usual_s = MAX((now_s - start_s) / MAX(cJSON_GetArraySize(found), 1), LEAST_SECONDS);
        if (place > 0 && (session->measured == 0 || now_s + usual_s > end_s))
            return;
        g_autofree char *key = swt_config_key(session->problem->space, leader->config);
        g_autofree char *coverage =
            is_covered(check, g_hash_table_lookup(stored, key)) ? NULL : find_coverage(check, leader);
        if (coverage && !*session->is_interrupted)
            swt_json_add_text(found, key, coverage);
    }
}

double swt_other_sizes_reserve_s(const SwtSession *session, double limit_s)
{
    double size[SWT_MOST_AXES];
    return read_size(session, size) ? SHARE_OF_TIME * limit_s : 0;
}

bool swt_other_sizes_check(SwtSession *session, GError **error)
{
    Check check = {0};
    check.axes = read_size(session, check.size);
    if (check.axes == 0 || !session->best)
        return true;
    SwtModelKey key = swt_database_model_key(session->database, &session->subject);
    g_autoptr(GHashTable) stored = swt_database_coverage(session->database, &key, error);
    if (!stored)
        return false;
    g_autoptr(cJSON) found = cJSON_CreateObject();
    swt_size_trials_init(&check.trials, session);
    check_leaders(&check, stored, found);
    swt_size_trials_clear(&check.trials);
    g_autofree char *text = cJSON_PrintUnformatted(found);
    if (found->child && !swt_database_store_coverage(session->database, session->run, text, error))
        return false;
    return !*session->is_interrupted ||
           swt_fail(error, SWT_ERROR_INTERRUPTED, "interrupted; what was measured is kept");
}
