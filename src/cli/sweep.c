/* Tunes a range of sizes: its ends, and then always the size of which the model is least sure. */
#include "cli/prediction.h"
#include "cli/progress.h"
#include "cli/sessions.h"
#include "cli/trials.h"
#include "measure/spare_workers.h"
#include "predict/advice.h"
#include "predict/description.h"
#include "problem/space/config.h"
#include "tune/tune.h"

#include <math.h>

enum { PLACES = 256, USUAL_COUNT = 8, USUAL_BUDGET = 50, MAX_COUNT = 10000, MAX_BUDGET = 100000000 };

#define LEAST_DOUBT 0.02 /* so that wide gaps are filled even where all agrees */

typedef struct {
    guint64 from[3], to[3], step;
    guint axes;
    SwtTuneOptions options;
    GHashTable *tried; /* sizes, as texts */
    char *next;        /* NULL when none is left */
    double confidence; /* of the prediction for it */
} Sweep;

static bool read_size(const char *option, const char *text, guint64 *extents, guint *axes, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(text ?: "", "xX", -1);
    guint count = g_strv_length(parts);
    if (count < 1 || count > 3 || (*axes && count != *axes))
        return swt_fail(error, SWT_ERROR_INPUT,
                        "sweep needs --from and --to with one to three numbers each, as in --from 256x256 "
                        "--to 4096x4096");
    *axes = count;
    for (guint axis = 0; axis < count; axis++)
        if (!swt_option_integer(option, parts[axis], 1, UINT64_C(1) << 48, &extents[axis], error))
            return false;
    return true;
}

/* Sizes between the ends grow geometrically. They are multiples of the step, or of the power of two that both
 * ends share. */
static char *size_at(const Sweep *sweep, guint place, double *extents)
{
    GString *text = g_string_new(NULL);
    for (guint axis = 0; axis < sweep->axes; axis++) {
        guint64 bits = sweep->from[axis] | sweep->to[axis];
        double from = (double)sweep->from[axis], to = (double)sweep->to[axis],
               step = (double)(sweep->step ?: bits & -bits);
        double between = CLAMP(round(from * pow(to / from, (double)place / PLACES) / step) * step,
                               MIN(from, to), MAX(from, to));
        extents[axis] = place == 0 ? from : place == PLACES ? to : between;
        g_string_append_printf(text, "%s%.0f", axis ? "x" : "", extents[axis]);
    }
    return g_string_free(text, false);
}

static bool choose_size(SwtSession *session, G_GNUC_UNUSED cJSON *json, const void *data, GError **error)
{
    Sweep *sweep = (Sweep *)data;
    SwtModelKey key = swt_database_model_key(session->database, &session->subject);
    g_autoptr(SwtModel) model = NULL;
    if (!swt_model_obtain(session->database, &key, &model, error))
        return false;
    g_autofree double *features = g_new(double, sweep->axes + (model ? model->feature_count : 0));
    g_autoptr(cJSON) described = swt_describe_features(session->problem, NULL);
    if (model)
        swt_recipe_features(&model->recipe, described, features);
    double most_doubt = -1;
    for (guint place = 0; place <= PLACES; place++) {
        g_autofree char *size = size_at(sweep, place, features);
        if (g_hash_table_contains(sweep->tried, size) || (model && swt_model_input(model, features)))
            continue;
        SwtRanking ranking;
        bool is_ranked =
            model && swt_predictor_rank(model->predictor, features, &ranking) && ranking.count > 0;
        double confidence = is_ranked ? ranking.guesses[0].confidence : 0;
        double doubt = place % PLACES == 0
                           ? INFINITY
                           : (1 + LEAST_DOUBT - confidence) * (is_ranked ? ranking.distance : 1);
        if (doubt <= most_doubt)
            continue;
        most_doubt = doubt;
        sweep->confidence = confidence;
        g_free(sweep->next);
        sweep->next = g_steal_pointer(&size);
    }
    return true;
}

