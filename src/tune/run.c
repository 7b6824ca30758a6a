#include "tune/run.h"

#include "measure/cluster/assign.h"
#include "measure/pool.h"
#include "measure/spare_workers.h"
#include "tune/device_choice.h"

#include <math.h>

enum { BUILD_TIMEOUT_SECONDS = 120 };

typedef struct {
    const SwtRunSetup *setup;
    SwtSessionTask task;
    const void *data;
    cJSON *json;
    SwtCluster *cluster;
    guint input_count;
    GArray *devices;         /* those that take part */
    GPtrArray *shared_bests; /* by input; NULL unless several groups work at once */
} Run;

/* Identical devices, which take the inputs one after another. */
typedef struct {
    const Run *run;
    const GArray *devices;
    size_t number;
    SwtDatabase *database;
    SwtTarget *target; /* for its next session, or NULL */
    SwtPool *pool;     /* likewise */
    gint64 start_us;
    cJSON *runs; /* NULL where the run has only one session */
    guint unanswered;
    GError *error;
    GThread *thread;
} Group;

SwtRunSetup swt_run_setup(const char *problem)
{
    return (SwtRunSetup){.target.name = problem,
                         .options = {.flags = SWT_FLAGS_SAFE,
                                     .launch_timeout_s = NAN,
                                     .build_timeout_s = BUILD_TIMEOUT_SECONDS,
                                     .tolerance = NAN}};
}

bool swt_flags_option(const char *text, SwtFlagLevel *level, GError **error)
{
    static const char *const levels[] = {"none", "safe", "fast"};
    for (*level = 0; *level < G_N_ELEMENTS(levels); ++*level)
        if (g_str_equal(levels[*level], text ?: "safe"))
            return true;
    return swt_fail(error, SWT_ERROR_INPUT, "--flags takes none, safe or fast, not '%s'", text);
}

bool swt_sessions_forgive(SwtNotes notes, GError **failure)
{
    if (!g_error_matches(*failure, SWT_ERROR, SWT_ERROR_NO_ANSWER))
        return false;
    swt_note(notes, "%s", (*failure)->message);
    g_clear_error(failure);
    return true;
}

void swt_retrain(SwtDatabase *database, SwtNotes notes)
{
    g_autoptr(GError) cause = NULL;
    if (!swt_models_refresh(database, &cause))
        swt_note(notes, "warning: the models are out of date until 'swarmtune train': %s", cause->message);
}

static guint length_of(const char *const *list)
{
    return list ? g_strv_length((char **)list) : 0;
}

static SwtTargetWords target_at(const SwtRunSetup *setup, guint input)
{
    SwtTargetWords words = setup->target;
    words.size = input < length_of(setup->sizes) ? setup->sizes[input] : words.size;
    words.input = input < length_of(setup->inputs) ? setup->inputs[input] : words.input;
    return words;
}

static bool run_session(Group *group, guint input, cJSON *json, GError **error)
{
    const Run *run = group->run;
    const SwtObserver *observer = &run->setup->observer;
    SwtTargetWords words = target_at(run->setup, input);
    g_auto(SwtSession) session = {
        .target_words = words,
        .target = g_steal_pointer(&group->target) ?: swt_target_load(&words, error),
        .evaluator = swt_pool_evaluator(g_steal_pointer(&group->pool)),
        .database = group->database,
        .device = g_array_index(group->devices, SwtRankedDevice, 0).device,
        .device_count = group->devices->len,
        .shared_best = run->shared_bests ? run->shared_bests->pdata[input] : NULL,
        .place = group->number,
        .is_in_series = run->input_count > 1,
        .start_us = group->start_us,
        .observer = observer,
    };
    const GArray *company = run->shared_bests ? run->devices : group->devices;
    if (session.target && !session.evaluator)
        session.evaluator =
            swt_cluster_evaluator(run->cluster, group->devices, company, session.target, error);
    if (!session.target || !session.evaluator || !swt_session_open(&session, &run->setup->options, error))
        return false;
    swt_session_tell(&session, SWT_EVENT_START);
    bool done = run->task(&session, json, run->data, error);
    swt_session_tell(&session, SWT_EVENT_END);
    return done;
}

