#include "tests/fuzz/readers.h"

#include "backend/command/outputs.h"
#include "base/expression/expression.h"
#include "capture/compiler/record.h"
#include "capture/index.h"
#include "capture/layer/source.h"
#include "features/cuda_source.h"
#include "kernels/apriori/baskets.h"
#include "kernels/logreg/table.h"
#include "kernels/spgemm/market.h"
#include "predict/table_examples.h"
#include "problem/data_file.h"
#include "problem/program.h"
#include "problem/source/rewrites.h"
#include "problem/space/config.h"
#include "results/goal.h"
#include "results/import.h"
#include "tune/campaign.h"

#include <math.h>
#include <stdio.h>

enum { MAX_FILL_BYTES = 1 << 16, COPIES = 2 };

static void write_file(const char *path, const char *text, size_t size)
{
    FILE *file = fopen(path, "wb");
    g_assert_nonnull(file);
    g_assert_cmpuint(fwrite(text, 1, size, file), ==, size);
    fclose(file);
}

static char *read_text(const char *path)
{
    char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static bool read_expression(GError **error)
{
    static const char *const names[] = {"n", "big", "x", "text", "sizes"};
    static const SwtValue sizes[] = {{.integer = 640}, {.integer = -3}};
    static const SwtValue values[] = {
        {.integer = 6},
        {.integer = INT64_MIN},
        {.kind = SWT_VALUE_REAL, .real = 0.1},
        {.kind = SWT_VALUE_TEXT, .text = "ab"},
        {.kind = SWT_VALUE_LIST, .list = {sizes, G_N_ELEMENTS(sizes)}},
    };
    g_autofree char *text = read_text("expression");
    SwtExpressionError cause = {0};
    SwtExpression *expression = swt_expression_parse(text, names, G_N_ELEMENTS(names), &cause);
    SwtArena arena = {0};
    SwtValue result, copy;
    bool done = expression && swt_expression_evaluate(expression, values, &arena, &result, &cause);
    if (done)
        g_assert_true(swt_value_copy(result, &arena, &copy));
    swt_arena_clear(&arena);
    swt_expression_free(expression);
    return done || swt_fail(error, SWT_ERROR_INPUT, "%s", cause.message);
}

static bool fill_small_buffers(const SwtProblem *problem, GError **error)
{
    for (size_t index = 0; index < problem->argument_count; index++) {
        const SwtArgument *argument = &problem->arguments[index];
        if (argument->bytes == 0 || argument->bytes > MAX_FILL_BYTES)
            continue;
        g_autofree void *memory = g_malloc(argument->bytes);
        if (!swt_problem_fill(problem, index, memory, error) ||
            (argument->has_reference && !swt_problem_fill_reference(problem, index, memory, error)))
            return false;
    }
    return true;
}

static bool write_programs(const SwtProblem *problem, GError **error)
{
    g_autofree SwtChoice *config = swt_config_copy(problem->space, problem->start);
    if (!swt_space_check(problem->space, error) || !swt_space_first(problem->space, config))
        return false;
    g_free(swt_config_key(problem->space, config));
    g_free(swt_config_text(problem->space, config));
    g_autofree double *metrics = g_new0(double, problem->metric_count + 1);
    swt_metrics_evaluate(problem, config, &(SwtTrial){.metrics = {1}}, metrics);
    if (problem->commands)
        return true;
    g_autoptr(SwtLaunch) launch = swt_launch_new(problem, config, error);
    if (!launch)
        return false;
    g_free(swt_launch_user_options(problem, config));
    const SwtLaunch *launches[COPIES] = {launch, launch};
    g_free(swt_program_source(problem, launches, swt_program_can_combine(problem) ? COPIES : 1));
    if (problem->has_reference_kernel)
        swt_launch_free(swt_launch_new(problem, NULL, NULL));
    return true;
}

/* What the coordinator and a worker do with a problem, short of OpenCL. */
static bool use_problem(GError **error)
{
    g_autoptr(SwtProblem) loaded = swt_problem_load("problem.json", &(SwtProblemOptions){0}, error);
    if (!loaded)
        return false;
    g_autoptr(GBytes) packed = swt_problem_pack(loaded);
    g_autoptr(SwtProblem) problem = swt_problem_unpack(packed, NULL);
    g_assert_nonnull(problem);
    g_assert_cmpstr(problem->problem_key, ==, loaded->problem_key);
    return write_programs(problem, error) && fill_small_buffers(problem, error);
}

static bool read_problem(GError **error)
{
    static const char kernel[] = "kernel void k(global float *out) { out[0] = A * block_size_x; }\n";
    write_file("kernel.cl", kernel, strlen(kernel));
    write_file("data.bin", kernel, 64);
    return use_problem(error);
}

static bool use_source(const char *language, const char *name, GError **error)
{
    g_autofree char *problem = g_strdup_printf(
        "{'ConfigurationSpace': {'TuningParameters': [{'Name': 'A', 'Type': 'int', 'Values': [1, 2]},"
        "{'Name': 'B', 'Type': 'int', 'Values': [0, 4]}]}, 'KernelSpecification': {'Language': '%s',"
        "'KernelName': '%s', 'KernelFile': 'kernel.cl', 'GlobalSize': {'X': 4}, 'LocalSize': {'X': 2},"
        "'Arguments': [{'Type': 'float', 'MemoryType': 'Vector', 'Size': 4}]}}",
        language, name);
    write_file("problem.json", g_strdelimit(problem, "'", '"'), strlen(problem));
    return use_problem(error);
}

static bool read_source(GError **error)
{
    return use_source("OpenCL", "k", error);
}

/* The source is rewritten for the analyser also where none is built, so that outcome does not count. */
static bool read_cuda(GError **error)
{
    g_autofree char *source = swt_source_read("kernel.cl", "", NULL);
    SwtAnalysis analysis = {.name = "kernel.cl", .source = source, .options = "", .kernel = "k<float, 2>"};
    cJSON_Delete(source ? swt_analyse_cuda(&analysis, NULL) : NULL);
    return use_source("CUDA", "k<float, A>", error);
}

/* An application's program, as the layer reads and rewrites it. */
static bool read_program(GError **error)
{
    g_autofree char *options = read_text("options"), *text = read_text("program.cl");
    SwtSource source = {0};
    SwtObstacle obstacle = swt_source_flatten(text, options, NULL, 0, &source);
    if (!obstacle) {
        free(swt_source_restrict(source.text));
        free(swt_source_unroll(source.text));
        free(swt_source_in_group(source.text, (size_t[]){4, 2, 1}));
    }
    swt_source_clear(&source);
    return !obstacle || swt_fail(error, SWT_ERROR_INPUT, "obstacle %d", obstacle);
}

/* What two plain runs and a candidate printed. */
static bool read_outputs(GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)swt_outputs_free);
    g_autoptr(GRegex) time = g_regex_new("took (\\S+)", G_REGEX_RAW, 0, NULL);
    for (const char *const *path = SWT_WORDS("first", "second", "candidate"); *path; path++) {
        SwtOutputs *outputs = swt_outputs_new(0);
        g_assert_true(swt_outputs_read(outputs, SWT_STANDARD_OUTPUT, *path, NULL));
        swt_outputs_hide(outputs, time);
        g_ptr_array_add(runs, outputs);
    }
    g_autoptr(SwtOutputs) candidate = g_ptr_array_steal_index(runs, 2);
    swt_outputs_have_result(runs);
    g_assert_null(swt_outputs_compare(runs, runs->pdata[1], NAN));
    g_autofree char *difference = swt_outputs_compare(runs, candidate, 1e-3);
    return !difference || swt_fail(error, SWT_ERROR_INPUT, "%s", difference);
}

