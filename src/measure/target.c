#include "measure/target.h"

#include "db/identity.h"
#include "kernels/builtin.h"
#include "measure/command_pool.h"
#include "problem/space/config.h"

#include <math.h>

static SwtProblem *describe_workload(const SwtWorkloadJob *job)
{
    static const char *const none[] = {NULL};
    SwtProblem *problem = g_new(SwtProblem, 1);
    *problem = (SwtProblem){
        .name = job->workload->name,
        .path = job->library ?: job->workload->name,
        .kernel_name = job->workload->name,
        .input_label = job->input_label,
        .language = "OpenCL",
        .has_default = true,
        .has_reference_kernel = true, /* it verifies itself, and so needs no baseline */
        .problem_key = job->problem_key,
        .input_key = job->input_key,
        .reference_key = SWT_WORKLOAD_METHOD,
        .platform_index = -1,
        .device_index = -1,
        .budget_count = NAN,
        .budget_fraction = NAN,
        .budget_seconds = NAN,
        .warnings = none,
    };
    return problem;
}

static bool load_workload(SwtTarget *target, const SwtTargetWords *words, GError **error)
{
    if (words->size)
        return swt_fail(error, SWT_ERROR_INPUT, "%s is a workload, which takes --input and --set, not --size",
                        words->name);
    const SwtWorkload *workload = swt_workload_named(swt_builtin_workloads, words->name);
    const char *library = workload ? NULL : words->name;
    workload = workload ?: swt_workload_open(library, error);
    if (!workload)
        return false;
    const char *input = words->input ?: "";
    g_auto(GStrv) inputs = g_strsplit(input, ",", g_file_test(input, G_FILE_TEST_EXISTS) ? 1 : -1);
    target->workload = swt_workload_job_new(workload, library, (const char *const *)inputs, words->settings);
    target->problem = describe_workload(target->workload);
    return true;
}

bool swt_target_is_workload(const char *name)
{
    return swt_workload_named(swt_builtin_workloads, name) || g_str_has_suffix(name, ".so");
}

bool swt_target_is_folder(const char *name)
{
    return !swt_workload_named(swt_builtin_workloads, name) && g_file_test(name, G_FILE_TEST_IS_DIR);
}

SwtTarget *swt_target_load(const SwtTargetWords *words, GError **error)
{
    g_autoptr(SwtTarget) target = g_new0(SwtTarget, 1);
    if (!words->memory && swt_target_is_workload(words->name))
        load_workload(target, words, error);
    else if (words->input || words->settings)
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT,
                    "%s is no workload, so it takes --size, not --input or --set", words->name);
    else
        target->problem = swt_problem_load(
            words->name, &(SwtProblemOptions){.size = words->size, .memory = words->memory}, error);
    return target->problem ? g_steal_pointer(&target) : NULL;
}

void swt_target_free(SwtTarget *target)
{
    swt_identity_clear(&target->identity);
    if (target->workload)
        g_free(target->problem);
    else if (target->problem)
        swt_problem_free(target->problem);
    g_clear_pointer(&target->plan, swt_plan_free);
    g_clear_pointer(&target->workload, swt_workload_job_free);
    g_free(target);
}

SwtEvaluator *swt_target_evaluator(const SwtTarget *target, SwtSurroundings surroundings, GError **error)
{
    return target->problem->commands ? swt_command_pool_new(surroundings, error)
                                     : swt_pool_evaluator(swt_pool_new_among(surroundings, error));
}

bool swt_target_open(SwtTarget *target, SwtEvaluator *evaluator, const SwtDeviceInfo *device,
                     SwtFlagLevel level, GError **error)
{
    SwtFlagList flags = swt_flags_offered(device, target->problem->commands ? SWT_FLAGS_NONE : level);
    if (!target->workload) {
        for (const SwtDeviceFlag *const *flag = flags.items; *flag; flag++)
            swt_problem_add_flag(target->problem, *flag);
        if (level >= SWT_FLAGS_SAFE)
            swt_problem_offer_own_group(target->problem);
        if (level >= SWT_FLAGS_SAFE && target->problem->captured.program) {
            swt_problem_add_flag(target->problem, &swt_restrict_flag);
            swt_problem_add_flag(target->problem, &swt_unroll_flag);
        }
        if (level == SWT_FLAGS_FAST)
            swt_problem_loosen(target->problem);
        target->identity = swt_identity_of(target->problem);
        return true;
    }
    g_autoptr(GBytes) packed = swt_target_pack(target);
    const GArray *features = evaluator->examine(evaluator, packed, error);
    target->plan =
        features ? swt_plan_new(target->workload->workload, features, device, flags.items, error) : NULL;
    if (!target->plan)
        return false;
    swt_workload_job_identify(target->workload, features);
    target->problem->space = swt_plan_space(target->plan);
    target->problem->start = swt_plan_default(target->plan);
    return true;
}

GBytes *swt_target_pack(const SwtTarget *target)
{
    return target->workload ? swt_workload_job_pack(target->workload) : swt_problem_pack(target->problem);
}

GStrv swt_target_files(const SwtTarget *target)
{
    return target->workload ? swt_workload_job_files(target->workload)
                            : swt_problem_data_files(target->problem);
}

SwtTarget *swt_target_unpack(GBytes *packed, bool is_workload, GHashTable *copies, GError **error)
{
    g_autoptr(SwtTarget) target = g_new0(SwtTarget, 1);
    if (is_workload)
        target->workload = swt_workload_job_unpack(packed, swt_builtin_workloads, copies, error);
    else
        target->problem = swt_problem_unpack_moved(packed, copies, error);
    if (target->workload)
        target->problem = describe_workload(target->workload);
    return target->problem ? g_steal_pointer(&target) : NULL;
}
