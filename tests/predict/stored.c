#include "tests/predict/stored.h"

#include "db/coverage.h"
#include "predict/description.h"
#include "problem/space/config.h"

#include <math.h>

void stored_write_problem(const char *condition)
{
    test_write("s.h", "#define FACTOR 2\n");
    test_write("s.cl", "#include \"s.h\"\n__kernel void scale(__global float *out, int cells) {\n"
                       "  out[0] = FACTOR * TILE * GROUP + grid_size_x + block_size_y + STYLE; }\n");
    g_autofree char *json = g_strdup_printf(
        "{'General': {'BenchmarkName': 'sample'}, 'ConfigurationSpace': {'TuningParameters': [\n"
        "  {'Name': 'TILE', 'Type': 'int', 'Values': '[1, 2, 4, 8]', 'Default': 1},\n"
        "  {'Name': 'GROUP', 'Type': 'int', 'Values': [16, 32], 'Default': 16},\n"
        "  {'Name': 'STYLE', 'Type': 'string', 'Values': ['0.5', '1 + 2']},\n"
        "  {'Name': 'MAD', 'Type': 'flag', 'Values': ['', '-cl-mad-enable']}],\n"
        " 'Conditions': [{'Expression': 'ProblemSize[0] %% TILE == 0'}, {'Expression': "
        "'%s'}]},\n"
        " 'KernelSpecification': {'Language': 'OpenCL', 'KernelName': 'scale', 'KernelFile': 's.cl',\n"
        "  'CompilerOptions': ['-cl-std=CL1.2'], 'ProblemSize': [64, 64], 'LocalSize': {'X': 'GROUP', 'Y': "
        "'2'},\n"
        "  'GridDivX': ['GROUP', 'TILE'], 'Arguments': [\n"
        "   {'Name': 'out', 'Type': 'float', 'MemoryType': 'Vector', 'AccessType': 'WriteOnly', 'Size': "
        "16},\n"
        "   {'Name': 'cells', 'Type': 'int', 'MemoryType': 'Scalar', 'FillValue': 'ProblemSize[0] * "
        "ProblemSize[1]'}]}}\n",
        condition);
    test_write("s.json", "%s", g_strdelimit(json, "'", '"'));
}

static double ideal_tile(unsigned width)
{
    return CLAMP(log2(width / 64.0) / 2, 0, 3);
}

unsigned stored_best_tile(unsigned width)
{
    return 1U << lround(ideal_tile(width));
}

SwtProblem *stored_load(size_t width, size_t height)
{
    g_autofree char *size = g_strdup_printf("%zux%zu", width, height);
    g_autoptr(GError) error = NULL;
    SwtProblem *problem = swt_problem_load("s.json", &(SwtProblemOptions){.size = size}, &error);
    g_assert_no_error(error);
    return problem;
}

enum { MOST_CONFIGS = 400 };

typedef struct {
    size_t count;
    SwtTrial trials[MOST_CONFIGS];
    SwtRunStep steps[MOST_CONFIGS];
} Results;

static void add_result(Results *results, const SwtSpace *space, const SwtChoice *config, SwtStatus status,
                       double time)
{
    SwtTrial *trial = &results->trials[results->count];
    *trial = swt_trial_empty();
    trial->status = status;
    trial->metrics[SWT_METRIC_TIME] = time;
    char *key = swt_config_key(space, config);
    g_test_queue_free(key);
    results->steps[results->count++] = (SwtRunStep){.config = key, .trial = trial};
}

static void record(const SwtSubject *subject, const SwtProblem *problem, const SwtPlan *plan,
                   Results *results)
{
    g_autoptr(SwtDatabase) database = swt_database_open(NULL, SWT_DATABASE_WRITE, NULL);
    g_autoptr(cJSON) steps = swt_describe_recipe(problem, plan, subject->device),
                     described = swt_describe_features(problem, plan);
    g_autofree char *recipe = cJSON_PrintUnformatted(steps), *features = cJSON_PrintUnformatted(described),
                    *defaults = plan ? swt_config_key(problem->space, problem->start) : NULL;
    SwtRunStart start = {"tune", "s.json", .recipe = recipe, .features = features,
                         .default_config = defaults};
    gint64 run = swt_database_start_run(database, subject, &start, NULL);
    g_assert_true(swt_database_add_steps(database, run, results->steps, results->count, NULL));
    g_assert_true(swt_database_end_run(database, run, &(SwtRunEnd){.ending = "exhausted"}, NULL));
    g_autoptr(cJSON) everywhere = cJSON_CreateObject();
    for (size_t index = 0; index < results->count; index++)
        cJSON_AddStringToObject(everywhere, results->steps[index].config, "True");
    g_autofree char *coverage = cJSON_PrintUnformatted(everywhere);
    g_assert_true(plan || swt_database_store_coverage(database, run, coverage, NULL));
}

void stored_tune(const SwtDeviceInfo *device, unsigned width, unsigned height, unsigned failing_tile)
{
    g_autoptr(SwtProblem) problem = stored_load(width, height);
    Results results = {0};
    SwtChoice config[4];
    for (bool has_more = swt_space_first(problem->space, config); has_more;
         has_more = swt_space_next(problem->space, config))
        add_result(&results, problem->space, config,
                   1U << config[0] == failing_tile ? SWT_STATUS_WRONG_RESULT : SWT_STATUS_OK,
                   width * (1 + fabs(config[0] - ideal_tile(width)) +
                            0.1 * (3 - (config[1] > 0) - config[2] - config[3])));
    record(&(SwtSubject){problem->name, problem->kernel_name, problem->problem_key, problem->input_label,
                         problem->input_key, problem->reference_key, .device = device},
           problem, NULL, &results);
}

const StoredWorkload *stored_workload(const SwtDeviceInfo *device, unsigned rows)
{
    static const SwtWorkloadParameter parameters[] = {
        {"GROUPS", "[1, 2, 4, 8, 16, 32, 64, 128]", .default_value = "4 if rows < 1000 else 32"},
        {"STYLE", "['plain', 'quick']", .default_value = "'plain' if rows < 5000 else 'quick'"},
        {0}};
    static const SwtWorkloadProgram programs[] = {{0}};
    static const SwtWorkload declared = {.name = "sum", .parameters = parameters, .programs = programs};
    g_autoptr(GArray) features = g_array_new(false, false, sizeof(SwtInputFeature));
    g_array_append_vals(features, &(SwtInputFeature){"rows", rows}, 1);
    SwtPlan *plan = swt_plan_new(&declared, features, device, NULL, NULL);
    char *label = g_strdup_printf("%u", rows);
    StoredWorkload *workload = g_new(StoredWorkload, 1);
    *workload = (StoredWorkload){plan,
                                 {.space = swt_plan_space(plan), .start = swt_plan_default(plan)},
                                 {"sum", "sum", "key", label, label, "workload", .device = device}};
    g_test_queue_destroy((GDestroyNotify)swt_plan_free, plan);
    g_test_queue_free(label);
    g_test_queue_free(workload);
    return workload;
}

void stored_tune_workload(const StoredWorkload *workload, double doublings)
{
    const SwtProblem *problem = &workload->problem;
    Results results = {0};
    SwtChoice config[2];
    for (bool has_more = swt_space_first(problem->space, config); has_more;
         has_more = swt_space_next(problem->space, config))
        add_result(&results, problem->space, config, SWT_STATUS_OK,
                   2 + fabs(config[0] - doublings - problem->start[0]) - 0.5 * config[1]);
    record(&workload->subject, problem, workload->plan, &results);
}
