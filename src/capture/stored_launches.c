#include "capture/stored_launches.h"

#include "base/premises.h"
#include "db/captured.h"
#include "db/features.h"
#include "db/proofs.h"
#include "problem/problem.h"

typedef struct {
    SwtStoredLaunch *evidence;
    const cJSON *row;
    const char *default_config;
    int original; /* its place among those tried, or -1 */
} Reading;

static void clear_tried(gpointer data)
{
    g_free(((SwtTried *)data)->options);
}

static void free_evidence(gpointer data)
{
    SwtStoredLaunch *evidence = data;
    char *texts[] = {evidence->program, evidence->kernel,   evidence->device,
                     evidence->driver,  evidence->identity, evidence->path};
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
        g_free(texts[index]);
    g_array_unref(evidence->tried);
    g_clear_pointer(&evidence->premises, g_array_unref);
    g_free(evidence->features);
    g_free(evidence);
}

static bool read_config(const char *text, SwtTried *tried, GString *options)
{
    g_autoptr(cJSON) config = cJSON_Parse(text);
    const cJSON *value = NULL;
    cJSON_ArrayForEach(value, config) {
        const char *axis = g_str_has_prefix(value->string, SWT_GROUP_PARAMETER)
                               ? value->string + strlen(SWT_GROUP_PARAMETER)
                               : "";
        if (axis[0] >= 'X' && axis[0] <= 'Z' && cJSON_IsNumber(value) && value->valueint >= 0)
            tried->local[axis[0] - 'X'] = (size_t)value->valueint;
        else if (!cJSON_IsString(value) ||
                 swt_flag_level(value->string, value->valuestring) == SWT_FLAGS_NONE)
            return false;
        else if (*value->valuestring) {
            g_string_append_printf(options, "%s%s", options->len ? " " : "", value->valuestring);
            tried->flags = MAX(tried->flags, swt_flag_level(value->string, value->valuestring));
        }
    }
    return config;
}

GArray *swt_tried_array_new(void)
{
    GArray *array = g_array_new(false, false, sizeof(SwtTried));
    g_array_set_clear_func(array, clear_tried);
    return array;
}

SwtTried *swt_tried_append(GArray *array, const char *config)
{
    SwtTried tried = {0};
    g_autoptr(GString) options = g_string_new(NULL);
    if (!read_config(config, &tried, options))
        return NULL;
    tried.options = g_strdup(options->str);
    g_array_append_val(array, tried);
    return &g_array_index(array, SwtTried, array->len - 1);
}

static void add_result(const SwtResult *result, void *context)
{
    Reading *reading = context;
    SwtTried *tried = swt_tried_append(reading->evidence->tried, result->config);
    if (!tried)
        return;
    if (g_str_equal(result->config, reading->default_config))
        reading->original = (int)reading->evidence->tried->len - 1;
    tried->status = result->trial.status;
    tried->stage = result->stage;
    tried->low_ms = result->trial.low_ms;
    tried->time_ms = result->trial.metrics[SWT_METRIC_TIME];
}

static SwtStoredLaunch *evidence_new(const cJSON *row)
{
    const char *method = swt_row_text(row, "method");
    const char *program = strstr(method, SWT_PROGRAM_MARK) + strlen(SWT_PROGRAM_MARK);
    SwtStoredLaunch *evidence = g_new(SwtStoredLaunch, 1);
    *evidence = (SwtStoredLaunch){
        .program = g_strndup(program, strcspn(program, " ")),
        .kernel = g_strdup(swt_row_text(row, "kernel")),
        .device = g_strdup(swt_row_text(row, "device")),
        .driver = g_strdup(swt_row_text(row, "driver")),
        .is_proven = swt_row_number(row, "depends_on_group_shape") == 0,
        .has_aliases = strstr(method, SWT_ALIASED_MARK),
        .is_loosened = strstr(method, SWT_LOOSENED_MARK),
        .tried = swt_tried_array_new(),
        .path = g_strdup(swt_row_text(row, "path")),
    };
    evidence->identity =
        g_strjoin("\n", evidence->program, evidence->kernel, evidence->device, evidence->driver, NULL);
    g_auto(GStrv) sizes = g_strsplit(swt_row_text(row, "input"), "x", 3);
    for (; sizes[evidence->dimensions]; evidence->dimensions++)
        evidence->global[evidence->dimensions] = g_ascii_strtoull(sizes[evidence->dimensions], NULL, 10);
    return evidence;
}