static bool tune_size(SwtSession *session, cJSON *json, const void *data, GError **error)
{
    const Sweep *sweep = data;
    bool finished = swt_tune(session, &sweep->options, error);
    swt_progress_end();
    if (!finished)
        return false;
    if (!session->best)
        return swt_fail(error, SWT_ERROR_NO_ANSWER, "%s: no configuration works at %s",
                        session->problem->path, sweep->next);
    g_autofree char *config = swt_config_text(session->problem->space, session->best->config);
    if (!json) {
        printf("%-18s %#10.4g ms  %s\n", sweep->next, session->best->trial.metrics[SWT_METRIC_TIME], config);
        return fflush(stdout) == 0 || swt_fail(error, SWT_ERROR_MACHINE, "cannot write to standard output");
    }
    swt_json_add_share(json, "confidence_before", sweep->confidence);
    cJSON_AddItemToObject(json, "best", swt_entry_json(session, session->best));
    return true;
}

/* Runs a task on one size, with its JSON in `json`. */
static bool run_on(const SwtInvocation *invocation, SwtSessionWords words, char *size, SwtSessionTask task,
                   Sweep *sweep, cJSON *json, GError **error)
{
    SwtInvocation step = *invocation;
    step.json = json;
    words.sizes = (char *[]){size, NULL};
    words.only_reads = task == choose_size;
    return swt_sessions_run(&step, &words, task, sweep, error);
}

static bool run_sweep(SwtInvocation *invocation, const SwtSessionWords *words, Sweep *sweep, char *first,
                      guint64 count, GError **error)
{
    cJSON *runs = cJSON_AddArrayToObject(invocation->json, "runs");
    guint64 unanswered = 0, done = 0;
    for (; done < count; done++) {
        g_autoptr(cJSON) unused = cJSON_CreateObject();
        sweep->next = NULL;
        bool is_chosen = run_on(invocation, *words, first, choose_size, sweep, unused, error);
        if (sweep->next)
            g_hash_table_add(sweep->tried, sweep->next);
        if (!is_chosen)
            return false;
        if (!sweep->next)
            break;
        cJSON *json = swt_json_append_object(runs);
        swt_json_add_text(json, "input", sweep->next);
        g_autoptr(GError) cause = NULL;
        if (run_on(invocation, *words, sweep->next, tune_size, sweep, json, &cause))
            continue;
        if (!swt_sessions_forgive(&cause)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        unanswered++;
    }
    if (done < count)
        swt_command_note("every size of the range is tuned; --step gives finer ones");
    return unanswered == 0 || unanswered < done ||
           swt_fail(error, SWT_ERROR_NO_ANSWER, "no size has an answer");
}

static bool run(SwtInvocation *invocation, GError **error)
{
    g_autofree char *from = NULL, *to = NULL, *step = NULL, *count_text = NULL, *budget_text = NULL;
    const GOptionEntry entries[] = {
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &from, "One end of the range", "SIZE"},
        {"to", 0, 0, G_OPTION_ARG_FILENAME, &to, "The other end", "SIZE"},
        {"step", 0, 0, G_OPTION_ARG_FILENAME, &step,
         "Sizes between are multiples of this (default: the power of two that the ends share)", "N"},
        {"count", 0, 0, G_OPTION_ARG_FILENAME, &count_text, "How many new sizes to tune (default: 8)", "N"},
        {"budget", 0, 0, G_OPTION_ARG_FILENAME, &budget_text,
         "How many configurations to try at each (default: 50)", "N"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtSessionWords) words = {0};
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Sweep sweep = {.tried = tried};
    guint64 count = USUAL_COUNT, budget = USUAL_BUDGET;
    if (!swt_sessions_parse(invocation, entries, &words, error) ||
        !read_size("--from", from, sweep.from, &sweep.axes, error) ||
        !read_size("--to", to, sweep.to, &sweep.axes, error) ||
        !swt_option_integer("--step", step, 1, G_MAXUINT32, &sweep.step, error) ||
        !swt_option_integer("--count", count_text, 1, MAX_COUNT, &count, error) ||
        !swt_option_integer("--budget", budget_text, 1, MAX_BUDGET, &budget, error))
        return false;
    if (words.sizes)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "sweep chooses the sizes, so it takes --from and --to, not --size");
    sweep.options = (SwtTuneOptions){.seed = 1, .budget = (double)budget, .seconds = NAN};
    g_auto(SwtSpares) spares = {0};
    return swt_spares_open(&spares, error) && run_sweep(invocation, &words, &sweep, from, count, error);
}

const SwtCommand swt_sweep_command = {
    .name = "sweep",
    .operands = "PROBLEM",
    .summary = "Tune a range of sizes, choosing each where predictions are least sure",
    .example = "swarmtune sweep matmul.json --from 256x256 --to 4096x4096 --count 8",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
