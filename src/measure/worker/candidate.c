#include "measure/worker/candidate.h"

#include "measure/worker/gate.h"
#include "problem/program.h"
#include "problem/space/config.h"

/* The coordinator has planned every launch before, so planning cannot fail here. */
static void *build(const SwtProblem *problem, SwtPrograms *programs, const SwtChoice *configs, size_t count,
                   bool is_gated, SwtTrial *trial)
{
    g_autoptr(GPtrArray) launches = g_ptr_array_new_with_free_func((GDestroyNotify)swt_launch_free);
    size_t width = swt_config_width(problem->space);
    for (size_t member = 0; member < MAX(count, 1); member++)
        g_ptr_array_add(launches, swt_launch_new(problem, count ? configs + member * width : NULL, NULL));
    const SwtLaunch *const *members = (const SwtLaunch *const *)launches->pdata;
    g_auto(SwtProgramText) plain = swt_program_text(problem, members, launches->len);
    g_autofree char *gated = is_gated ? swt_gate_source(plain.source) : NULL;

    g_autoptr(GError) error = NULL;
    void *program = swt_programs_obtain(
        programs, (SwtProgramText){gated ?: plain.source, plain.options, plain.launch}, &trial->log, &error);
    if (!program)
        swt_trial_fail(trial, swt_programs_failure(error), SWT_PHASE_BUILD, "%s", error->message);
    return program;
}

void *swt_candidate_build(const SwtProblem *problem, SwtPrograms *programs, const SwtChoice *configs,
                          size_t count, SwtTrial *trial)
{
    return build(problem, programs, configs, count, false, trial);
}

static SwtLaunchValue *make_values(const SwtBuffers *buffers, const SwtLaunch *launch)
{
    SwtLaunchValue *values = g_new0(SwtLaunchValue, buffers->count + 1);
    for (size_t index = 0; index < buffers->count; index++) {
        SwtBuffer *buffer = &buffers->buffers[index];
        if (buffer->argument->role == SWT_ARGUMENT_VIEW && !buffer->object)
            buffer = &buffers->buffers[buffer->argument->view.argument];
        values[index + (index >= buffers->problem->passed_count)] =
            launch->values[index].bytes ? launch->values[index]
                                        : (SwtLaunchValue){sizeof buffer->object, &buffer->object};
    }
    return values;
}

bool swt_candidate_load(SwtLoadedKernel *candidate, const SwtBuffers *buffers, SwtPrograms *programs,
                        SwtPart code, size_t position, SwtTrial *trial, SwtAftermath *aftermath)
{
    const SwtProblem *problem = buffers->problem;
    const SwtChoice *config = code.data;
    size_t width = swt_config_width(problem->space);
    size_t members = config ? code.size / (width * sizeof *config) - 1 : 0;
    bool is_gated = position == SWT_GATED_POSITION;
    void *program = is_gated
                        ? build(problem, programs, config, 1, true, trial)
                        : build(problem, programs, config ? config + width : NULL, members, false, trial);
    if (!program)
        return false;

    const SwtDevice *device = buffers->device;
    *candidate = (SwtLoadedKernel){.device = device, .launch = swt_launch_new(problem, config, NULL)};
    candidate->values = make_values(buffers, candidate->launch);
    g_autofree char *name = swt_program_kernel_name(candidate->launch, is_gated ? 0 : position);
    g_autoptr(GError) error = NULL;
    candidate->kernel = device->backend->create_kernel(device, program, name, &error);
    if (g_error_matches(error, SWT_ERROR, SWT_ERROR_INPUT)) {
        g_clear_error(&error);
        g_set_error(&error, SWT_ERROR, SWT_ERROR_INPUT, "KernelName: the source has no kernel '%s'",
                    candidate->launch->kernel_name);
    }
    if (candidate->kernel && device->backend->admit(device, candidate->kernel, problem, candidate->launch,
                                                    candidate->values, trial, &error))
        return trial->status == SWT_STATUS_OK;
    aftermath->is_misdeclared = error->domain == SWT_ERROR;
    aftermath->is_damaged = aftermath->is_doubtful = !aftermath->is_misdeclared;
    swt_trial_fail(trial, SWT_STATUS_LAUNCH_FAILED, SWT_PHASE_LAUNCH, "%s", error->message);
    return false;
}

void swt_candidate_clear(SwtLoadedKernel *candidate)
{
    if (candidate->kernel)
        candidate->device->backend->release_kernel(g_steal_pointer(&candidate->kernel));
    g_clear_pointer(&candidate->values, g_free);
    g_clear_pointer(&candidate->launch, swt_launch_free);
}