static GArray *parse_premises(const char *text)
{
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(int64_t));
    for (char *end = NULL; *text; text = end) {
        int64_t number = g_ascii_strtoll(text, &end, 10);
        if (end == text)
            return NULL;
        g_array_append_val(numbers, number);
    }
    return swt_premises_are_whole((const int64_t *)numbers->data, numbers->len) ? g_steal_pointer(&numbers)
                                                                                : NULL;
}

/* The static features speak of one launch on no device, which is enough to learn from but not to apply. */
static bool read_proof(SwtDatabase *database, const SwtSubject *subject, SwtStoredLaunch *evidence,
                       GError **error)
{
    g_auto(SwtProof) proof = {0};
    if (!swt_database_get_proof(database, subject, &proof, error))
        return false;
    evidence->awaits_proof = evidence->is_proven && !proof.is_stored;
    if (proof.premises && (!proof.rounds_freely || evidence->is_loosened)) {
        evidence->premises = parse_premises(proof.premises);
        evidence->environment = g_ascii_strtoull(proof.environment, NULL, 10);
    }
    evidence->is_proven = evidence->premises;
    return true;
}

static bool read_analysis(SwtDatabase *database, const cJSON *row, bool for_learning,
                          SwtStoredLaunch *evidence, GError **error)
{
    SwtDeviceInfo device = {0};
    g_strlcpy(device.name, evidence->device, sizeof device.name);
    g_strlcpy(device.driver, evidence->driver, sizeof device.driver);
    SwtFeatureOwner owner = {.subject = {.problem_key = swt_row_text(row, "problem_key"),
                                         .input_key = swt_row_text(row, "input_key"),
                                         .device = &device},
                             .config = swt_row_text(row, "default_config")};
    if (!for_learning)
        return read_proof(database, &owner.subject, evidence, error);
    evidence->features = g_new(SwtFeatures, 1);
    *evidence->features = swt_features_unknown();
    return swt_database_get_features(database, &owner, SWT_KIND_STATIC, evidence->features, error) &&
           swt_database_get_features(database, &owner, SWT_KIND_DYNAMIC, evidence->features, error);
}

GPtrArray *swt_stored_launches_read(SwtDatabase *database, bool for_learning, GError **error)
{
    g_autoptr(cJSON) rows = swt_database_captured(database, SWT_PROGRAM_MARK, for_learning, error);
    if (!rows)
        return NULL;
    size_t count = 0;
    g_autofree Reading *readings = g_new(Reading, cJSON_GetArraySize(rows));
    g_autofree SwtSubjectVisit *subjects = g_new(SwtSubjectVisit, cJSON_GetArraySize(rows));
    for (const cJSON *row = rows->child; row; row = row->next) {
        if (!for_learning && strstr(swt_row_text(row, "method"), SWT_PROGRAM_MARK SWT_TRAINING_PROGRAM))
            continue;
        readings[count] = (Reading){evidence_new(row), row, swt_row_text(row, "default_config"), -1};
        subjects[count] = (SwtSubjectVisit){(gint64)swt_row_number(row, "subject"), &readings[count]};
        count++;
    }
    bool is_read = swt_database_visit_subjects(database, subjects, count, add_result, error);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(free_evidence);
    for (const Reading *reading = readings; reading < readings + count; reading++) {
        SwtStoredLaunch *evidence = reading->evidence;
        if (reading->original < 0) {
            free_evidence(evidence);
            continue;
        }
        evidence->original = &g_array_index(evidence->tried, SwtTried, reading->original);
        g_ptr_array_add(all, evidence);
        is_read = is_read && read_analysis(database, reading->row, for_learning, evidence, error);
    }
    return is_read ? g_steal_pointer(&all) : NULL;
}
