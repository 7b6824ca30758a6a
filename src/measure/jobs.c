#include "measure/jobs.h"

#include "base/hash.h"
#include "problem/program.h"
#include "problem/space/config.h"

/* A combined program that fails costs about what one that builds saves. */
enum { FIRST_COMBINING_CREDIT = 2 };

static void free_code(gpointer data)
{
    SwtCode *code = data;
    g_free(code->config);
    g_free(code->options);
    swt_trial_clear(&code->failure);
    g_free(code);
}

static void free_class(gpointer data)
{
    g_free(((SwtClass *)data)->baseline);
    g_free(data);
}

static void free_program(gpointer data)
{
    g_ptr_array_unref(((SwtProgram *)data)->codes);
    g_free(data);
}

void swt_job_free(SwtJob *job)
{
    g_free(job->config);
    swt_trial_clear(&job->trial);
    g_free(job);
}

void swt_jobs_init(SwtJobs *jobs, const SwtProblem *problem, const SwtWorkerSettings *settings,
                   const bool *divides_classes, bool may_combine)
{
    *jobs = (SwtJobs){
        .problem = problem,
        .device = settings->device,
        .is_workload = settings->is_workload,
        .divides_classes = divides_classes,
        .codes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_code),
        .classes =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, free_class),
        .programs = g_ptr_array_new_with_free_func(free_program),
        .combining_credit = may_combine && !settings->is_workload && swt_program_can_combine(problem)
                                ? FIRST_COMBINING_CREDIT
                                : 0,
    };
}

void swt_jobs_clear(SwtJobs *jobs)
{
    g_queue_clear_full(&jobs->waiting, (GDestroyNotify)swt_job_free);
    g_queue_clear_full(&jobs->finished, (GDestroyNotify)swt_job_free);
    g_clear_pointer(&jobs->codes, g_hash_table_unref);
    g_clear_pointer(&jobs->classes, g_hash_table_unref);
    g_clear_pointer(&jobs->programs, g_ptr_array_unref);
}

void swt_jobs_reopen(SwtJobs *jobs, const SwtProblem *problem, const bool *divides_classes)
{
    g_queue_clear_full(&jobs->waiting, (GDestroyNotify)swt_job_free);
    g_queue_clear_full(&jobs->finished, (GDestroyNotify)swt_job_free);
    g_hash_table_remove_all(jobs->classes);
    jobs->problem = problem;
    jobs->divides_classes = divides_classes;
    jobs->opening++;
}

GBytes *swt_class_key(const SwtSpace *space, const bool *divides_classes, const SwtChoice *config)
{
    g_autofree SwtChoice *dividing = swt_config_copy(space, config);
    for (size_t parameter = 0; parameter < swt_space_parameter_count(space); parameter++)
        if (!divides_classes[parameter])
            dividing[parameter] = 0;
    return swt_config_bytes(space, dividing);
}

int swt_compare_nearness(const SwtProblem *problem, const SwtChoice *left, const SwtChoice *right)
{
    gint64 changes = 0, steps = 0, order = 0;
    for (size_t parameter = 0; parameter < swt_space_parameter_count(problem->space); parameter++) {
        gint64 start = problem->start[parameter];
        changes += (left[parameter] != start) - (right[parameter] != start);
        steps += ABS(left[parameter] - start) - ABS(right[parameter] - start);
        order = order ?: (gint64)left[parameter] - right[parameter];
    }
    gint64 difference = changes ?: steps ?: order;
    return (difference > 0) - (difference < 0);
}

static SwtClass *class_of(SwtJobs *jobs, const SwtChoice *config)
{
    g_autoptr(GBytes) key = swt_class_key(jobs->problem->space, jobs->divides_classes, config);
    SwtClass *class = g_hash_table_lookup(jobs->classes, key);
    if (!class) {
        class = g_new0(SwtClass, 1);
        class->number = g_hash_table_size(jobs->classes);
        g_hash_table_insert(jobs->classes, g_steal_pointer(&key), class);
    }
    return class;
}

static char *code_key(const char *options, const char *defines)
{
    g_autofree char *identity = g_strconcat(options, "\n", defines, NULL);
    return g_strdup(swt_hash_text(identity).text);
}

/* At another size, a configuration may mean other code, or nothing. */
static bool means_the_same(const SwtProblem *problem, const SwtCode *code)
{
    for (size_t parameter = 0; parameter < swt_space_parameter_count(problem->space); parameter++)
        if (code->config[parameter] >= swt_space_parameters(problem->space)[parameter].value_count)
            return false;
    g_autoptr(SwtLaunch) launch = swt_launch_new(problem, code->config, NULL);
    g_autofree char *key = launch ? code_key(launch->options, launch->defines) : NULL;
    return g_strcmp0(key, code->key) == 0;
}

