#include "tests/support/workload.h"

#include "problem/space/config.h"

static SwtDevice device;
static SwtPrograms *programs;

TestJob test_job_open(const SwtWorkload *workload, const char *input, const char *settings, bool as_gpu)
{
    g_test_message("%s %s", input, settings);
    g_autoptr(GError) error = NULL;
    if (!programs) {
        g_autoptr(GArray) devices = swt_device_survey(NULL);
        g_assert_cmpuint(devices->len, >, 0);
        g_assert_true(swt_device_open(&device, &g_array_index(devices, SwtDeviceInfo, 0), NULL));
        programs = swt_programs_new(&device, NULL);
    }
    g_auto(GStrv) words = g_strsplit(settings, " ", -1);
    TestJob job = {
        swt_runner_new(workload, (const char *[]){input, NULL}, (const char *const *)words, &error), NULL};
    g_assert_no_error(error);
    SwtDeviceInfo info = device.info;
    info.is_processor = !as_gpu;
    info.compute_units = 4;
    job.plan = swt_plan_new(workload, swt_runner_features(job.runner), &info, NULL, &error);
    g_assert_no_error(error);
    swt_runner_guard_buffers(job.runner);
    swt_runner_attach(job.runner, &device, programs, job.plan, &error);
    g_assert_no_error(error);
    return job;
}

void test_job_clear(TestJob *job)
{
    swt_runner_free(job->runner);
    swt_plan_free(job->plan);
}

void test_job_run(const TestJob *job, const char *changes)
{
    g_test_message("%s", changes);
    g_autoptr(GError) error = NULL;
    SwtSpace *space = swt_plan_space(job->plan);
    g_autofree SwtChoice *config = swt_config_copy(space, swt_plan_default(job->plan));
    g_assert_true(!*changes || swt_config_parse(space, changes, config, NULL));
    g_assert_cmpstr(swt_space_broken_condition(space, config), ==, NULL);
    double ms = 0, relative_error = 0;
    if (swt_runner_configure(job->runner, config, &error) && swt_runner_run(job->runner, &ms, &error))
        swt_runner_verify(job->runner, &relative_error, &error);
    g_assert_no_error(error);
}

void test_defaults_are_valid(const SwtWorkload *workload, const GArray *features)
{
    static const SwtDeviceInfo devices[] = {
        {.is_processor = true, .compute_units = 1, .max_group_size = 4096, .local_memory_bytes = 512 << 10},
        {.is_processor = true, .compute_units = 48, .max_group_size = 4096, .local_memory_bytes = 512 << 10},
        {.compute_units = 132, .max_group_size = 1024, .local_memory_bytes = 48 << 10, .nvidia_major = 9},
        {.compute_units = 7, .max_group_size = 256, .local_memory_bytes = 64 << 10},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(devices); index++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(SwtPlan) plan = swt_plan_new(workload, features, &devices[index], NULL, &error);
        const char *broken =
            plan ? swt_space_broken_condition(swt_plan_space(plan), swt_plan_default(plan)) : error->message;
        for (guint feature = 0; broken && feature < features->len; feature++)
            g_printerr("device %zu, %s %g\n", index, g_array_index(features, SwtInputFeature, feature).name,
                       g_array_index(features, SwtInputFeature, feature).value);
        g_assert_cmpstr(broken, ==, NULL);
    }
}

void test_job_assert_reset_spoils(TestJob *job, const SwtWorkload *workload)
{
    test_job_run(job, "");
    workload->reset(swt_runner_host(job->runner), swt_runner_state(job->runner));
    g_autoptr(GError) error = NULL;
    double relative_error = 0;
    swt_runner_verify(job->runner, &relative_error, &error);
    g_assert_error(error, SWT_TRIAL_ERROR, SWT_STATUS_WRONG_RESULT);
}