static void run_group(Group *group)
{
    const Run *run = group->run;
    for (guint input = 0; input < run->input_count && !group->error; input++) {
        cJSON *json = run->json && group->runs ? swt_json_append_object(group->runs) : run->json;
        if (!run_session(group, input, json, &group->error) && group->runs)
            group->unanswered += swt_sessions_forgive(run->setup->observer.notes, &group->error);
        group->start_us = g_get_monotonic_time();
    }
}

static gpointer run_group_apart(gpointer data)
{
    Group *group = data;
    g_autoptr(SwtDatabase) database =
        swt_database_open(group->run->setup->database_path, SWT_DATABASE_WRITE, &group->error);
    group->database = database;
    run_group(group);
    return NULL;
}

static void run_together(Run *run, Group *all, guint count)
{
    run->shared_bests = g_ptr_array_new_with_free_func((GDestroyNotify)swt_shared_best_free);
    while (run->shared_bests->len < run->input_count)
        g_ptr_array_add(run->shared_bests, swt_shared_best_new(count));
    for (Group *group = all; group < all + count; group++)
        group->thread = g_thread_new("devices", run_group_apart, group);
    for (Group *group = all; group < all + count; group++)
        g_thread_join(group->thread);
    g_clear_pointer(&run->shared_bests, g_ptr_array_unref);
}

static void run_in_turn(Group *all, guint count)
{
    for (Group *group = all; group < all + count && (group == all || !group[-1].error); group++) {
        group->start_us = group == all ? group->start_us : g_get_monotonic_time();
        run_group(group);
    }
}

/* Collects the groups' JSON and frees what is left of them. Fails with the first error, and notes others. */
static bool gather(const Run *run, Group *all, guint count, GError **error)
{
    cJSON *runs = all->runs && run->json ? cJSON_AddArrayToObject(run->json, "runs") : NULL;
    GError *first = NULL;
    guint unanswered = 0;
    for (Group *group = all; group < all + count; group++) {
        while (runs && group->runs->child)
            cJSON_AddItemToArray(runs, cJSON_DetachItemFromArray(group->runs, 0));
        unanswered += group->unanswered;
        if (!first)
            first = g_steal_pointer(&group->error);
        else if (group->error && !g_str_equal(group->error->message, first->message))
            swt_note(run->setup->observer.notes, "%s", group->error->message);
        g_clear_error(&group->error);
        g_clear_pointer(&group->target, swt_target_free);
        cJSON_Delete(group->runs);
    }
    if (first)
        g_propagate_error(error, first);
    return !first && (!unanswered || swt_fail(error, SWT_ERROR_NO_ANSWER, "%u of %u runs have no answer",
                                              unanswered, count * run->input_count));
}

/* The first group takes over the target and the pool of `first`, where it can use them. */
static bool run_groups(Run *run, Group *first, GError **error)
{
    SwtSpreading spreading = run->setup->spreading;
    g_autoptr(GPtrArray) kinds = swt_ranked_devices_group(run->devices, spreading != SWT_ONE_AT_A_TIME);
    guint count = spreading == SWT_FIRST_KIND_AT_ONCE ? 1 : kinds->len;
    g_autofree Group *all = g_new(Group, count);
    for (guint number = 0; number < count; number++)
        all[number] = (Group){run,
                              kinds->pdata[number],
                              number,
                              first->database,
                              .start_us = first->start_us,
                              .runs = count * run->input_count > 1 ? cJSON_CreateArray() : NULL};
    bool is_together = spreading == SWT_ALL_AT_ONCE && count > 1;
    all->target = g_steal_pointer(&first->target);
    if (!is_together && all->devices->len == 1)
        all->pool = g_steal_pointer(&first->pool);
    g_clear_pointer(&first->pool, swt_pool_free);
    if (is_together)
        run_together(run, all, count);
    else
        run_in_turn(all, count);
    swt_cluster_await(run->cluster);
    return gather(run, all, count, error);
}

