#include "capture/compiler/prediction.h"

#include "capture/compiler/choices.h"
#include "capture/compiler/functions.h"
#include "capture/compiler/tuning.h"
#include "db/query.h"
#include "predict/learning/predictor.h"
#include "problem/metrics.h"

#include <math.h>

#define LEAST_SHARE 0.03    /* of a function that is learnt from: one with less has too few samples */
#define OTHERS_WEIGHT 0.001 /* of other groups' functions, which decide for a group that has none */

typedef struct {
    const SwtSpace *space;
    size_t length;      /* of a row */
    const cJSON *names; /* the features of the hottest function that is asked about */
    GPtrArray *rows;    /* GBytes, the plain one first */
    GArray *features, *builds, *observations;

    uint32_t build_count;
    const cJSON *record; /* of the build that is being read */
    uint32_t first_input;
    bool wants_plain; /* or all other trials */
    double plain_shares[SWT_MOST_GROUPS];
} Learner;

static void add_features(const Learner *learner, const cJSON *function, GArray *features)
{
    SWT_JSON_FOR_EACH(name, learner->names)
        g_array_append_vals(features,
                            &(double){cJSON_GetNumberValue(cJSON_GetObjectItem(
                                cJSON_GetObjectItem(function, "features"), name->string))},
                            1);
}

static bool is_example(const cJSON *function)
{
    return swt_recording_number(function, "share") >= LEAST_SHARE &&
           swt_recording_number(function, "group") > 0;
}

/* The number of a group's row, in the choices of the build that is asked about. */
static uint32_t find_row(Learner *learner, const cJSON *config, int group)
{
    g_autofree char *prefix = g_strdup_printf(SWT_GROUP_PREFIX, group + 1);
    SwtChoice *row = g_new0(SwtChoice, learner->length);
    SWT_JSON_FOR_EACH(member, config)
        if (g_str_has_prefix(member->string, prefix) &&
            !g_regex_match_simple(SWT_FUNCTION_CHOICE "\\d", member->string, 0, 0))
            swt_flags_choose(learner->space, swt_flags_choice_name(member->string), member->valuestring ?: "",
                             row);
    g_autoptr(GBytes) bytes = g_bytes_new_take(row, learner->length * sizeof *row);
    guint index = learner->rows->len;
    if (!g_ptr_array_find_with_equal_func(learner->rows, bytes, g_bytes_equal, &index))
        g_ptr_array_add(learner->rows, g_steal_pointer(&bytes));
    return index;
}

/* Under link-time optimisation all groups share the whole program's gain. */
static void observe(const SwtResult *result, void *data)
{
    Learner *learner = data;
    g_autoptr(cJSON) config = cJSON_Parse(result->config);
    if (!config || result->trial.status != SWT_STATUS_OK || (config->child == NULL) != learner->wants_plain)
        return;
    int groups = swt_recording_group_count(learner->record);
    double samples[SWT_MOST_GROUPS] = {0};
    for (int group = 0; group < groups; group++) {
        g_autofree char *name = g_strdup_printf(SWT_SAMPLES_METRIC, group + 1);
        samples[group] = swt_metric_in_json(result->extra, name);
    }
    uint32_t input = learner->first_input;
    SWT_JSON_FOR_EACH(function, cJSON_GetObjectItem(learner->record, "functions")) {
        if (!is_example(function))
            continue;
        int group = CLAMP((int)swt_recording_number(function, "group"), 1, SWT_MOST_GROUPS) - 1;
        double share = swt_recording_chooses(config, "lto") ? learner->plain_shares[group]
                                                            : swt_flags_share(samples, groups, group);
        if (learner->wants_plain)
            learner->plain_shares[group] = share;
        SwtObservation observation = {input++, find_row(learner, config, group),
                                      share * result->trial.metrics[SWT_METRIC_TIME]};
        if (observation.time > 0)
            g_array_append_val(learner->observations, observation);
    }
}

static bool read_build(Learner *learner, SwtDatabase *database, const cJSON *run, GError **error)
{
    SwtScope scope = {(gint64)swt_row_number(run, "problem_id"), (gint64)swt_row_number(run, "subject_id"),
                      .run = (gint64)swt_row_number(run, "run")};
    guint known = learner->observations->len;
    learner->first_input = learner->builds->len;
    learner->wants_plain = true; /* which need not be the first that was stored */
    if (!swt_database_visit(database, &scope, observe, learner, error))
        return false;
    if (learner->observations->len == known)
        return true;
    learner->wants_plain = false;
    if (!swt_database_visit(database, &scope, observe, learner, error))
        return false;
    SWT_JSON_FOR_EACH(function, cJSON_GetObjectItem(learner->record, "functions"))
        if (is_example(function)) {
            add_features(learner, function, learner->features);
            g_array_append_val(learner->builds, learner->build_count);
        }
    learner->build_count++;
    return true;
}

/* The latest search of each build on this kind of processor. */
static bool read_builds(Learner *learner, const SwtSession *session, GError **error)
{
    g_autoptr(cJSON) runs =
        swt_database_runs(session->database, &(SwtFilter){.device = session->device.name}, error);
    g_autoptr(cJSON) seen = cJSON_CreateObject();
    for (int index = cJSON_GetArraySize(runs); index-- > 0;) {
        const cJSON *run = cJSON_GetArrayItem(runs, index);
        g_autofree char *path = swt_tuned_build_of(run, SWT_FLAGS_SAFE);
        g_autoptr(cJSON) record =
            path && !cJSON_GetObjectItemCaseSensitive(seen, path) ? swt_recording_read(path, NULL) : NULL;
        if (!record || swt_row_number(run, "trials") <= SWT_PREDICTION_TRIALS)
            continue;
        cJSON_AddTrueToObject(seen, path);
        learner->record = record;
        if (!read_build(learner, session->database, run, error))
            return false;
    }
    return runs;
}

