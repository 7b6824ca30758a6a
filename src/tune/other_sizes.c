#include "tune/other_sizes.h"

#include "db/coverage.h"
#include "predict/lookup/coverage.h"
#include "problem/launch.h"
#include "problem/space/config.h"
#include "tune/size_trial.h"

#include <math.h>

enum {
    MOST_LEADERS = 8,
    SERIES_LEADERS = 4, /* whoever tunes several sizes wants predictions, and later ones reuse these checks */
    LEAST_TILE = 8,
    USUAL_TILE = 32,     /* for those that are written in the source */
    LARGER_LAUNCHES = 32 /* of the tuned size: about what a trial at twice an extent costs */
};

#define SHARE_OF_TIME 0.03
#define LEAST_SECONDS 0.05 /* that a leader takes */
#define FREE_SECONDS 0.1
#define FILLED_BYTES_A_SECOND 2.5e9
#define MOST_RESERVED_SHARE 0.2

typedef struct {
    SwtSizeTrials trials;
    double size[SWT_MOST_AXES];
    size_t axes;
    const SwtChoice *leader;
    GHashTable *known; /* coverage by configuration key, stored or found */
    cJSON *found;
    double start_s;
} Check;

static void admit_tile(SwtSizeAxis *axis, uint64_t tile)
{
    uint64_t factor = swt_common_divisor(axis->tuned, tile);
    axis->tile = MAX(axis->tile, tile);
    axis->step *= factor / MAX(swt_common_divisor(axis->step, factor), 1);
}

