#include "cli/device_groups.h"

#include "cli/progress.h"
#include "measure/cluster/agent.h"
#include "measure/cluster/assign.h"

static volatile sig_atomic_t is_interrupted;

typedef struct {
    const SwtLanes *lanes;
    const GArray *group, *company; /* its devices, and all that work meanwhile */
    size_t number;
    GPtrArray *boards; /* by input; NULL unless other lanes run meanwhile */
    GPtrArray *progress_lines;
    SwtDatabase *database;
    SwtTarget *target; /* for its next session, or NULL */
    SwtPool *pool;
    gint64 start_us;
    cJSON *runs; /* NULL where the command has only one */
    guint unanswered;
    GError *error;
    GThread *thread;
} Lane;

static const char *word_at(char **words, guint index)
{
    return words && index < g_strv_length(words) ? words[index] : NULL;
}

SwtTarget *swt_lanes_load(const SwtLanes *lanes, guint input, GError **error)
{
    const SwtSessionWords *words = lanes->words;
    SwtTargetWords target = {lanes->invocation->operands[0], word_at(words->sizes, input),
                             word_at(words->inputs, input), (const char *const *)words->settings};
    return swt_target_load(&target, error);
}

static void note_interruption(G_GNUC_UNUSED int number)
{
    is_interrupted = true;
}

static bool run_session(Lane *lane, guint input, cJSON *json, GError **error)
{
    const SwtLanes *lanes = lane->lanes;
    g_auto(SwtProgress) progress = {.lines = lane->progress_lines, .line = lane->number};
    g_auto(SwtSession) session = {
        .target = g_steal_pointer(&lane->target) ?: swt_lanes_load(lanes, input, error),
        .evaluator = swt_pool_evaluator(g_steal_pointer(&lane->pool)),
        .database = lane->database,
        .device = g_array_index(lane->group, SwtRankedDevice, 0).device,
        .device_count = lane->group->len,
        .board = lane->boards ? lane->boards->pdata[input] : NULL,
        .board_place = lane->number,
        .start_us = lane->start_us,
        .is_interrupted = &is_interrupted,
        .on_progress = swt_progress_show,
        .progress_data = &progress,
    };
    if (session.target && !session.evaluator)
        session.evaluator =
            swt_cluster_evaluator(lanes->cluster, lane->group, lane->company, session.target, error);
    if (!session.target || !session.evaluator || !swt_session_open(&session, &lanes->options, error))
        return false;
    /* A second signal ends the program at once. */
    struct sigaction action = {.sa_handler = note_interruption, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return lanes->task(&session, lanes->invocation->wants_json ? json : NULL, lanes->data, error);
}

static void run_lane(Lane *lane)
{
    for (guint input = 0; input < lane->lanes->input_count && !lane->error; input++) {
        cJSON *json = lane->runs ? swt_json_append_object(lane->runs) : lane->lanes->invocation->json;
        if (!run_session(lane, input, json, &lane->error) && lane->runs)
            lane->unanswered += swt_sessions_forgive(&lane->error);
        lane->start_us = g_get_monotonic_time();
    }
}

static gpointer run_lane_apart(gpointer data)
{
    Lane *lane = data;
    g_autoptr(SwtDatabase) database =
        swt_database_open(lane->lanes->invocation->database_path, SWT_DATABASE_WRITE, &lane->error);
    lane->database = database;
    run_lane(lane);
    return NULL;
}

static void run_together(Lane *all, guint count)
{
    const SwtLanes *lanes = all->lanes;
    g_autoptr(GPtrArray) boards = g_ptr_array_new_with_free_func((GDestroyNotify)swt_board_free);
    while (boards->len < lanes->input_count)
        g_ptr_array_add(boards, swt_board_new(count));
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    g_ptr_array_set_size(lines, (gint)count);
    for (Lane *lane = all; lane < all + count; lane++) {
        lane->company = lanes->ranked_devices;
        lane->boards = boards;
        lane->progress_lines = lines;
        lane->thread = g_thread_new("lane", run_lane_apart, lane);
    }
    for (Lane *lane = all; lane < all + count; lane++)
        g_thread_join(lane->thread);
}

static void run_in_turn(Lane *all, guint count)
{
    for (Lane *lane = all; lane < all + count && (lane == all || !lane[-1].error); lane++) {
        lane->start_us = lane == all ? lane->start_us : g_get_monotonic_time();
        run_lane(lane);
    }
}

/* Collects the lanes' JSON and frees what is left of them. Fails with the first error, and notes the others.
 */
static bool gather(const SwtLanes *lanes, Lane *all, guint count, GError **error)
{
    cJSON *runs = all->runs ? cJSON_AddArrayToObject(lanes->invocation->json, "runs") : NULL;
    GError *first = NULL;
    guint unanswered = 0;
    for (Lane *lane = all; lane < all + count; lane++) {
        while (runs && lane->runs->child)
            cJSON_AddItemToArray(runs, cJSON_DetachItemFromArray(lane->runs, 0));
        unanswered += lane->unanswered;
        if (!first)
            first = g_steal_pointer(&lane->error);
        else if (lane->error && !g_str_equal(lane->error->message, first->message))
            swt_command_note("%s", lane->error->message);
        g_clear_error(&lane->error);
        g_clear_pointer(&lane->target, swt_target_free);
        cJSON_Delete(lane->runs);
    }
    if (first)
        g_propagate_error(error, first);
    return !first && (!unanswered || swt_fail(error, SWT_ERROR_NO_ANSWER, "%u of %u runs have no answer",
                                              unanswered, count * lanes->input_count));
}

bool swt_lanes_run(SwtLanes *lanes, GError **error)
{
    SwtSpreading spreading = lanes->words->spreading;
    g_autoptr(GPtrArray) groups =
        swt_ranked_devices_group(lanes->ranked_devices, spreading != SWT_ONE_AT_A_TIME);
    guint count = spreading == SWT_FIRST_KIND_AT_ONCE ? 1 : groups->len;
    g_autofree Lane *all = g_new(Lane, count);
    for (guint number = 0; number < count; number++)
        all[number] = (Lane){lanes,
                             groups->pdata[number],
                             groups->pdata[number],
                             number,
                             .database = lanes->database,
                             .start_us = lanes->start_us,
                             .runs = count * lanes->input_count > 1 ? cJSON_CreateArray() : NULL};
    bool is_together = spreading == SWT_ALL_AT_ONCE && count > 1;
    all->target = g_steal_pointer(&lanes->first_target);
    if (!is_together && all->group->len == 1)
        all->pool = g_steal_pointer(&lanes->first_pool);
    g_clear_pointer(&lanes->first_pool, swt_pool_free);
    if (is_together)
        run_together(all, count);
    else
        run_in_turn(all, count);
    swt_agents_await();
    return gather(lanes, all, count, error);
}
