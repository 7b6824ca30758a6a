#include "base/text_table.h"
#include "cli/predict_kernels.h"
#include "cli/prediction.h"
#include "cli/progress.h"
#include "cli/sessions.h"
#include "cli/trials.h"
#include "predict/advice.h"
#include "problem/space/config.h"
#include "tune/baselines.h"
#include "tune/measure.h"

#include <math.h>

enum { USUAL_SUGGESTIONS = 3 };

static bool is_verified(const SwtSession *session, const SwtSuggestion *suggestion)
{
    return isfinite(suggestion->time_ms) && swt_session_is_verified(session, suggestion->config);
}

static void add_json(const SwtSession *session, const SwtAdvice *advice, cJSON *json)
{
    const SwtSpace *space = session->problem->space;
    const SwtSuggestion *first = swt_advice_at(advice, 0);
    cJSON_AddItemToObject(json, "config", swt_config_json(space, first->config));
    swt_json_add_text(json, "source", swt_origin_names[advice->source]);
    swt_json_add_share(json, "confidence", first->confidence);
    cJSON_AddBoolToObject(json, "verified", is_verified(session, first));
    swt_json_add_number(json, "time_ms", first->time_ms);
    cJSON_AddBoolToObject(json, "far", advice->source == SWT_PREDICTED && advice->is_far);
    cJSON *alternatives = cJSON_AddArrayToObject(json, "alternatives");
    for (guint place = 1; place < advice->suggestions->len; place++)
        cJSON_AddItemToArray(alternatives, swt_config_json(space, swt_advice_at(advice, place)->config));
    if (advice->nearest_config) {
        cJSON *nearest = cJSON_AddObjectToObject(json, "nearest");
        swt_json_add_text(nearest, "input", advice->nearest->label);
        swt_json_add_text(nearest, "device", advice->lender ?: session->device.name);
        cJSON_AddItemToObject(nearest, "config", swt_config_json(space, advice->nearest_config));
    }
    swt_launch_add_json(session, first->config, json);
}

static void print_basis(const SwtSession *session, const SwtAdvice *advice)
{
    const SwtSuggestion *first = swt_advice_at(advice, 0);
    if (advice->source == SWT_DEFAULT)
        puts(advice->model ? "  Nothing that was tuned is known to be right for such an input."
                           : "  Nothing is stored for this kernel: tune it first.");
    if (advice->source == SWT_PREDICTED)
        printf("  From %zu input%s%s%s; the nearest is %s.%s\n", advice->model->input_count,
               advice->model->input_count == 1 ? "" : "s", advice->lender ? " on another device, " : "",
               advice->lender ?: "", advice->nearest->label,
               advice->is_far ? " This one is far from all that is known." : "");
    if (is_verified(session, first))
        printf("  Verified on this input: %s ms.\n", swt_time_text(first->time_ms).text);
    else if (isfinite(first->time_ms))
        printf(
            "  Timed on this input (%s ms), but not verified: nothing that it can be compared with agrees.\n",
            swt_time_text(first->time_ms).text);
    else
        puts("  Not verified on this input: --check 3 verifies and times the first three.");
}

static void print_advice(const SwtSession *session, const SwtAdvice *advice)
{
    const SwtProblem *problem = session->problem;
    printf("%s (%s) on %s: %s\n", problem->name, problem->input_label, session->device.name,
           swt_origin_names[advice->source]);
    print_basis(session, advice);
    puts("\n  confidence  config");
    for (guint place = 0; place < advice->suggestions->len; place++) {
        g_autofree char *text = swt_config_text(problem->space, swt_advice_at(advice, place)->config);
        printf("  %10.2f  %s\n", swt_advice_at(advice, place)->confidence, text);
    }
    swt_launch_print(session, swt_advice_at(advice, 0)->config);
}

/* Measures the suggestions, and keeps those that work within the limits, the best first. */
static bool check(SwtSession *session, SwtAdvice *advice, GError **error)
{
    g_autoptr(GPtrArray) configs = g_ptr_array_new();
    for (guint place = 0; place < advice->suggestions->len; place++)
        g_ptr_array_add(configs, swt_advice_at(advice, place)->config);
    bool finished = swt_measure_strictly(session, configs, 0, error);
    swt_progress_end();
    g_autoptr(GPtrArray) ranking = swt_session_ranking(session);
    double confidence = 0;
    for (guint place = 0; finished && place < configs->len; place++)
        if (swt_entry_is_feasible(session->entries->pdata[place]))
            confidence = MAX(confidence, swt_advice_at(advice, place)->confidence);
    g_array_set_size(advice->suggestions, 0);
    for (guint place = 0; place < ranking->len; place++) {
        const SwtEntry *entry = ranking->pdata[place];
        SwtSuggestion suggestion = {.config = swt_config_copy(session->problem->space, entry->config),
                                    .time_ms = entry->trial.metrics[SWT_METRIC_TIME]};
        g_array_append_val(advice->suggestions, suggestion);
    }
    for (guint place = 0; place < advice->suggestions->len; place++) {
        SwtSuggestion *suggestion = &g_array_index(advice->suggestions, SwtSuggestion, place);
        suggestion->confidence =
            confidence * fmin(swt_advice_at(advice, 0)->time_ms / suggestion->time_ms, 1);
    }
    advice->source = SWT_MEASURED;
    return finished;
}

