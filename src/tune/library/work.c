#include "results/question.h"
#include "tune/library/state.h"
#include "tune/result.h"

static bool begin(SwtTuner *tuner, SwtTunerWishes *wishes)
{
    swt_dialogue_close(tuner);
    swt_work_begin(tuner);
    return swt_wishes_read(tuner, wishes, &tuner->error);
}

static void run(SwtTuner *tuner, const SwtRunSetup *setup, SwtSessionTask task, const void *data)
{
    if (tuner->problem)
        swt_sessions_run(setup, task, data, tuner->json, &tuner->error);
    else
        g_set_error(&tuner->error, SWT_ERROR, SWT_ERROR_INPUT, "the tuner has no problem");
}

SwtTunerStatus swt_tuner_tune(SwtTuner *tuner)
{
    SwtTunerWishes wishes;
    if (begin(tuner, &wishes))
        run(tuner, &wishes.setup, swt_tune_task, &wishes.tuning);
    return swt_work_end(tuner);
}

SwtTunerStatus swt_tuner_measure(SwtTuner *tuner)
{
    SwtTunerWishes wishes;
    if (begin(tuner, &wishes))
        run(tuner, &wishes.setup, swt_measure_task, &wishes.measuring);
    return swt_work_end(tuner);
}

SwtTunerStatus swt_tuner_predict(SwtTuner *tuner)
{
    SwtTunerWishes wishes;
    if (begin(tuner, &wishes)) {
        wishes.setup.options.recalls_goal = true;
        wishes.setup.only_reads = wishes.checked_count == 0;
        run(tuner, &wishes.setup, swt_predict_task, &wishes.checked_count);
    }
    return swt_work_end(tuner);
}

static char *keep_outputs(G_GNUC_UNUSED const SwtChoice *config, GPtrArray *outputs, void *data)
{
    SwtTuner *tuner = data;
    g_clear_pointer(&tuner->outputs, g_ptr_array_unref);
    tuner->outputs = g_ptr_array_ref(outputs);
    return NULL;
}

static bool launch_once(SwtSession *session, cJSON *json, const void *configs, GError **error)
{
    const char *const *texts = configs;
    if (texts && texts[1])
        return swt_fail(error, SWT_ERROR_INPUT, "%s: a run takes one config", session->problem->path);
    g_autofree SwtChoice *config = swt_config_given(session->problem, texts ? *texts : "", error);
    if (!config)
        return false;
    session->evaluator->submit(session->evaluator, 0, config, SWT_EFFORT_SHOW);
    SwtEvaluation done;
    while (!session->evaluator->take(session->evaluator, &done))
        if (!swt_session_work(session, G_MAXINT64, error))
            return false;
    SwtEntry *entry = swt_session_add(session, config);
    entry->trial = done.trial;
    entry->is_done = true;
    swt_session_add_json(session, json);
    return done.trial.status == SWT_STATUS_OK ||
           swt_fail(error, SWT_ERROR_NO_ANSWER, "%s: %s: %s%s%s", session->problem->path,
                    swt_status_names[done.trial.status], done.trial.reason, done.trial.log ? "\n" : "",
                    done.trial.log ?: "");
}

SwtTunerStatus swt_tuner_run(SwtTuner *tuner)
{
    SwtTunerWishes wishes;
    if (begin(tuner, &wishes)) {
        wishes.setup.forgets = wishes.setup.only_reads = true;
        wishes.setup.options.max_workers = 1;
        wishes.setup.options.objectives = wishes.setup.options.limits = NULL;
        wishes.setup.observer.inspector =
            (SwtInspector){keep_outputs, tuner, wishes.setup.observer.inspector.arguments ?: G_MAXUINT64};
        run(tuner, &wishes.setup, launch_once, wishes.measuring.configs);
    }
    return swt_work_end(tuner);
}

static bool add_row(const cJSON *values, void *listing, G_GNUC_UNUSED GError **error)
{
    swt_listing_add(listing, values);
    return true;
}

SwtTunerStatus swt_tuner_query(SwtTuner *tuner, const char *sql)
{
    SwtTunerWishes wishes;
    g_auto(SwtQuestion) question = {0};
    g_autoptr(SwtListing) listing = swt_listing_new(SWT_LISTING_JSON);
    if (begin(tuner, &wishes) &&
        swt_question_open(&question, wishes.setup.database_path, &(SwtQuestionWords){0}, &tuner->error) &&
        swt_database_sql(question.database, sql, add_row, listing, &tuner->error))
        cJSON_AddItemToObject(tuner->json, "rows", swt_listing_json(listing));
    return swt_work_end(tuner);
}
