#include "capture/stored_launches.h"

#include "base/premises.h"
#include "capture/layer/orders.h"
#include "db/captured.h"
#include "db/features.h"
#include "db/proofs.h"
#include "problem/problem.h"
#include "results/goal.h"

#include <math.h>

static void clear_tried(gpointer data)
{
    g_free(((SwtTried *)data)->options);
}

static void free_launch(gpointer data)
{
    SwtStoredLaunch *launch = data;
    char *texts[] = {launch->program, launch->kernel,   launch->device,
                     launch->driver,  launch->identity, launch->path};
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
        g_free(texts[index]);
    g_array_unref(launch->tried);
    g_clear_pointer(&launch->premises, g_array_unref);
    g_free(launch->features);
    g_free(launch);
}

/* False unless the value is an integer or a word. A real would come back from cJSON in another spelling. */
static bool append_macro(GString *options, const char *config, const cJSON *value)
{
    g_autofree char *text = g_strdup(value->valuestring) ?: g_strdup_printf("%.0f", value->valuedouble);
    g_autofree char *real = g_strdup_printf("\"%s\":-?\\d+[.e]", value->string),
                    *definition = g_strconcat(value->string, "=", text, NULL);
    g_string_append_printf(options, "%s" SWT_DEFINE_PREFIX "%s", options->len ? " " : "", definition);
    return g_regex_match_simple("^\\w+=(-\\d+|\\w+)$", definition, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0) &&
           !g_regex_match_simple(real, config, G_REGEX_RAW, 0);
}

/* The axis of a parameter with that prefix, or -1. */
static int axis_of(const cJSON *value, const char *prefix)
{
    const char *rest = g_str_has_prefix(value->string, prefix) ? value->string + strlen(prefix) : "";
    return rest[0] >= 'X' && rest[0] <= 'Z' && cJSON_IsNumber(value) ? rest[0] - 'X' : -1;
}