/* Workers write a program's source from its configurations, so it outlasts a size only if they all do. */
static void carry_over(const SwtJobs *jobs, SwtCode *code, const SwtChoice *config)
{
    SwtProgram *program = code->program;
    for (guint member = 0; code->program && program->opening != jobs->opening && member < program->codes->len;
         member++)
        if (!means_the_same(jobs->problem, program->codes->pdata[member]))
            swt_jobs_abandon_build(program);
    if (code->program)
        program->opening = jobs->opening;
    else
        memcpy(code->config, config, swt_space_parameter_count(jobs->problem->space) * sizeof *config);
}

static SwtCode *code_of(SwtJobs *jobs, const SwtChoice *config, const char *options, const char *defines)
{
    g_autofree char *key = code_key(options, defines);
    SwtCode *code = g_hash_table_lookup(jobs->codes, key);
    if (!code) {
        code = g_new(SwtCode, 1);
        *code = (SwtCode){.key = key,
                          .config = swt_config_copy(jobs->problem->space, config),
                          .options = g_strdup(options),
                          .failure = swt_trial_empty()};
        g_hash_table_insert(jobs->codes, g_steal_pointer(&key), code);
    } else if (jobs->opening > 0) {
        carry_over(jobs, code, config);
    }
    return code;
}

static void check_limits(const SwtProblem *problem, const SwtDeviceInfo *device, const SwtLaunch *launch,
                         SwtTrial *trial)
{
    double items = 1, local_bytes = 0;
    for (size_t index = 0; index < launch->value_count; index++)
        if (problem->arguments[index].role == SWT_ARGUMENT_LOCAL)
            local_bytes += (double)launch->values[index].bytes;
    for (unsigned dimension = 0; dimension < launch->dimensions; dimension++) {
        items *= (double)launch->local[dimension];
        if (launch->local[dimension] > device->max_group_extent[dimension])
            swt_trial_fail(trial, SWT_STATUS_OVER_LIMIT, SWT_PHASE_PLAN,
                           "the work-group is %zu items along %c, and the device allows %zu",
                           launch->local[dimension], "xyz"[dimension],
                           (size_t)device -> max_group_extent[dimension]);
    }
    if (items > (double)device->max_group_size)
        swt_trial_fail(trial, SWT_STATUS_OVER_LIMIT, SWT_PHASE_PLAN,
                       "the work-group has %.0f items, and the device allows %zu", items,
                       (size_t)device->max_group_size);
    else if (local_bytes > (double)device->local_memory_bytes)
        swt_trial_fail(trial, SWT_STATUS_OVER_LIMIT, SWT_PHASE_PLAN,
                       "needs %.0f bytes of local memory, and the device has %zu", local_bytes,
                       (size_t)device->local_memory_bytes);
}

SwtLaunch *swt_launch_for_device(const SwtProblem *problem, const SwtDeviceInfo *device,
                                 const SwtChoice *config, SwtTrial *trial)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SwtLaunch) launch = swt_launch_new(problem, config, &error);
    if (launch)
        check_limits(problem, device, launch, trial);
    else
        swt_trial_fail(trial, SWT_STATUS_LAUNCH_FAILED, SWT_PHASE_PLAN, "%s", error->message);
    return trial->status == SWT_STATUS_OK ? g_steal_pointer(&launch) : NULL;
}

/* Returns NULL and fails the trial when the configuration cannot be launched. */
static SwtCode *plan(SwtJobs *jobs, const SwtChoice *config, SwtTrial *trial)
{
    if (jobs->is_workload) { /* its workers find which of its programs are built already */
        g_autofree char *key = swt_config_key(jobs->problem->space, config);
        return code_of(jobs, config, "", key);
    }
    g_autoptr(SwtLaunch) launch = swt_launch_for_device(jobs->problem, &jobs->device, config, trial);
    return launch ? code_of(jobs, config, launch->options, launch->defines) : NULL;
}

void swt_jobs_add(SwtJobs *jobs, size_t id, const SwtChoice *config, SwtEffort effort)
{
    SwtJob *job = g_new(SwtJob, 1);
    *job = (SwtJob){.id = id,
                    .config = swt_config_copy(jobs->problem->space, config),
                    .class = class_of(jobs, config),
                    .effort = effort,
                    .trial = swt_trial_empty()};
    job->code = plan(jobs, config, &job->trial);
    if (job->code)
        job->trial = swt_trial_copy(&job->code->failure);
    g_queue_push_tail(job->trial.status == SWT_STATUS_OK ? &jobs->waiting : &jobs->finished, job);
}

static SwtProgram *add_program(SwtJobs *jobs)
{
    SwtProgram *program = g_new0(SwtProgram, 1);
    program->codes = g_ptr_array_new();
    g_ptr_array_add(jobs->programs, program);
    return program;
}

static void join(SwtProgram *program, SwtCode *code)
{
    code->program = program;
    code->position = program->codes->len;
    g_ptr_array_add(program->codes, code);
}