/* A captured build, and a compiler's words, one a line. Nothing is run. */
static bool read_build(GError **error)
{
    g_autofree char *words = read_text("words"), *line = g_strconcat("cc\n", words, NULL);
    g_auto(SwtCompilerCall) call = swt_call_parse(g_strsplit(line, "\n", -1));
    g_autoptr(cJSON) sources = swt_call_words(&call, SWT_WORD_SOURCE);
    SWT_JSON_FOR_EACH(source, sources)
        g_free(swt_call_object(&call, source->valuestring));
    g_autoptr(cJSON) record = swt_recording_read(SWT_RECORD_NAME, error);
    SWT_JSON_FOR_EACH(unit, cJSON_GetObjectItem(record, "units"))
        g_strfreev(swt_recording_flags(record, unit, cJSON_GetObjectItem(record, "config")));
    return record != NULL;
}

/* A run's objectives and limits, and a trial's metrics, as a database holds them. */
static bool read_goal(GError **error)
{
    g_autofree char *objectives_text = read_text("objectives"), *limits_text = read_text("limits"),
                    *metrics = read_text("metrics");
    g_auto(GStrv) objectives = swt_goal_texts(objectives_text), limits = swt_goal_texts(limits_text);
    SwtStoredTrial stored = {.config = "{\"A\":2,\"B\":\"x\"}", .trial.metrics = {1.5}, .extra = metrics};
    return !swt_goal_stored_outcome(objectives, limits, &stored).failed ||
           swt_fail(error, SWT_ERROR_INPUT, "no outcome");
}

