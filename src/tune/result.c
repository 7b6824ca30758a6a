#include "tune/result.h"

#include "problem/launch.h"
#include "problem/space/config.h"
#include "tune/baselines.h"

#include <math.h>

static const char *const metric_keys[SWT_METRIC_COUNT] = {"time_ms", "error", "energy_j", "build_time_ms",
                                                          "local_memory_bytes"};

static bool has_other_objectives(const SwtSession *session)
{
    return swt_goal_objective_count(session->goal) > 1 || swt_goal_time_objective(session->goal) != 0;
}

cJSON *swt_entry_json(const SwtSession *session, const SwtEntry *entry)
{
    const SwtTrial *trial = &entry->trial;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToObject(json, "config", swt_config_json(session->problem->space, entry->config));
    swt_json_add_text(json, "status", swt_status_names[trial->status]);
    for (size_t metric = 0; metric < SWT_METRIC_COUNT; metric++)
        if (metric == SWT_METRIC_TIME || isfinite(trial->metrics[metric]))
            swt_json_add_number(json, metric_keys[metric], trial->metrics[metric]);
    if (trial->status != SWT_STATUS_OK) {
        swt_json_add_text(json, "phase", swt_phase_names[trial->phase]);
        swt_json_add_text(json, "reason", trial->reason);
    }
    if (isfinite(trial->low_ms)) {
        cJSON *interval = cJSON_AddArrayToObject(json, "interval_ms");
        cJSON_AddItemToArray(interval, swt_json_number(trial->low_ms));
        cJSON_AddItemToArray(interval, swt_json_number(trial->high_ms));
    }
    g_autofree char *named =
        trial->status == SWT_STATUS_OK ? swt_metrics_json(session->problem, entry->metrics) : NULL;
    if (named)
        cJSON_AddRawToObject(json, "metrics", named);
    if (!entry->outcome.failed && has_other_objectives(session)) {
        cJSON *objectives = cJSON_AddObjectToObject(json, "objectives");
        for (size_t objective = 0; objective < swt_goal_objective_count(session->goal); objective++)
            swt_json_add_number(objectives, swt_goal_objectives(session->goal)[objective],
                                swt_goal_shown_value(session->goal, &entry->outcome, objective));
    }
    if (!entry->outcome.failed && *swt_goal_limits(session->goal))
        cJSON_AddBoolToObject(json, "within_limits", entry->outcome.violation == 0);
    return json;
}

void swt_session_add_json(const SwtSession *session, cJSON *json)
{
    swt_json_add_number(json, "run", (double)session->run);
    swt_json_add_text(json, "problem", session->problem->name);
    swt_json_add_text(json, "device", session->device.name);
    swt_json_add_number(json, "device_count", (double)session->device_count);
    if (session->finals_site)
        swt_json_add_text(json, "finals_site", session->finals_site->name);
    swt_json_add_text(json, "input", session->problem->input_label);
    swt_json_add_number(json, "elapsed_s", swt_session_elapsed_s(session));
    cJSON *trials = cJSON_AddArrayToObject(json, "trials");
    for (guint index = 0; index < session->entries->len; index++) {
        const SwtEntry *entry = session->entries->pdata[index];
        if (!entry->is_done)
            continue;
        /* As text, a trial takes a tenth of the memory of its tree. */
        g_autoptr(cJSON) tree = swt_entry_json(session, entry);
        cJSON_AddBoolToObject(tree, "reused", entry->stored_id);
        if (entry->stage == SWT_STAGE_MEASURE && !entry->stored_id)
            cJSON_AddBoolToObject(tree, "verified", swt_session_is_verified(session, entry->config));
        if (entry->site)
            swt_json_add_text(tree, "site", entry->site->name);
        g_autofree char *text = cJSON_PrintUnformatted(tree);
        cJSON_AddItemToArray(trials, cJSON_CreateRaw(text));
    }
}

char *swt_session_failures(const SwtSession *session)
{
    size_t counts[SWT_STATUS_COUNT][SWT_PHASE_COUNT] = {0};
    const SwtEntry *firsts[SWT_STATUS_COUNT][SWT_PHASE_COUNT] = {0};
    for (guint index = 0; index < session->entries->len; index++) {
        const SwtEntry *entry = session->entries->pdata[index];
        if (counts[entry->trial.status][entry->trial.phase]++ == 0)
            firsts[entry->trial.status][entry->trial.phase] = entry;
    }
    GString *text = g_string_new(NULL);
    for (size_t status = SWT_STATUS_OK + 1; status < SWT_STATUS_COUNT; status++) {
        for (size_t phase = 0; phase < SWT_PHASE_COUNT; phase++) {
            const SwtEntry *first = firsts[status][phase];
            if (!first)
                continue;
            g_autofree char *config = swt_config_text(session->problem->space, first->config);
            g_string_append_printf(text, "\n  %zu %s (%s), such as %s: %s", counts[status][phase],
                                   swt_status_names[status], swt_phase_names[phase], config,
                                   first->trial.reason);
        }
    }
    return g_string_free(text, false);
}

static void add_sizes(cJSON *json, const char *key, const size_t *sizes, unsigned dimensions)
{
    cJSON *array = cJSON_AddArrayToObject(json, key);
    for (unsigned dimension = 0; dimension < dimensions; dimension++)
        cJSON_AddItemToArray(array, swt_json_number((double)sizes[dimension]));
}

void swt_launch_add_json(const SwtSession *session, const SwtChoice *config, cJSON *json)
{
    if (!session->problem->has_launch_sizes)
        return;
    g_autoptr(SwtLaunch) launch = swt_launch_new(session->problem, config, NULL);
    g_autofree char *options = swt_launch_user_options(session->problem, config);
    swt_json_add_text(json, "build_options", options);
    add_sizes(json, "global_size", launch->global, launch->dimensions);
    add_sizes(json, "local_size", launch->local, launch->dimensions);
    if (!swt_problem_is_cuda(session->problem))
        return;
    swt_json_add_text(json, "kernel_name", launch->kernel_name);
    swt_json_add_number(json, "shared_bytes", (double)launch->shared_bytes);
}

void swt_json_add_share(cJSON *json, const char *key, double share)
{
    swt_json_add_number(json, key, round(share * 1e4) / 1e4);
}

double swt_session_default_ms(const SwtSession *session)
{
    return session->default_entry ? session->default_entry->trial.metrics[SWT_METRIC_TIME] : NAN;
}

bool swt_advice_is_verified(const SwtSession *session)
{
    const SwtSuggestion *first = swt_advice_at(&session->advice, 0);
    return isfinite(first->time_ms) && swt_session_is_verified(session, first->config);
}
