#include "base/text_table.h"
#include "cli/progress.h"
#include "cli/sessions.h"
#include "features/describe.h"
#include "problem/space/config.h"
#include "tune/tasks.h"

#include <math.h>

typedef struct {
    char *kernel, *options, *config;
    gboolean skips_probes;
} Request;

static void print_section(const cJSON *object)
{
    g_autoptr(SwtTextTable) table = swt_text_table_new();
    bool has_counts = cJSON_HasObjectItem(object, swt_feature_names[SWT_FIRST_EXECUTED]);
    swt_text_table_row(table, object->string, "Value", has_counts ? "Executed by an item" : NULL, NULL);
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

static void print_features(const cJSON *json)
{
    for (SwtFeatureKind kind = 0; kind < SWT_KIND_COUNT; kind++)
        print_section(cJSON_GetObjectItem(json, swt_feature_kind_names[kind]));
    print_section(cJSON_GetObjectItem(json, "input"));
    int count = cJSON_GetArraySize(cJSON_GetObjectItem(json, "kernels"));
    if (count > 1)
        printf("The static features are the total of %d kernels; --json gives each.\n", count);
}

static const cJSON *note_lacking(const cJSON *json)
{
    const cJSON *lacking = cJSON_GetObjectItem(json, "lacking");
    fflush(stdout);
    for (const cJSON *kind = lacking->child; kind; kind = kind->next)
        swt_command_note("no %s features: %s", kind->string, kind->valuestring);
    return lacking;
}

static bool describe_source(const SwtInvocation *invocation, const Request *request, GError **error)
{
    if (!swt_describe_source(invocation->database_path, invocation->operands[0], request->options ?: "",
                             request->kernel, invocation->json, error))
        return false;
    if (!invocation->wants_json)
        print_features(invocation->json);
    note_lacking(invocation->json);
    return true;
}

static bool describe_session(SwtSession *session, cJSON *json, const void *data, GError **error)
{
    const Request *request = data;
    const SwtProblem *problem = session->problem;
    SwtProber prober = swt_session_prober(session);
    g_autoptr(cJSON) printed = json ? NULL : cJSON_CreateObject();
    g_autofree SwtChoice *config = request->config ? swt_config_given(problem, request->config, error)
                                                   : swt_extract_config(problem, error);
    if (!config || !swt_describe_config(&prober, config, !request->skips_probes, json ?: printed, error))
        return false;
    swt_progress_end();
    if (printed) {
        g_autofree char *text = swt_config_text(problem->space, config);
        printf("%s, input %s, on %s: %s\n\n", problem->name, problem->input_label, session->device.name,
               text);
        print_features(printed);
    }
    return !cJSON_HasObjectItem(note_lacking(json ?: printed), swt_feature_kind_names[SWT_KIND_DYNAMIC]) ||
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
        {"kernel", 0, 0, G_OPTION_ARG_FILENAME, &request.kernel, "Of a source: this kernel (default: all)",
         "NAME"},
        {"options", 0, 0, G_OPTION_ARG_FILENAME, &request.options, "Of a source: its build options",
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
    bool is_source = swt_is_cuda_file(operand) || g_regex_match_simple("\\.(o?cl|clc|opencl)$", operand,
                                                                       G_REGEX_CASELESS | G_REGEX_RAW, 0);
    if (is_source && (request.config || run.setup.sizes || run.setup.inputs || run.setup.target.settings))
        return swt_fail(
            error, SWT_ERROR_INPUT,
            "%s is a bare kernel, so it takes --kernel and --options; 'swarmtune init' makes a problem of it",
            operand);
    if (!is_source && (request.kernel || request.options))
        return swt_fail(error, SWT_ERROR_INPUT,
                        "--kernel and --options are for a .cl or .cu file, which %s is not", operand);
    return is_source ? describe_source(invocation, &request, error)
                     : swt_sessions_run(&run.setup, describe_session, &request, run.json, error);
}

const SwtCommand swt_features_command = {
    .name = "features",
    .operands = "PROBLEM|KERNEL.cl|KERNEL.cu",
    .summary = "Describe a kernel, its input and its device in numbers",
    .example = "swarmtune features matmul.json --size 1024x1024",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_features,
};
