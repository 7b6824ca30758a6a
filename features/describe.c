#include "features/describe.h"

#include "db/features.h"
#include "features/analyser.h"
#include "features/cuda_source.h"
#include "predict/description.h"
#include "problem/snapshot.h"
#include "problem/space/config.h"

#include <math.h>

typedef struct {
    SwtFeatures features;
    cJSON *kernels, *input;
    char *lacking[SWT_KIND_COUNT]; /* why a kind is missing */
} Findings;

static void findings_clear(Findings *findings)
{
    cJSON_Delete(findings->kernels);
    cJSON_Delete(findings->input);
    for (size_t kind = 0; kind < SWT_KIND_COUNT; kind++)
        g_free(findings->lacking[kind]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Findings, findings_clear)

static void add_json(Findings *findings, cJSON *json)
{
    swt_json_add_number(json, "version", SWT_FEATURES_VERSION);
    for (SwtFeatureKind kind = 0; kind < SWT_KIND_COUNT; kind++)
        cJSON_AddItemToObject(json, swt_feature_kind_names[kind],
                              swt_features_json(&findings->features, kind));
    cJSON_AddItemToObject(json, "input", g_steal_pointer(&findings->input) ?: cJSON_CreateObject());
    cJSON_AddItemToObject(json, "kernels", g_steal_pointer(&findings->kernels) ?: cJSON_CreateArray());
    cJSON *lacking = cJSON_AddObjectToObject(json, "lacking");
    for (SwtFeatureKind kind = 0; kind < SWT_KIND_COUNT; kind++)
        if (findings->lacking[kind])
            swt_json_add_text(lacking, swt_feature_kind_names[kind], findings->lacking[kind]);
}

/* Takes the static features from the kernels or, where those are lacking, from the database. */
static bool settle_static(SwtDatabase *database, const SwtFeatureOwner *owner, Findings *findings,
                          GError **error)
{
    if (findings->kernels)
        swt_extract_static(findings->kernels, &findings->features);
    else if (!swt_database_get_features(database, owner, SWT_KIND_STATIC, &findings->features, error))
        return false;
    if (!isnan(findings->features.values[SWT_FEATURE_kernels]))
        g_clear_pointer(&findings->lacking[SWT_KIND_STATIC], g_free);
    return true;
}

static Findings findings_of(cJSON *kernels, const GError *cause)
{
    Findings findings = {.features = swt_features_unknown(), .kernels = kernels};
    findings.lacking[SWT_KIND_STATIC] = cause ? g_strdup(cause->message) : NULL;
    return findings;
}

/* Stores the features of a source that holds its headers, or recalls them where there is no LLVM. */
static bool keep_source(const char *database_path, const SwtAnalysis *analysis, Findings *findings,
                        GError **error)
{
    g_autofree char *identity =
        g_strjoin("\n", analysis->kernel ?: "", analysis->options, analysis->source, NULL);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    SwtFeatureOwner owner = {
        {.problem_name = analysis->name, .problem_key = key, .input_label = "", .input_key = ""},
        "{}",
        false};
    g_autoptr(SwtDatabase) reading = swt_database_open(database_path, SWT_DATABASE_READ, error);
    SwtFeatures stored = swt_features_unknown();
    if (!reading || !swt_database_get_features(reading, &owner, SWT_KIND_STATIC, &stored, error) ||
        !settle_static(reading, &owner, findings, error))
        return false;
    if (findings->lacking[SWT_KIND_STATIC])
        return swt_fail(error, SWT_ERROR_NO_ANSWER, "no static features: %s",
                        findings->lacking[SWT_KIND_STATIC]);
    if (swt_features_agree(&stored, &findings->features,
                           SWT_KIND_STATIC)) /* a writer would first check the whole file */
        return true;
    g_autoptr(SwtDatabase) writing = swt_database_open(database_path, SWT_DATABASE_WRITE, error);
    return writing && swt_database_put_features(writing, &owner, &findings->features, error);
}

static bool is_text_file(const char *path)
{
    SwtSnapshot *snapshot = swt_snapshot_new(NULL);
    bool is_text = g_file_test(path, G_FILE_TEST_IS_REGULAR) && swt_snapshot_text(snapshot, path, NULL);
    swt_snapshot_free(snapshot);
    return is_text;
}

bool swt_describe_source(const char *database_path, const char *path, const char *options, const char *kernel,
                         cJSON *json, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *joined = swt_source_read(path, options, &cause);
    if (!joined && (swt_is_cuda_file(path) || !is_text_file(path) || !swt_analyser_check(NULL)))
        return swt_fail(error, SWT_ERROR_INPUT, "%s", cause->message);
    g_clear_error(&cause);
    /* clang also follows its own headers, and those that macros name. */
    g_autofree char *inclusion = g_strdup_printf("#include \"%s\"\n", path);
    SwtAnalysis analysis = {
        .name = path, .source = joined ?: inclusion, .options = options, .kernel = kernel};
    cJSON *kernels = (swt_is_cuda_file(path) ? swt_analyse_cuda : swt_analyse)(&analysis, &cause);
    g_auto(Findings) findings = findings_of(kernels, cause);
    if (cause && (!joined || g_error_matches(cause, SWT_ERROR, SWT_ERROR_INPUT))) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    if (!joined)
        swt_extract_static(findings.kernels, &findings.features);
    else if (!keep_source(database_path, &analysis, &findings, error))
        return false;
    add_json(&findings, json);
    return true;
}

static void describe_device(const SwtDeviceInfo *device, SwtFeatures *features)
{
    double *values = features->values;
    values[SWT_FEATURE_is_processor] = device->is_processor;
    values[SWT_FEATURE_is_nvidia] = device->has_nvidia_options;
    values[SWT_FEATURE_nvidia_major] = device->nvidia_major;
    values[SWT_FEATURE_has_double] = device->has_double;
    values[SWT_FEATURE_compute_units] = device->compute_units;
    values[SWT_FEATURE_max_group_size] = (double)device->max_group_size;
    values[SWT_FEATURE_max_local_memory_bytes] = (double)device->local_memory_bytes;
    values[SWT_FEATURE_global_memory_bytes] = (double)device->global_memory_bytes;
    values[SWT_FEATURE_max_buffer_bytes] = (double)device->max_buffer_bytes;
    values[SWT_FEATURE_cache_bytes] = (double)device->cache_bytes;
}

static bool probe(const SwtProber *prober, const SwtChoice *config, const GArray *programs,
                  Findings *findings, GError **error)
{
    g_autoptr(GError) cause = NULL;
    SwtFeatures probed = findings->features;
    if (swt_extract_dynamic(prober, config, programs, &probed, &cause))
        findings->features = probed;
    else if (g_error_matches(cause, SWT_ERROR, SWT_ERROR_NO_ANSWER))
        findings->lacking[SWT_KIND_DYNAMIC] = g_strdup(cause->message);
    else
        g_propagate_error(error, g_steal_pointer(&cause));
    return !*error;
}

bool swt_describe_config(const SwtProber *prober, const SwtChoice *config, bool launches, cJSON *json,
                         GError **error)
{
    const SwtTarget *target = prober->target;
    g_autoptr(GArray) programs = swt_extract_programs(target, config, error);
    if (!programs)
        return false;
    g_autofree char *key = swt_config_key(target->problem->space, config);
    SwtFeatureOwner owner = {*prober->subject, key, target->workload};
    g_autoptr(GError) cause = NULL;
    cJSON *kernels = swt_extract_kernels(target, programs, &cause);
    g_auto(Findings) findings = findings_of(kernels, cause);
    findings.input = swt_describe_features(target->problem, target->plan);
    describe_device(prober->subject->device, &findings.features);
    if (!settle_static(prober->database, &owner, &findings, error) ||
        (launches && !probe(prober, config, programs, &findings, error)) ||
        !swt_database_put_features(prober->database, &owner, &findings.features, error))
        return false;
    cJSON_AddItemToObject(json, "config", swt_config_json(target->problem->space, config));
    add_json(&findings, json);
    return true;
}