static bool read_config(const char *text, SwtTried *tried, GString *options)
{
    g_autoptr(cJSON) config = cJSON_Parse(text);
    const cJSON *value = NULL;
    cJSON_ArrayForEach(value, config) {
        int side = axis_of(value, SWT_GROUP_PARAMETER), trimmed = axis_of(value, SWT_TRIM_PARAMETER);
        if (side >= 0 && value->valueint >= 0) {
            tried->local[side] = (size_t)value->valueint;
        } else if (trimmed >= 0 && value->valueint < SWT_TRIM_ARGUMENTS) {
            tried->trims |= value->valueint < 0 ? 0 : swt_trim(trimmed, value->valueint);
        } else if (!cJSON_IsString(value) ||
                   swt_flag_level(value->string, value->valuestring) == SWT_FLAGS_NONE) {
            tried->sets_macros = true;
            if (!append_macro(options, text, value))
                return false;
        } else if (*value->valuestring) {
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

SwtTried *swt_tried_append(GArray *array, const char *config, bool sets_macros)
{
    SwtTried tried = {0};
    g_autoptr(GString) options = g_string_new(NULL);
    if (!read_config(config, &tried, options) || tried.sets_macros != sets_macros)
        return NULL;
    tried.options = g_strdup(options->str);
    g_array_append_val(array, tried);
    return &g_array_index(array, SwtTried, array->len - 1);
}

/* Leaves `original` NULL if it was never tried. */
static bool read_trials(SwtDatabase *database, const cJSON *row, SwtStoredLaunch *launch, GError **error)
{
    g_auto(SwtStoredGoal) goal = {0};
    g_autoptr(GArray) trials = swt_database_captured_trials(database, row, &goal, error);
    if (!trials)
        return false;
    gint64 original = -1;
    SwtTried own = {0};
    g_autoptr(GString) own_options = g_string_new(NULL);
    read_config(swt_row_text(row, "default_config"), &own, own_options);
    for (guint index = 0; index < trials->len; index++) {
        SwtStoredTrial *stored = &g_array_index(trials, SwtStoredTrial, index);
        SwtTried *tried = swt_tried_append(launch->tried, stored->config, own.sets_macros);
        stored->id = tried ? (gint64)launch->tried->len - 1 : -1; /* to find it again once it is judged */
        if (!tried)
            continue;
        if (g_str_equal(stored->config, swt_row_text(row, "default_config")))
            original = stored->id;
        tried->status = stored->trial.status;
        tried->time_ms = stored->trial.metrics[SWT_METRIC_TIME];
        tried->low_ms = stored->trial.low_ms;
        tried->high_ms = stored->trial.high_ms;
    }
    if (original < 0)
        return true;
    launch->original = &g_array_index(launch->tried, SwtTried, original);
    swt_goal_judge(&goal, trials);
    for (guint index = 0; index < trials->len; index++) {
        const SwtStoredTrial *judged = &g_array_index(trials, SwtStoredTrial, index);
        SwtTried *tried = judged->id < 0 ? NULL : &g_array_index(launch->tried, SwtTried, judged->id);
        if (!tried)
            continue;
        tried->stage = judged->stage;
        tried->cost = judged->cost;
        tried->meets_goal = judged->trial.status == SWT_STATUS_OK;
    }
    return true;
}

static SwtStoredLaunch *launch_new(const cJSON *row)
{
    const char *method = swt_row_text(row, "method");
    const char *program = strstr(method, SWT_PROGRAM_MARK) + strlen(SWT_PROGRAM_MARK);
    SwtStoredLaunch *launch = g_new(SwtStoredLaunch, 1);
    *launch = (SwtStoredLaunch){
        .program = g_strndup(program, strcspn(program, " ")),
        .kernel = g_strdup(swt_row_text(row, "kernel")),
        .device = g_strdup(swt_row_text(row, "device")),
        .driver = g_strdup(swt_row_text(row, "driver")),
        .is_proven = swt_row_number(row, "depends_on_group_shape") == 0,
        .has_aliases = strstr(method, SWT_ALIASED_MARK),
        .is_loosened = strstr(method, SWT_LOOSENED_MARK),
        .tried = swt_tried_array_new(),
        .least_own_ms = swt_row_number(row, "least_own_ms"),
        .path = g_strdup(swt_row_text(row, "path")),
    };
    launch->identity = g_strjoin("\n", launch->program, launch->kernel, launch->device, launch->driver, NULL);
    g_auto(GStrv) sizes = g_strsplit(swt_row_text(row, "input"), "x", 3);
    for (; sizes[launch->dimensions]; launch->dimensions++)
        launch->global[launch->dimensions] = g_ascii_strtoull(sizes[launch->dimensions], NULL, 10);
    return launch;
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

static void count_rearranging_as_fast(SwtStoredLaunch *launch)
{
    for (guint index = 0; index < launch->tried->len; index++) {
        SwtTried *tried = &g_array_index(launch->tried, SwtTried, index);
        if (swt_options_rearrange(tried->options))
            tried->flags = SWT_FLAGS_FAST;
    }
}

/* The static features speak of one launch on no device, which is enough to learn from but not to apply. */
static bool read_proof(SwtDatabase *database, const SwtSubject *subject, SwtStoredLaunch *launch,
                       GError **error)
{
    g_auto(SwtProof) proof = {0};
    if (!swt_database_get_proof(database, subject, &proof, error))
        return false;
    launch->is_judged = proof.is_stored;
    launch->awaits_proof = launch->is_proven && !proof.is_stored && !launch->original->sets_macros;
    if (proof.premises && !launch->original->sets_macros && (!proof.rounds_freely || launch->is_loosened)) {
        launch->premises = parse_premises(proof.premises);
        launch->reads_group = proof.reads_group;
        launch->trims = proof.trims;
        launch->environment = g_ascii_strtoull(proof.environment, NULL, 10);
    }
    launch->is_proven = launch->premises;
    if (!proof.is_settled)
        count_rearranging_as_fast(launch);
    return true;
}

static bool read_analysis(SwtDatabase *database, const cJSON *row, bool for_learning, SwtStoredLaunch *launch,
                          GError **error)
{
    SwtDeviceInfo device = {0};
    g_strlcpy(device.name, launch->device, sizeof device.name);
    g_strlcpy(device.driver, launch->driver, sizeof device.driver);
    SwtFeatureOwner owner = {.subject = {.problem_key = swt_row_text(row, "problem_key"),
                                         .input_key = swt_row_text(row, "input_key"),
                                         .device = &device},
                             .config = swt_row_text(row, "default_config")};
    if (!for_learning)
        return read_proof(database, &owner.subject, launch, error);
    if (launch->is_loosened)
        count_rearranging_as_fast(launch);
    launch->features = g_new(SwtFeatures, 1);
    *launch->features = swt_features_unknown();
    return swt_database_get_features(database, &owner, SWT_KIND_STATIC, launch->features, error) &&
           swt_database_get_features(database, &owner, SWT_KIND_DYNAMIC, launch->features, error);
}

GPtrArray *swt_stored_launches_read(SwtDatabase *database, bool for_learning, GError **error)
{
    g_autoptr(cJSON) rows = swt_database_captured(database, SWT_PROGRAM_MARK, for_learning, error);
    if (!rows)
        return NULL;
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(free_launch);
    for (const cJSON *row = rows->child; row; row = row->next) {
        if (!for_learning && strstr(swt_row_text(row, "method"), SWT_PROGRAM_MARK SWT_TRAINING_PROGRAM))
            continue;
        SwtStoredLaunch *launch = launch_new(row);
        g_ptr_array_add(all, launch);
        if (!read_trials(database, row, launch, error))
            return NULL;
        if (!launch->original || (for_learning && launch->original->sets_macros))
            g_ptr_array_set_size(all, (int)all->len - 1);
        else if (!read_analysis(database, row, for_learning, launch, error))
            return NULL;
    }
    return g_steal_pointer(&all);
}