static bool predict_session(SwtSession *session, cJSON *json, const void *data, GError **error)
{
    guint64 checked_count = *(const guint64 *)data;
    const SwtProblem *problem = session->problem;
    SwtAdviceRequest request = {session->database,
                                &session->subject,
                                problem,
                                session->target->plan,
                                checked_count ?: USUAL_SUGGESTIONS,
                                .borrows = true,
                                .will_verify = checked_count > 0};
    g_auto(SwtAdvice) advice = {0};
    if (!swt_advice_make(&advice, &request, error))
        return false;
    if (advice.suggestions->len == 0)
        return swt_fail(error, SWT_ERROR_NO_ANSWER,
                        "%s: found no configuration that is valid for %s and has not failed", problem->path,
                        problem->input_label);
    if (checked_count ? !check(session, &advice, error) : !swt_session_recall(session, NULL, error))
        return false;
    g_autofree char *failures = swt_session_failures(session);
    if (json)
        swt_session_add_json(session, json);
    if (advice.suggestions->len == 0)
        return swt_fail(error, SWT_ERROR_NO_ANSWER,
                        "%s: nothing that was checked works; ask again for others:%s", problem->path,
                        failures);
    if (json) {
        add_json(session, &advice, json);
        return true;
    }
    print_advice(session, &advice);
    if (checked_count) {
        puts("");
        swt_entries_print(session, session->entries);
        printf("%s%s", failures, *failures ? "\n" : "");
    }
    return true;
}

static bool run(SwtInvocation *invocation, GError **error)
{
    g_autofree char *times = NULL, *features = NULL, *check_text = NULL, *shapes = NULL, *least_share = NULL;
    const GOptionEntry entries[] = {
        {"check", 0, 0, G_OPTION_ARG_FILENAME, &check_text,
         "Verify and time the K best predictions, and store the results", "K"},
        {"shapes", 0, 0, G_OPTION_ARG_FILENAME, &shapes,
         "Captured kernels whose work-group may change: proven (the default) or checked (all)", "LEVEL"},
        {"min-share", 0, 0, G_OPTION_ARG_FILENAME, &least_share,
         "Leave a folder's kernels below this share of the time alone (default: 0.1)", "PERCENT"},
        {"times", 0, 0, G_OPTION_ARG_FILENAME, &times,
         "Learn from this table of times, instead of the database", "TABLE"},
        {"features", 0, 0, G_OPTION_ARG_FILENAME, &features,
         "The features of the table's inputs and of new ones", "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtSessionWords) words = {0};
    guint64 checked_count = 0;
    if (!swt_sessions_parse(invocation, entries, &words, error) ||
        !swt_option_integer("--check", check_text, 1, SWT_MOST_CANDIDATES, &checked_count, error))
        return false;
    if (!invocation->operands[0] && (checked_count || !(times || features)))
        return swt_fail(error, SWT_ERROR_INPUT,
                        "predict needs a PROBLEM, or --times and --features without --check; see 'swarmtune "
                        "predict --help'");
    if (times || features)
        return swt_learn_from_tables(invocation, times, features, true, error);
    if (swt_path_is_captured(invocation->operands[0]))
        return checked_count
                   ? swt_fail(error, SWT_ERROR_INPUT,
                              "a captured kernel's prediction is always checked, and takes no --check")
                   : swt_predict_kernels(invocation, &words, shapes, least_share, error);
    words.recalls_goal = true;
    words.only_reads = checked_count == 0;
    return swt_sessions_run(invocation, &words, predict_session, &checked_count, error);
}

const SwtCommand swt_predict_command = {
    .name = "predict",
    .operands = "[PROBLEM]",
    .summary = "Give settings for an input, or for captured kernels, without tuning",
    .example = "swarmtune predict matmul.json --size 3072x3072 --check 3",
    .max_operands = 1,
    .run = run,
};