/* Finds a bad input before any time is spent on the others. Returns the first. */
static SwtTarget *load_inputs(const Run *run, GError **error)
{
    g_autoptr(SwtTarget) first = NULL;
    for (guint input = 0; input < run->input_count; input++) {
        SwtTargetWords words = target_at(run->setup, input);
        g_autoptr(SwtTarget) target = swt_target_load(&words, error);
        if (!target)
            return NULL;
        first = first ?: g_steal_pointer(&target);
    }
    for (const char *const *warning = first->problem->warnings; *warning && !run->setup->only_checks;
         warning++)
        swt_note(run->setup->observer.notes, "warning: %s", *warning);
    return g_steal_pointer(&first);
}

/* The pool that lists this process's devices is kept, since it may serve the first session. */
static GArray *list_devices(const Run *run, const SwtProblem *problem, SwtPool **pool, GError **error)
{
    if (problem->commands || run->cluster == run->setup->cluster) {
        const GArray *all = (problem->commands ? swt_cluster_hosts : swt_cluster_survey)(run->cluster, error);
        return all ? g_array_copy((GArray *)all) : NULL;
    }
    *pool = swt_pool_new_among((SwtSurroundings){-1, -1, 1, 1, problem->language}, error);
    if (!*pool)
        return NULL;
    const GArray *devices = swt_pool_devices(*pool);
    SwtRankPlace place = swt_place_here();
    GArray *all = g_array_new(false, false, sizeof(SwtRankedDevice));
    swt_ranked_devices_add(all, 0, &place, (const SwtDeviceInfo *)devices->data, devices->len);
    return all;
}

static bool prepare(Run *run, Group *first, SwtSpares *spares, GError **error)
{
    const SwtRunSetup *setup = run->setup;
    first->target = load_inputs(run, error);
    if (!first->target || (run->input_count > 1 && !swt_spares_open(spares, error)))
        return false;
    bool writes = !setup->only_reads && !setup->only_checks;
    SwtDatabaseMode mode = writes ? SWT_DATABASE_WRITE : SWT_DATABASE_READ;
    first->database =
        swt_database_open(setup->database_path, setup->forgets ? SWT_DATABASE_TEMPORARY : mode, error);
    g_autoptr(GArray) all =
        first->database ? list_devices(run, first->target->problem, &first->pool, error) : NULL;
    run->devices = all ? swt_ranked_devices_choose(all, setup->devices, first->target->problem, error) : NULL;
    return run->devices;
}

bool swt_sessions_run(const SwtRunSetup *setup, SwtSessionTask task, const void *data, cJSON *json,
                      GError **error)
{
    bool is_local = !setup->cluster || setup->spreading == SWT_ONE_AT_A_TIME;
    g_autoptr(SwtCluster) local = is_local ? swt_cluster_new(NULL, setup->observer.notes) : NULL;
    Run run = {setup,
               task,
               data,
               json,
               local ?: setup->cluster,
               .input_count = length_of(setup->sizes ?: setup->inputs) ?: 1};
    Group first = {.start_us = g_get_monotonic_time()};
    g_auto(SwtSpares) spares = {0};
    bool done = prepare(&run, &first, &spares, error);
    if (done && !setup->only_checks) {
        done = run_groups(&run, &first, error);
        if (!setup->only_reads && !setup->skips_training)
            swt_retrain(first.database, setup->observer.notes);
    }
    g_clear_pointer(&first.pool, swt_pool_free);
    g_clear_pointer(&first.target, swt_target_free);
    g_clear_pointer(&run.devices, g_array_unref);
    swt_database_close(first.database);
    return done;
}
