#include "features/extract.h"

#include "features/analyser.h"
#include "features/cuda_source.h"
#include "problem/program.h"
#include "problem/space/config.h"

static void clear_program(gpointer data)
{
    SwtProgramText *program = data;
    swt_launch_free((SwtLaunch *)program->launch);
    swt_program_text_clear(program);
}

GArray *swt_extract_programs(const SwtTarget *target, const SwtChoice *config, GError **error)
{
    g_autoptr(GArray) programs = g_array_new(false, false, sizeof(SwtProgramText));
    g_array_set_clear_func(programs, clear_program);
    for (size_t index = 0; target->plan && index < swt_plan_program_count(target->plan); index++) {
        if (!swt_plan_uses_program(target->plan, config, index))
            continue;
        SwtProgramText program = {swt_plan_source(target->plan, config, index),
                                  swt_plan_options(target->plan, config, index), NULL};
        g_array_append_val(programs, program);
    }
    if (target->plan)
        return g_steal_pointer(&programs);
    SwtLaunch *launch = swt_launch_new(target->problem, config, error);
    if (!launch)
        return NULL;
    SwtProgramText program = swt_program_text(target->problem, (const SwtLaunch *const[]){launch}, 1);
    g_array_append_val(programs, program);
    return g_steal_pointer(&programs);
}

SwtChoice *swt_extract_config(const SwtProblem *problem, GError **error)
{
    g_autofree SwtChoice *config = swt_config_copy(problem->space, problem->start);
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    if (!swt_space_valid(problem->space, config))
        swt_space_repair(problem->space, random, config);
    if (swt_space_check(problem->space, error))
        return g_steal_pointer(&config);
    g_prefix_error(error, "%s: ", problem->path);
    return NULL;
}

cJSON *swt_extract_kernels(const SwtTarget *target, const GArray *programs, GError **error)
{
    g_autoptr(cJSON) all = cJSON_CreateArray();
    for (guint index = 0; index < programs->len; index++) {
        const SwtProgramText *program = &g_array_index(programs, SwtProgramText, index);
        SwtAnalysis analysis = {
            .name = target->problem->path,
            .source = program->source,
            .options = program->options,
            .kernel = program->launch ? program->launch->kernel_name : NULL,
            .problem = target->problem,
            .launch = program->launch,
        };
        g_autoptr(cJSON) kernels =
            (swt_problem_is_cuda(target->problem) ? swt_analyse_cuda : swt_analyse)(&analysis, error);
        if (!kernels)
            return NULL;
        while (kernels->child)
            cJSON_AddItemToArray(all, cJSON_DetachItemFromArray(kernels, 0));
    }
    return g_steal_pointer(&all);
}

void swt_extract_static(const cJSON *kernels, SwtFeatures *features)
{
    for (const cJSON *kernel = kernels->child; kernel; kernel = kernel->next) {
        SwtFeatures own = swt_features_unknown();
        swt_features_read(&own, cJSON_GetObjectItemCaseSensitive(kernel, "static"));
        swt_features_add_kernel(features, &own);
    }
}