/* A tile may be a work-group, the elements that one covers, or any parameter's value. */
static void admit_tiles(const SwtProblem *problem, const SwtChoice *config, SwtSizeQuery *query)
{
    g_autoptr(SwtLaunch) launch = swt_launch_new(problem, config, NULL);
    for (unsigned dimension = 0; launch && dimension < launch->dimensions; dimension++) {
        SwtSizeAxis *axis = &query->axes[MIN(dimension, query->axis_count - 1)];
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
    double extents[SWT_MOST_AXES] = {0};
    for (size_t axis = 0; axis < check->axes; axis++)
        extents[axis] = (double)size[axis];
    return swt_size_trials_verify(&check->trials, check->leader, extents, check->axes);
}

static char *find_coverage(Check *check, const SwtEntry *leader)
{
    const SwtSession *session = check->trials.session;
    double launch_s = 1e-3 * fmax(leader->trial.metrics[SWT_METRIC_TIME],
                                  (session->default_entry ?: leader)->trial.metrics[SWT_METRIC_TIME]);
    SwtSizeQuery query = {.axis_count = check->axes,
                          .tries_larger = LARGER_LAUNCHES * launch_s <=
                                          MAX(SHARE_OF_TIME * swt_session_elapsed_s(session), FREE_SECONDS),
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

static bool covers(const Check *check, const char *text, const double *size)
{
    SwtExpression *coverage = swt_coverage_parse(text, check->axes, check->axes);
    if (!coverage)
        return false;
    bool holds = swt_coverage_holds_for_size(coverage, size, check->axes);
    swt_expression_free(coverage);
    return holds;
}

/* The winner, and the next best that differ from all before in more than the device's flags, down to the
 * default. */
static GPtrArray *choose_leaders(const SwtSession *session)
{
    SwtSpace *space = session->problem->space;
    g_autoptr(GPtrArray) ranking = swt_session_ranking(session);
    g_ptr_array_insert(ranking, 0, session->best);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *leaders = g_ptr_array_new();
    for (guint place = 0; place < ranking->len; place++) {
        SwtEntry *entry = ranking->pdata[place];
        g_autofree SwtChoice *plain = swt_config_copy(space, entry->config);
        swt_config_drop_flags(space, plain);
        if (g_hash_table_add(seen, swt_config_key(space, plain)))
            g_ptr_array_add(leaders, entry);
        if (entry == session->default_entry)
            break;
    }
    return leaders;
}

static void check_leader(Check *check, const SwtEntry *leader)
{
    const SwtSession *session = check->trials.session;
    g_autofree char *key = swt_config_key(session->problem->space, leader->config);
    if (covers(check, g_hash_table_lookup(check->known, key), check->size))
        return;
    char *coverage = find_coverage(check, leader);
    if (!swt_session_is_cancelled(session) && !check->trials.is_late)
        swt_json_add_text(check->found, key, coverage);
    g_hash_table_insert(check->known, g_steal_pointer(&key), coverage);
}

static bool has_time(const Check *check)
{
    const SwtSession *session = check->trials.session;
    double spent_s = swt_session_elapsed_s(session) - check->start_s;
    double next_s = MAX(spent_s / MAX(cJSON_GetArraySize(check->found), 1), LEAST_SECONDS);
    double end_s = swt_session_end_s(session);
    double room_s = g_str_equal(session->ending, "time") ? INFINITY : SHARE_OF_TIME * check->start_s;
    return session->measured > 0 && spent_s + next_s <= MIN(room_s, end_s - check->start_s);
}

/* The fastest often all have large tiles, so this checks the fastest that each awkward size allows, unless
 * the winner covers that size. `granted` are checked even if that takes more than the usual share of time. */
static void check_small_tiles(Check *check, const GPtrArray *leaders, int granted)
{
    const SwtSession *session = check->trials.session;
    g_autofree char *winner = swt_config_key(session->problem->space, session->best->config);
    size_t kinds = SWT_AWKWARD_STEPS * (check->axes > 1 ? SWT_AWKWARD_STEPS : (size_t)1);
    granted += cJSON_GetArraySize(check->found);
    for (size_t kind = 0; kind < kinds && !check->trials.is_late &&
                          (cJSON_GetArraySize(check->found) < granted || has_time(check));
         kind++) {
        double size[SWT_MOST_AXES];
        size_t axes = swt_size_choose_awkward(session, kind, size);
        if (covers(check, g_hash_table_lookup(check->known, winner), size))
            continue;
        g_autoptr(SwtTarget) target = swt_size_load(session, size, axes);
        const SwtEntry *leader = target ? swt_size_first_allowed(session, leaders, target) : NULL;
        if (leader)
            check_leader(check, leader);
    }
}

static void check_leaders(Check *check)
{
    const SwtSession *session = check->trials.session;
    g_autoptr(GPtrArray) leaders = choose_leaders(session);
    bool is_series = (session->is_in_series || g_hash_table_size(check->known) > 0) && session->measured > 0;
    check_leader(check, leaders->pdata[0]);
    if (check->trials.is_late)
        g_ptr_array_add(
            session->warnings,
            g_strdup("the time ran out before the winner was checked on other sizes, so it is not "
                     "predicted for those"));
    check_small_tiles(check, leaders, is_series ? SERIES_LEADERS : 0);
    for (guint place = 1; place < MIN(leaders->len, MOST_LEADERS) && has_time(check); place++)
        check_leader(check, leaders->pdata[place]);
}

double swt_other_sizes_reserve_s(const SwtSession *session)
{
    double size[SWT_MOST_AXES], limit_s = session->time_limit_s;
    size_t axes = swt_size_read(session, size);
    double needed_s = session->device.is_processor ? 1 : 0.12;
    for (size_t index = 0; axes == 1 && index < session->problem->argument_count; index++) /* is doubled */
        needed_s += 2 * (double)session->problem->arguments[index].bytes / FILLED_BYTES_A_SECOND;
    return axes && needed_s <= MOST_RESERVED_SHARE * limit_s ? MAX(needed_s, SHARE_OF_TIME * limit_s) : 0;
}

bool swt_other_sizes_check(SwtSession *session, GError **error)
{
    Check check = {0};
    check.axes = swt_size_read(session, check.size);
    if (check.axes == 0 || !session->best)
        return true;
    SwtModelKey key = swt_database_model_key(session->database, &session->subject);
    g_autoptr(GHashTable) stored = swt_database_coverage(session->database, &key, error);
    if (!stored)
        return false;
    g_autoptr(cJSON) found = cJSON_CreateObject();
    swt_size_trials_init(&check.trials, session);
    check.known = stored;
    check.found = found;
    check.start_s = swt_session_elapsed_s(session);
    check_leaders(&check);
    swt_size_trials_clear(&check.trials);
    g_autofree char *text = cJSON_PrintUnformatted(found);
    if (found->child && !swt_database_store_coverage(session->database, session->run, text, error))
        return false;
    return !swt_session_is_cancelled(session) ||
           swt_fail(error, SWT_ERROR_INTERRUPTED, "interrupted; what was measured is kept");
}
