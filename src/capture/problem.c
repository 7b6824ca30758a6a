#include "capture/problem.h"

#include "capture/groups.h"
#include "capture/plan.h"

static void add_sizes(cJSON *specification, const char *key, const size_t *sizes, unsigned count)
{
    cJSON *list = cJSON_AddArrayToObject(specification, key);
    for (unsigned axis = 0; axis < count; axis++)
        cJSON_AddItemToArray(list, swt_json_number((double)sizes[axis]));
}

void swt_captured_add_range(cJSON *specification, const SwtNDRange *range)
{
    add_sizes(specification, "ProblemSize", range->global, range->dimensions);
    if (range->offset[0] || range->offset[1] || range->offset[2])
        add_sizes(specification, "GlobalOffset", range->offset, range->dimensions);
    cJSON *global = cJSON_AddObjectToObject(specification, "GlobalSize");
    cJSON *local = cJSON_AddObjectToObject(specification, "LocalSize");
    for (unsigned axis = 0; axis < range->dimensions; axis++) {
        const char key[] = {(char)('X' + axis), '\0'};
        g_autofree char *extent = g_strdup_printf("ProblemSize[%u]", axis);
        g_autofree char *parameter = g_strconcat(SWT_GROUP_PARAMETER, key, NULL);
        swt_json_add_text(global, key, extent);
        swt_json_add_text(local, key, parameter);
    }
}

cJSON *swt_captured_problem(const SwtLedgerKernel *kernel, const SwtSampledLaunch *launch,
                            const GArray *parameters)
{
    cJSON *problem = cJSON_CreateObject();
    swt_json_add_text(cJSON_AddObjectToObject(problem, "General"), "BenchmarkName", kernel->name);
    cJSON_AddItemToObject(problem, "ConfigurationSpace", swt_group_space(kernel, &launch->head->range));
    cJSON *specification = cJSON_AddObjectToObject(problem, "KernelSpecification");
    g_autofree char *file = g_strdup_printf("../" SWT_PROGRAMS_FOLDER "/%s.cl", kernel->program);
    swt_json_add_text(specification, "Language", "OpenCL");
    swt_json_add_text(specification, "KernelName", kernel->name);
    swt_json_add_text(specification, "KernelFile", file);
    cJSON_AddItemToObject(specification, "CompilerOptions",
                          cJSON_CreateStringArray(&launch->options, *launch->options ? 1 : 0));
    swt_json_add_text(cJSON_AddObjectToObject(specification, "Device"), "Name", kernel->device);
    cJSON *captured = cJSON_AddObjectToObject(specification, "Captured");
    swt_json_add_text(captured, "Program", kernel->program);
    cJSON_AddBoolToObject(captured, "AliasedArguments", launch->head->is_aliased);
    cJSON_AddTrueToObject(cJSON_AddObjectToObject(specification, "Tolerance"), "Identical");
    swt_captured_add_range(specification, &launch->head->range);
    swt_arguments_add(specification, launch, parameters);
    return problem;
}
