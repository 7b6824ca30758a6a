#include "db/features.h"
#include "base/text_table.h"
#include "cli/progress.h"
#include "cli/sessions.h"
#include "features/analyser.h"
#include "features/extract.h"
#include "predict/description.h"
#include "problem/snapshot.h"
#include "problem/space/config.h"
#include "tune/tasks.h"

#include <math.h>

typedef struct {
    char *kernel, *options, *config;
    gboolean skips_probes;
} Request;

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

static void print_section(const char *title, const cJSON *object)
{
    g_autoptr(SwtTextTable) table = swt_text_table_new();
    bool has_counts = cJSON_HasObjectItem(object, swt_feature_names[SWT_FIRST_EXECUTED]);
    swt_text_table_row(table, title, "Value", has_counts ? "Executed by an item" : NULL, NULL);
    for (const cJSON *item = object->child; item; item = item->next) {
        if (has_counts && g_str_has_prefix(item->string, "executed_"))
            continue;
        g_autofree char *name = g_strconcat("executed_", item->string, NULL);
        const cJSON *executed = cJSON_GetObjectItemCaseSensitive(object, name);
        swt_text_table_cell(table, "%s", item->string);
        double value = cJSON_IsRaw(item) ? g_ascii_strtod(item->valuestring, NULL) : item->valuedouble;
        swt_text_table_cell(table, "%.*g", value == trunc(value) ? 15 : 4, value);
        if (has_counts && executed)
            swt_text_table_cell(table, "%.6g", executed->valuedouble);
        swt_text_table_end_row(table);
    }
    if (!object->child)
        return;
    swt_text_table_print(table, stdout);
    putchar('\n');
}