/* A row that few builds have tried is known only where it was fitted. */
static void keep_common_rows(Learner *learner)
{
    g_autofree uint32_t *counts = g_new0(uint32_t, learner->rows->len),
                        *last = g_new0(uint32_t, learner->rows->len);
    SwtObservation *all = (SwtObservation *)learner->observations->data;
    for (guint index = 0; index < learner->observations->len; index++) {
        uint32_t build = g_array_index(learner->builds, uint32_t, all[index].input) + 1;
        counts[all[index].config] += last[all[index].config] != build;
        last[all[index].config] = build;
    }
    guint kept = 0;
    for (guint index = 0; index < learner->observations->len; index++)
        if (2 * counts[all[index].config] > learner->build_count)
            all[kept++] = all[index];
    g_array_set_size(learner->observations, kept);
}

static SwtPredictor *train(const Learner *learner)
{
    g_autofree double *settings = g_new(double, learner->rows->len * learner->length);
    g_autofree bool *is_category = memset(g_new(bool, learner->length), true, learner->length);
    for (guint index = 0; index < learner->rows->len; index++) {
        const SwtChoice *row = g_bytes_get_data(learner->rows->pdata[index], NULL);
        for (size_t choice = 0; choice < learner->length; choice++)
            settings[index * learner->length + choice] = row[choice];
    }
    SwtPredictor *predictor = swt_predictor_train(&(SwtExamples){
        .input_count = learner->builds->len,
        .feature_count = (size_t)cJSON_GetArraySize(learner->names),
        .config_count = learner->rows->len,
        .parameter_count = learner->length,
        .observation_count = learner->observations->len,
        .features = (double *)learner->features->data,
        .groups = (uint32_t *)learner->builds->data,
        .settings = settings,
        .is_category = is_category,
        .observations = (SwtObservation *)learner->observations->data,
    });
    if (predictor)
        swt_predictor_choose_experts(predictor, 1U << SWT_EXPERT_NEAREST_5 | 1U << SWT_EXPERT_SOFTMAX);
    return predictor;
}

/* A group's functions vote by their shares of the time. */
static void predict_row(const Learner *learner, const SwtPredictor *predictor, const cJSON *record, int group,
                        SwtChoice *row)
{
    double votes[SWT_MOST_CANDIDATES] = {0};
    SWT_JSON_FOR_EACH(function, cJSON_GetObjectItem(record, "functions")) {
        g_autoptr(GArray) features = g_array_new(false, false, sizeof(double));
        add_features(learner, function, features);
        SwtRanking ranking;
        double weight = swt_recording_number(function, "share") *
                        (swt_recording_number(function, "group") == group + 1 ? 1 : OTHERS_WEIGHT);
        for (size_t place = swt_predictor_rank(predictor, (double *)features->data, &ranking) ? ranking.count
                                                                                              : 0;
             place-- > 0;)
            votes[ranking.guesses[place].candidate] += weight * ranking.guesses[place].score;
    }
    size_t best = 0;
    for (size_t candidate = 0; candidate < swt_predictor_candidate_count(predictor); candidate++)
        best = votes[candidate] > votes[best] ? candidate : best;
    memcpy(row, g_bytes_get_data(learner->rows->pdata[swt_predictor_config(predictor, best)], NULL),
           learner->length * sizeof *row);
}

int swt_flags_predict(const SwtSession *session, const cJSON *record, SwtChoice *config, GError **error)
{
    const SwtSpace *space = session->problem->space;
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GArray) features = g_array_new(false, false, sizeof(double)),
                      builds = g_array_new(false, false, sizeof(uint32_t)),
                      observations = g_array_new(false, false, sizeof(SwtObservation));
    const cJSON *names =
        cJSON_GetObjectItem(cJSON_GetArrayItem(cJSON_GetObjectItem(record, "functions"), 0), "features");
    Learner learner = {space,  swt_flags_row_length(space, record), names, rows, features,
                       builds, .observations = observations};
    find_row(&learner, NULL, 0);
    if (cJSON_GetArraySize(names) == 0)
        return swt_fail(
            error, SWT_ERROR_NO_ANSWER,
            "no function's features were captured; that needs objdump, and a function with 1%% of the time");
    if (!read_builds(&learner, session, error))
        return 0;
    if (learner.build_count == 0)
        return swt_fail(error, SWT_ERROR_NO_ANSWER,
                        "no build was tuned on this kind of processor, so there is nothing to predict from; "
                        "tune one, and keep its folder");
    keep_common_rows(&learner);
    SwtPredictor *predictor = train(&learner);
    if (!predictor)
        return swt_fail(error, SWT_ERROR_MACHINE, "not enough memory to learn from the tuned builds");
    for (int group = 0; group < swt_recording_group_count(record); group++)
        predict_row(&learner, predictor, record, group, config + (size_t)group * learner.length);
    swt_predictor_free(predictor);
    return (int)learner.build_count;
}
