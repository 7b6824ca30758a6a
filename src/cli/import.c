#include "results/import.h"
#include "cli/results.h"
#include "tune/run.h"

static void announce(SwtInvocation *invocation, cJSON *files, const char *path,
                     const SwtImportOutcome *outcome)
{
    const SwtImportCounts *counts = &outcome->counts;
    cJSON *file = swt_json_append_object(files);
    swt_json_add_text(file, "file", path);
    swt_json_add_text(file, "format", outcome->format);
    swt_json_add_number(file, "runs", counts->runs);
    swt_json_add_number(file, "trials", counts->trials);
    swt_json_add_number(file, "known_runs", counts->known_runs);
    if (outcome->was_cut)
        swt_command_note("%s: the last entry is cut short, and was left out", path);
    if (*outcome->left_out)
        swt_command_note("%s: left out columns that are no parameters: %s", path, outcome->left_out);
    if (invocation->wants_json)
        return;
    if (counts->runs || counts->trials)
        printf("%s: imported %" G_GINT64_FORMAT " trial%s in %" G_GINT64_FORMAT " new run%s\n", path,
               counts->trials, counts->trials == 1 ? "" : "s", counts->runs, counts->runs == 1 ? "" : "s");
    else
        printf("%s: nothing new\n", path);
}

static bool run_import(SwtInvocation *invocation, GError **error)
{
    g_autofree char *problem_name = NULL, *device = NULL, *input = NULL, *size = NULL, *time_unit = NULL;
    gboolean ranks_by_time = false;
    const GOptionEntry entries[] = {
        {"problem", 0, 0, G_OPTION_ARG_FILENAME, &problem_name,
         "The problem that was measured: a name, or its T1 file", "PROBLEM"},
        {"device", 0, 0, G_OPTION_ARG_FILENAME, &device, "The name of the device", "NAME"},
        {"input", 0, 0, G_OPTION_ARG_FILENAME, &input, "The label of the input", "LABEL"},
        {"size", 0, 0, G_OPTION_ARG_FILENAME, &size, "The size of the input, such as 4096x4096", "SIZE"},
        {"time-unit", 0, 0, G_OPTION_ARG_FILENAME, &time_unit,
         "The unit of a T4, KTT or CSV file that names none", "s|ms|us|ns"},
        {"by-time", 0, 0, G_OPTION_ARG_NONE, &ranks_by_time,
         "Take a file that was tuned for something other than time", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(SwtProblem) problem = NULL;
    if (!swt_command_parse(invocation, entries, error) ||
        !swt_problem_named(problem_name, NULL, &problem, error))
        return false;
    if (input && size)
        return swt_fail(error, SWT_ERROR_INPUT, "give --input or --size, not both");
    SwtImportOptions options = {.problem = problem_name,
                                .device = device,
                                .input = size ? swt_size_label(size) : input,
                                .time_unit = time_unit,
                                .ranks_by_time = ranks_by_time};
    if (problem) {
        options.problem = problem->name;
        options.kernel = problem->kernel_name;
        options.problem_key = problem->problem_key;
        options.language = swt_problem_is_cuda(problem) ? problem->language : NULL;
    }
    cJSON *files = cJSON_AddArrayToObject(invocation->json, "imported");
    bool has_merged = false;
    for (char **path = invocation->operands; *path; path++) {
        SwtImportOutcome outcome;
        if (!swt_import_file(*path, invocation->database_path, &options, &outcome, error))
            return false;
        announce(invocation, files, *path, &outcome);
        has_merged |= outcome.counts.trials > 0 && g_str_equal(outcome.format, "swarmtune");
    }
    g_autoptr(SwtDatabase) database =
        has_merged ? swt_database_open(invocation->database_path, SWT_DATABASE_WRITE, NULL) : NULL;
    if (database)
        swt_retrain(database, swt_command_notes);
    return true;
}

const SwtCommand swt_import_command = {
    .name = "import",
    .operands = "FILE...",
    .summary = "Take in T4, Kernel Tuner, KTT or CSV results, or merge another database",
    .example = "swarmtune import gemm-a100.csv.gz --problem gemm --device A100",
    .min_operands = 1,
    .max_operands = G_MAXUINT,
    .run = run_import,
};
