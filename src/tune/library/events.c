#include "db/record.h"
#include "problem/space/config.h"
#include "tune/library/state.h"
#include "tune/result.h"

enum { PROGRESS_INTERVAL_US = 100000 };

void swt_tuner_listen(SwtTuner *tuner, SwtTunerListener *listener, void *data)
{
    tuner->listener = listener;
    tuner->listener_data = data;
}

static void call(SwtTuner *tuner, SwtTunerEvent event, const char *text)
{
    if (!tuner->listener)
        return;
    uselocale(tuner->host_locale);
    tuner->listener(tuner, event, text, tuner->listener_data);
    uselocale(tuner->plain_locale);
}

/* Takes over `json`. */
static void call_with(SwtTuner *tuner, SwtTunerEvent event, cJSON *json)
{
    g_autofree char *text = cJSON_PrintUnformatted(json);
    cJSON_Delete(json);
    call(tuner, event, text);
}

static void on_note(const char *text, void *tuner)
{
    call(tuner, SWT_TUNER_NOTE, text);
}

static cJSON *progress_json(const SwtSession *session)
{
    cJSON *json = cJSON_CreateObject();
    swt_json_add_text(json, "device", session->device.name);
    swt_json_add_number(json, "measured", (double)session->measured);
    swt_json_add_number(json, "reused", (double)session->reused);
    swt_json_add_number(json, "failed", (double)session->failed);
    swt_json_add_number(json, "expected", session->expected_trials);
    swt_json_add_number(json, "elapsed_s", swt_session_elapsed_s(session));
    cJSON_AddItemToObject(json, "best",
                          session->best ? swt_entry_json(session, session->best) : cJSON_CreateNull());
    return json;
}

static void hold_answer(SwtTuner *tuner, const SwtSession *session)
{
    g_autoptr(GPtrArray) ranking = swt_session_ranking(session);
    const SwtEntry *best = session->best ?: ranking->len ? ranking->pdata[0] : NULL;
    const GArray *suggestions = session->advice.suggestions;
    const SwtChoice *answer = suggestions && suggestions->len ? swt_advice_at(&session->advice, 0)->config
                              : best                          ? best->config
                                                              : NULL;
    g_array_set_size(tuner->settings, 0);
    if (answer)
        swt_settings_hold(tuner, session->problem->space, answer);
}

static void on_event(const SwtSession *session, SwtSessionEvent event, void *data)
{
    SwtTuner *tuner = data;
    tuner->session = event == SWT_EVENT_END ? NULL : session;
    if (event == SWT_EVENT_END)
        hold_answer(tuner, session);
    for (guint index = 0; event == SWT_EVENT_RESULT && index < session->warnings->len; index++)
        swt_note(session->observer->notes, "warning: %s", (char *)session->warnings->pdata[index]);
    if (event == SWT_EVENT_PROGRESS && g_get_monotonic_time() - tuner->progress_us >= PROGRESS_INTERVAL_US) {
        tuner->progress_us = g_get_monotonic_time();
        call_with(tuner, SWT_TUNER_PROGRESS, progress_json(session));
    }
}

static void call_for_entry(SwtTuner *tuner, SwtTunerEvent event, const SwtEntry *entry, bool is_reused)
{
    if (!tuner->listener)
        return;
    cJSON *json = swt_entry_json(tuner->session, entry),
          *samples = cJSON_AddArrayToObject(json, "samples_ms");
    for (size_t index = 0; index < entry->trial.sample_count; index++)
        cJSON_AddItemToArray(samples, swt_json_number(entry->trial.samples_ms[index]));
    swt_json_add_text(json, "stage", swt_stage_names[entry->stage]);
    cJSON_AddBoolToObject(json, "reused", is_reused);
    if (entry->trial.log)
        swt_json_add_text(json, "log", entry->trial.log);
    swt_settings_hold(tuner, tuner->session->problem->space, entry->config);
    call_with(tuner, event, json);
}

static void on_timed(const SwtSession *session, SwtEntry *entry, void *data)
{
    SwtTuner *tuner = data;
    const double *told = swt_dialogue_reports(tuner, entry->config);
    for (size_t index = 0; told && index < session->problem->metric_count; index++)
        entry->metrics[index] = told[index];
    tuner->metrics = entry->metrics;
    call_for_entry(tuner, SWT_TUNER_TIMED, entry, false);
    tuner->metrics = NULL;
}

static void on_trial(G_GNUC_UNUSED const SwtSession *session, const SwtEntry *entry, bool is_reused,
                     void *tuner)
{
    call_for_entry(tuner, SWT_TUNER_TRIAL, entry, is_reused);
}

static char *inspect(const SwtChoice *config, GPtrArray *outputs, void *data)
{
    SwtTuner *tuner = data;
    const SwtSpace *space = tuner->session->problem->space;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToObject(json, "config", swt_config_json(space, config));
    swt_settings_hold(tuner, space, config);
    g_clear_pointer(&tuner->objection, g_free);
    tuner->outputs = outputs;
    call_with(tuner, SWT_TUNER_OUTPUTS, json);
    tuner->outputs = NULL;
    return g_steal_pointer(&tuner->objection);
}

SwtObserver swt_listener_observer(SwtTuner *tuner)
{
    return (SwtObserver){{on_note, tuner}, on_event,           tuner, &tuner->is_cancelled, on_timed,
                         on_trial,         {inspect, tuner, 0}};
}
