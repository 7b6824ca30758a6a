#include "capture/forecast/predict.h"

#include "capture/forecast/prediction.h"
#include "predict/lookup/model.h"
#include "problem/space/config.h"
#include "tune/result.h"

#include <math.h>

enum { MOST_PROBLEM_BYTES = 16 << 20 };

typedef struct {
    const SwtFolder *folder;
    SwtForecasterCache cache;
    unsigned stored, untrained;
    double saved_share;
} Predictions;

static const struct {
    SwtOrigin source;
    const char *name, *remark;
} outcomes[] = {
    [SWT_PREDICTION_NO_CHOICE] = {SWT_DEFAULT, "no_choice", "its own: it "},
    [SWT_PREDICTION_UNTRAINED] = {SWT_DEFAULT, "untrained", "its own: nothing is known of this device"},
    [SWT_PREDICTION_TUNED] = {SWT_MEASURED, "tuned", NULL},
    [SWT_PREDICTION_NO_GAIN] = {SWT_PREDICTED, "no_gain", "its own: no gain is expected"},
    [SWT_PREDICTION_FAILED] = {SWT_DEFAULT, "failed", "its own: the check failed for "},
    [SWT_PREDICTION_NO_FASTER] = {SWT_DEFAULT, "no_faster", "its own: no gain was measured for "},
    [SWT_PREDICTION_STORED] = {SWT_PREDICTED, "stored", NULL},
};

bool swt_path_is_captured(const char *path)
{
    if (swt_target_is_folder(path))
        return true;
    g_autoptr(cJSON) problem =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? swt_json_read_file(path, MOST_PROBLEM_BYTES, NULL) : NULL;
    const cJSON *kernel = cJSON_GetObjectItemCaseSensitive(problem, "KernelSpecification");
    return cJSON_IsObject(cJSON_GetObjectItemCaseSensitive(kernel, "Captured"));
}

static void add_json(const SwtSession *session, const SwtKernelPrediction *prediction, cJSON *json)
{
    const SwtSpace *space = session->problem->space;
    cJSON_AddItemToObject(json, "config", swt_config_json(space, prediction->config));
    swt_json_add_text(json, "source", swt_origin_names[outcomes[prediction->outcome].source]);
    swt_json_add_share(json, "confidence", prediction->confidence);
    swt_json_add_text(json, "outcome", outcomes[prediction->outcome].name);
    if (prediction->predicted)
        cJSON_AddItemToObject(json, "predicted_config", swt_config_json(space, prediction->predicted));
    swt_json_add_number(json, "time_ms", prediction->time_ms);
    swt_json_add_number(json, "default_time_ms", prediction->own_ms);
    swt_launch_add_json(session, prediction->config, json);
    swt_session_add_json(session, json);
}

static void add_number_cell(SwtTextTable *table, double number)
{
    if (isfinite(number))
        swt_text_table_cell(table, "%.2f", number);
    else
        swt_text_table_cell(table, "%s", "");
}

static void add_row(SwtTextTable *table, const SwtProblem *problem, const SwtFreedom *freedom,
                    const SwtKernelPrediction *prediction)
{
    const char *remark = outcomes[prediction->outcome].remark;
    const SwtChoice *shown = remark ? prediction->predicted : prediction->config;
    g_autofree char *config = shown ? swt_config_text(problem->space, shown) : g_strdup("");
    swt_text_table_cell(table, "%s", problem->kernel_name);
    swt_text_table_cell(table, "%s", problem->input_label);
    swt_text_table_cell(table, "%s", swt_origin_names[outcomes[prediction->outcome].source]);
    add_number_cell(table, prediction->confidence);
    add_number_cell(table, prediction->own_ms / prediction->time_ms);
    swt_text_table_cell(
        table, "%s%s", remark ?: "",
        prediction->outcome == SWT_PREDICTION_NO_CHOICE ? freedom->reason ?: "has one work-group" : config);
    swt_text_table_end_row(table);
}

static bool predict_item(SwtSession *session, const SwtFolderItem *item, cJSON *json, void *data,
                         GError **error)
{
    Predictions *predictions = data;
    g_auto(SwtKernelPrediction) prediction = {0};
    if (!swt_predict_captured(session, &item->freedom, &predictions->cache, &prediction, error))
        return false;
    add_json(session, &prediction, json);
    add_row(predictions->folder->table, session->problem, &item->freedom, &prediction);
    predictions->stored += prediction.outcome == SWT_PREDICTION_STORED;
    predictions->untrained += prediction.outcome == SWT_PREDICTION_UNTRAINED;
    if (item->entry && prediction.time_ms < prediction.own_ms)
        predictions->saved_share += item->entry->share * (1 - prediction.time_ms / prediction.own_ms);
    return true;
}

static bool predict_problem(SwtSession *session, cJSON *json, const void *data, GError **error)
{
    Predictions *predictions = (Predictions *)data;
    SwtFolderItem item = {0};
    return swt_captured_narrow(session, predictions->folder->shapes, &item.freedom, error) &&
           predict_item(session, &item, json, predictions, error);
}

static bool predict_folder(SwtFolder *folder, Predictions *predictions, GError **error)
{
    if (!swt_folder_open(folder, error) || !swt_folder_walk(folder, NULL, predict_item, predictions, error))
        return false;
    for (const cJSON *run = cJSON_GetObjectItem(folder->json, "runs")->child; run; run = run->next) {
        const char *cause = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(run, "error"));
        if (cause)
            swt_note(folder->setup->observer.notes, "left alone: %s", cause);
    }
    swt_json_add_number(folder->json, "speedup", 1 / (1 - predictions->saved_share));
    return true;
}

bool swt_predict_kernels(SwtFolder *folder, unsigned *stored, GError **error)
{
    const SwtRunSetup *setup = folder->setup;
    swt_text_table_row(folder->table, "kernel", "size", "source", "confidence", "speed-up", "settings", NULL);
    Predictions predictions = {.folder = folder};
    bool finished = swt_target_is_folder(setup->target.name)
                        ? predict_folder(folder, &predictions, error)
                        : swt_sessions_run(setup, predict_problem, &predictions, folder->json, error);
    swt_forecaster_cache_clear(&predictions.cache);
    *stored = predictions.stored;
    if (predictions.untrained)
        swt_note(setup->observer.notes,
                 "there is nothing to predict from: run 'swarmtune train --kernels' once for this device");
    return finished;
}