/* Into `json`, or for people when that is NULL. */
static void report(Findings *findings, cJSON *json)
{
    g_autoptr(cJSON) unprinted = json ? NULL : cJSON_CreateObject();
    cJSON *object = json ?: unprinted;
    swt_json_add_number(object, "version", SWT_FEATURES_VERSION);
    for (SwtFeatureKind kind = 0; kind < SWT_KIND_COUNT; kind++)
        cJSON_AddItemToObject(object, swt_feature_kind_names[kind],
                              swt_features_json(&findings->features, kind));
    cJSON_AddItemToObject(object, "input", g_steal_pointer(&findings->input) ?: cJSON_CreateObject());
    for (const cJSON *section = object->child->next; !json && section; section = section->next)
        print_section(section->string, section);
    if (!json && cJSON_GetArraySize(findings->kernels) > 1)
        printf("The static features are the total of %d kernels; --json gives each.\n",
               cJSON_GetArraySize(findings->kernels));
    cJSON_AddItemToObject(object, "kernels", g_steal_pointer(&findings->kernels) ?: cJSON_CreateArray());
    cJSON *lacking = cJSON_AddObjectToObject(object, "lacking");
    fflush(stdout);
    for (SwtFeatureKind kind = 0; kind < SWT_KIND_COUNT; kind++) {
        if (!findings->lacking[kind])
            continue;
        swt_json_add_text(lacking, swt_feature_kind_names[kind], findings->lacking[kind]);
        swt_command_note("no %s features: %s", swt_feature_kind_names[kind], findings->lacking[kind]);
    }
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
static bool keep_source(const SwtInvocation *invocation, const SwtAnalysis *analysis, Findings *findings,
                        GError **error)
{
    g_autofree char *identity =
        g_strjoin("\n", analysis->kernel ?: "", analysis->options, analysis->source, NULL);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    SwtFeatureOwner owner = {
        {.problem_name = analysis->name, .problem_key = key, .input_label = "", .input_key = ""},
        "{}",
        false};
    g_autoptr(SwtDatabase) reading = swt_database_open(invocation->database_path, SWT_DATABASE_READ, error);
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
    g_autoptr(SwtDatabase) writing = swt_database_open(invocation->database_path, SWT_DATABASE_WRITE, error);
    return writing && swt_database_put_features(writing, &owner, &findings->features, error);
}

static bool is_text_file(const char *path)
{
    SwtSnapshot *snapshot = swt_snapshot_new(NULL);
    bool is_text = g_file_test(path, G_FILE_TEST_IS_REGULAR) && swt_snapshot_text(snapshot, path, NULL);
    swt_snapshot_free(snapshot);
    return is_text;
}

static bool describe_source(const SwtInvocation *invocation, const Request *request, GError **error)
{
    const char *path = invocation->operands[0], *options = request->options ?: "";
    g_autoptr(GError) cause = NULL;
    g_autofree char *joined = swt_source_read(path, options, &cause);
    if (!joined && (!is_text_file(path) || !swt_analyser_check(NULL)))
        return swt_fail(error, SWT_ERROR_INPUT, "%s", cause->message);
    g_clear_error(&cause);
    /* clang also follows its own headers, and those that macros name. */
    g_autofree char *inclusion = g_strdup_printf("#include \"%s\"\n", path);
    SwtAnalysis analysis = {
        .name = path, .source = joined ?: inclusion, .options = options, .kernel = request->kernel};
    cJSON *kernels = swt_analyse(&analysis, &cause);
    g_auto(Findings) findings = findings_of(kernels, cause);
    if (cause && (!joined || g_error_matches(cause, SWT_ERROR, SWT_ERROR_INPUT))) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    if (!joined)
        swt_extract_static(findings.kernels, &findings.features);
    else if (!keep_source(invocation, &analysis, &findings, error))
        return false;
    report(&findings, invocation->wants_json ? invocation->json : NULL);
    return true;
}

static SwtChoice *choose_config(const SwtProblem *problem, const char *text, GError **error)
{
    return text ? swt_config_given(problem, text, error) : swt_extract_config(problem, error);
}

static bool probe(SwtSession *session, const SwtChoice *config, const GArray *programs, Findings *findings,
                  GError **error)
{
    g_autoptr(GError) cause = NULL;
    SwtFeatures probed = findings->features;
    SwtProber prober = swt_session_prober(session);
    if (swt_extract_dynamic(&prober, config, programs, &probed, &cause))
        findings->features = probed;
    swt_progress_end();
    if (g_error_matches(cause, SWT_ERROR, SWT_ERROR_NO_ANSWER))
        findings->lacking[SWT_KIND_DYNAMIC] = g_strdup(cause->message);
    else if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    return !*error;
}

static bool describe_session(SwtSession *session, cJSON *json, const void *data, GError **error)
{
    const Request *request = data;
    const SwtProblem *problem = session->problem;
    g_autofree SwtChoice *config = choose_config(problem, request->config, error);
    g_autoptr(GArray) programs = config ? swt_extract_programs(session->target, config, error) : NULL;
    if (!programs)
        return false;
    g_autofree char *key = swt_config_key(problem->space, config);
    SwtFeatureOwner owner = {session->subject, key, session->target->workload};
    g_autoptr(GError) cause = NULL;
    cJSON *kernels = swt_extract_kernels(session->target, programs, &cause);
    g_auto(Findings) findings = findings_of(kernels, cause);
    findings.input = swt_describe_features(problem, session->target->plan);
    swt_extract_device(&session->device, &findings.features);
    if (!settle_static(session->database, &owner, &findings, error) ||
        (!request->skips_probes && !probe(session, config, programs, &findings, error)) ||
        !swt_database_put_features(session->database, &owner, &findings.features, error))
        return false;
    if (json) {
        cJSON_AddItemToObject(json, "config", swt_config_json(problem->space, config));
    } else {
        g_autofree char *text = swt_config_text(problem->space, config);
        printf("%s, input %s, on %s: %s\n\n", problem->name, problem->input_label, session->device.name,
               text);
    }
    report(&findings, json);
    return !findings.lacking[SWT_KIND_DYNAMIC] ||
           swt_fail(error, SWT_ERROR_NO_ANSWER, "%s: give a configuration that works with --config",
                    problem->path);
}

static void request_clear(Request *request)
{
    g_free(request->kernel);
    g_free(request->options);
    g_free(request->config);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool run_features(SwtInvocation *invocation, GError **error)
{
    g_auto(Request) request = {0};
    const GOptionEntry entries[] = {
        {"kernel", 0, 0, G_OPTION_ARG_FILENAME, &request.kernel, "Of a .cl file: this kernel (default: all)",
         "NAME"},
        {"options", 0, 0, G_OPTION_ARG_FILENAME, &request.options, "Of a .cl file: its build options",
         "'-DN=8 -I DIR'"},
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &request.config,
         "Of a problem: the configuration, where it differs from the default", "A=1,B=2"},
        {"no-probes", 0, 0, G_OPTION_ARG_NONE, &request.skips_probes,
         "Of a problem: launch nothing, and give no dynamic features", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtCommandRun) run = {0};
    if (!swt_sessions_parse(invocation, entries, &run, error))
        return false;
    const char *operand = invocation->operands[0];
    bool is_source =
        g_regex_match_simple("\\.(o?cl|clc|opencl)$", operand, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    if (is_source && (request.config || run.setup.sizes || run.setup.inputs || run.setup.target.settings))
        return swt_fail(
            error, SWT_ERROR_INPUT,
            "%s is a bare kernel, so it takes --kernel and --options; 'swarmtune init' makes a problem of it",
            operand);
    if (!is_source && (request.kernel || request.options))
        return swt_fail(error, SWT_ERROR_INPUT, "--kernel and --options are for a .cl file, which %s is not",
                        operand);
    return is_source ? describe_source(invocation, &request, error)
                     : swt_sessions_run(&run.setup, describe_session, &request, run.json, error);
}

const SwtCommand swt_features_command = {
    .name = "features",
    .operands = "PROBLEM|KERNEL.cl",
    .summary = "Describe a kernel, its input and its device in numbers",
    .example = "swarmtune features matmul.json --size 1024x1024",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_features,
};