/* The outcome is that for floats. */
static bool read_array(GError **error)
{
    static const char *const types[] = {"int8", "uint64", "half", "double3", "float"};
    bool done = false;
    for (size_t index = 0; index < G_N_ELEMENTS(types); index++) {
        SwtType type;
        g_assert_true(swt_type_parse(types[index], &type));
        SwtSnapshot *snapshot = swt_snapshot_new(NULL);
        SwtDataFile file = {.path = "array.npy"};
        g_clear_error(error);
        done = swt_data_file_examine(&file, type, snapshot, error);
        g_autofree void *memory = g_malloc(file.bytes);
        g_assert_true(!done || swt_data_file_read(&file, type, memory, NULL));
        swt_snapshot_free(snapshot);
    }
    return done;
}

static bool read_table(GError **error)
{
    g_auto(SwtTableExamples) examples = {0};
    return swt_table_examples_read(&examples, "times.csv", "features.csv", error);
}

static bool read_labelled(GError **error)
{
    g_auto(SwtLogregTable) table = {0};
    return swt_logreg_table_read(&table, "rows.csv", &(SwtLogregColumns){.missing = SWT_MISSING_DROP}, error);
}

static bool read_baskets(GError **error)
{
    g_auto(SwtBaskets) rows = {0};
    g_auto(SwtBaskets) lines = {0};
    SwtBasketFormat table = {.letter_case = SWT_CASE_IGNORE, .basket_column = "id", .item_column = "item"};
    return swt_baskets_read("baskets", &table, &rows, NULL) ||
           swt_baskets_read("baskets", &(SwtBasketFormat){.skip_lines = -1}, &lines, error);
}

static bool read_matrix(GError **error)
{
    g_autoptr(SwtSparseMatrix) matrix = swt_market_read("matrix.mtx", error);
    for (uint32_t entry = 0; matrix && entry < swt_matrix_entries(matrix); entry++)
        g_assert_cmpuint(matrix->columns[entry], <, matrix->width);
    return matrix != NULL;
}

static bool read_results(GError **error)
{
    static GBytes *empty; /* copying an empty database is quicker than making one */
    if (!empty) {
        swt_database_close(swt_database_open("empty.db", SWT_DATABASE_WRITE, NULL));
        g_autoptr(GMappedFile) file = g_mapped_file_new("empty.db", false, NULL);
        empty = g_mapped_file_get_bytes(file);
    }
    write_file("results.db", g_bytes_get_data(empty, NULL), g_bytes_get_size(empty));
    return swt_import_file("results", "results.db", &(SwtImportOptions){0}, &(SwtImportOutcome){0}, error);
}

static bool read_capture(GError **error)
{
    g_autoptr(GArray) entries = swt_index_read(".", error);
    return entries != NULL;
}

static bool read_campaign(GError **error)
{
    static const GOptionEntry options[] = {
        {.long_name = "budget", .arg = G_OPTION_ARG_FILENAME},
        {.long_name = "cold-cache", .arg = G_OPTION_ARG_NONE},
        {.long_name = "size", .arg = G_OPTION_ARG_FILENAME_ARRAY},
        {.long_name = "input", .arg = G_OPTION_ARG_FILENAME_ARRAY},
        {.long_name = "prior", .arg = G_OPTION_ARG_FILENAME_ARRAY},
        {.long_name = "set", .arg = G_OPTION_ARG_FILENAME_ARRAY},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GPtrArray) lines = swt_campaign_read("campaign.json", options, error);
    return lines != NULL;
}

const FuzzReader fuzz_readers[] = {
    {"expression", read_expression, {"expression"}},
    {"problem", read_problem, {"problem.json"}},
    {"source", read_source, {"kernel.cl", "header.h"}},
    {"cuda", read_cuda, {"kernel.cl", "header.h"}},
    {"program", read_program, {"options", "program.cl", "header.h"}},
    {"outputs", read_outputs, {"first", "second", "candidate"}},
    {"build", read_build, {SWT_RECORD_NAME, "words"}},
    {"goal", read_goal, {"objectives", "limits", "metrics"}},
    {"array", read_array, {"array.npy"}},
    {"table", read_table, {"times.csv", "features.csv"}},
    {"labelled", read_labelled, {"rows.csv"}},
    {"baskets", read_baskets, {"baskets"}},
    {"matrix", read_matrix, {"matrix.mtx"}},
    {"results", read_results, {"results"}},
    {"capture", read_capture, {"capture.json", "k.json"}},
    {"campaign", read_campaign, {"campaign.json"}},
    {0},
};

char *fuzz_read(const FuzzReader *reader, const char *input, size_t size)
{
    const char *end = input + size;
    for (const char *const *part = reader->parts; *part; part++) {
        const char *feed = part[1] ? memchr(input, '\f', end - input) : NULL;
        write_file(*part, input, (feed ?: end) - input);
        input = feed ? feed + 1 : end;
    }
    g_autoptr(GError) error = NULL;
    bool is_accepted = reader->read(&error);
    g_assert_true(is_accepted ? !error : error && *error->message);
    return is_accepted ? NULL : g_strdup(error->message);
}
