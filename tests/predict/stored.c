#include "tests/predict/stored.h"

#include "advice/description.h"
#include "db/database.h"
#include "space/config.h"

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

void stored_tune(const SwtDeviceInfo *device, unsigned width, unsigned height, unsigned failing_tile)
{
    g_autoptr(SwtProblem) problem = stored_load(width, height);
    g_autoptr(SwtDatabase) database = swt_database_open(NULL, SWT_DATABASE_WRITE, NULL);
    g_autoptr(cJSON) steps = swt_describe_recipe(problem, NULL, device),
                     described = swt_describe_features(problem, NULL);
    g_autofree char *recipe = cJSON_PrintUnformatted(steps), *features = cJSON_PrintUnformatted(described);
    SwtSubject subject = {problem->name,
                          problem->kernel_name,
                          problem->problem_key,
                          problem->input_label,
                          problem->input_key,
                          problem->reference_key,
                          device};
    gint64 run = swt_database_start_run(
        database, &subject, &(SwtRunStart){"tune", "s.json", .recipe = recipe, .features = features}, NULL);
    enum { MOST_CONFIGS = 32 };
    SwtTrial trials[MOST_CONFIGS];
    SwtRunStep results[MOST_CONFIGS];
    SwtChoice config[4];
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (bool has_more = swt_space_first(problem->space, config); has_more;
         has_more = swt_space_next(problem->space, config)) {
        SwtTrial *trial = &trials[keys->len];
        *trial = swt_trial_empty();
        trial->status = 1U << config[0] == failing_tile ? SWT_STATUS_WRONG_RESULT : SWT_STATUS_OK;
        trial->metrics[SWT_METRIC_TIME] =
            width * (1 + fabs(config[0] - ideal_tile(width)) + 0.1 * (3 - config[1] - config[2] - config[3]));
        results[keys->len] = (SwtRunStep){.config = swt_config_key(problem->space, config), .trial = trial};
        g_ptr_array_add(keys, (char *)results[keys->len].config);
    }
    g_assert_true(swt_database_add_steps(database, run, results, keys->len, NULL));
    g_assert_true(swt_database_end_run(database, run, &(SwtRunEnd){.ending = "exhausted"}, NULL));
}