void swt_jobs_adopt_baseline(SwtJobs *jobs, const SwtChoice *config)
{
    SwtClass *class = class_of(jobs, config);
    jobs->has_success = true;
    if (class->baseline || jobs->problem->has_reference_kernel)
        return;
    g_autoptr(SwtLaunch) launch = swt_launch_new(jobs->problem, config, NULL);
    if (!launch)
        return;
    class->baseline = swt_config_copy(jobs->problem->space, config);
    class->baseline_code = code_of(jobs, config, launch->options, launch->defines);
    if (!class->baseline_code->program) { /* the worker that needs it builds it */
        join(add_program(jobs), class->baseline_code);
        class->baseline_code->program->is_built = true;
    }
}

bool swt_jobs_has_baseline(SwtJobs *jobs, const SwtChoice *config)
{
    return jobs->problem->has_reference_kernel || class_of(jobs, config)->baseline;
}

size_t swt_jobs_unbuilt(const SwtJobs *jobs)
{
    size_t count = 0;
    for (const GList *link = jobs->waiting.head; link; link = link->next)
        count += !((SwtJob *)link->data)->code->program;
    return count;
}

SwtProgram *swt_jobs_form_program(SwtJobs *jobs, const GList *from, size_t limit)
{
    SwtProgram *program = NULL;
    const SwtCode *first = NULL;
    for (const GList *link = from; link; link = link->next) {
        SwtCode *code = ((SwtJob *)link->data)->code;
        if (code->program || (first && (code->builds_alone || !g_str_equal(code->options, first->options))))
            continue;
        if (!first) {
            first = code;
            program = add_program(jobs);
        }
        join(program, code);
        if (program->codes->len >= limit || first->builds_alone || jobs->combining_credit <= 0)
            break;
    }
    return program;
}

void swt_jobs_abandon_build(SwtProgram *program)
{
    for (guint member = 0; member < program->codes->len; member++)
        ((SwtCode *)program->codes->pdata[member])->program = NULL;
}

void swt_jobs_end_build(SwtJobs *jobs, SwtProgram *program, const SwtTrial *outcome)
{
    bool is_combined = program->codes->len > 1;
    program->is_built = outcome->status == SWT_STATUS_OK;
    if (is_combined)
        jobs->combining_credit += program->is_built ? 1 : -1;
    if (program->is_built)
        return;
    swt_jobs_abandon_build(program);
    for (guint member = 0; member < program->codes->len; member++)
        ((SwtCode *)program->codes->pdata[member])->builds_alone = true;
    if (is_combined)
        return;

    SwtCode *code = program->codes->pdata[0];
    code->failure = swt_trial_copy(outcome);
    for (GList *link = jobs->waiting.head, *next = NULL; link; link = next) {
        SwtJob *job = link->data;
        next = link->next;
        if (job->code != code)
            continue;
        g_queue_delete_link(&jobs->waiting, link);
        job->trial = swt_trial_copy(outcome);
        swt_jobs_finish(jobs, job);
    }
}

static const SwtJob *nearest_of_class(const SwtJobs *jobs, const SwtJob *nearest)
{
    for (const GList *link = jobs->waiting.head; link; link = link->next) {
        const SwtJob *job = link->data;
        if (job->class == nearest->class &&
            swt_compare_nearness(jobs->problem, job->config, nearest->config) < 0)
            nearest = job;
    }
    return nearest;
}

bool swt_jobs_is_ready(const SwtJobs *jobs, SwtJob *job)
{
    SwtClass *class = job->class;
    bool goes_alone = jobs->problem->has_reference_kernel ? !jobs->has_success : !class->baseline;
    if (goes_alone && !class->goes_first)
        class->goes_first = nearest_of_class(jobs, job);
    return job->code->program && job->code->program->is_built && (!goes_alone || class->goes_first == job);
}

void swt_jobs_finish(SwtJobs *jobs, SwtJob *job)
{
    if (job->class->goes_first == job) {
        job->class->goes_first = NULL;
        if (job->trial.status == SWT_STATUS_OK)
            swt_jobs_adopt_baseline(jobs, job->config);
    }
    const SwtProgram *program = job->code->program;
    if (program && program->build_ms > 0)
        job->trial.metrics[SWT_METRIC_BUILD_TIME] = program->build_ms / program->codes->len;
    g_queue_push_tail(&jobs->finished, job);
}

void swt_job_cancel(SwtJob *job)
{
    if (job->class->goes_first == job)
        job->class->goes_first = NULL;
    swt_job_free(job);
}

void swt_jobs_cancel_waiting(SwtJobs *jobs)
{
    g_queue_clear_full(&jobs->waiting, (GDestroyNotify)swt_job_cancel);
}

GByteArray *swt_jobs_rows(const SwtJobs *jobs, const SwtChoice *first, const SwtProgram *program)
{
    guint bytes = swt_config_width(jobs->problem->space) * sizeof(SwtChoice);
    GByteArray *rows = g_byte_array_new();
    if (first)
        g_byte_array_append(rows, (const guint8 *)first, bytes);
    for (guint member = 0; program && member < program->codes->len; member++)
        g_byte_array_append(rows, (const guint8 *)((SwtCode *)program->codes->pdata[member])->config, bytes);
    return rows;
}
