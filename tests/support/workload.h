/* Runs a workload in the test's own process, on the first device. */
#pragma once

#include "backend/workload/runner.h"

typedef struct {
    SwtRunner *runner;
    SwtPlan *plan;
} TestJob;

/* `settings` are separated by spaces. With `as_gpu` the space, the defaults and the kernels are a small
 * GPU's. */
TestJob test_job_open(const SwtWorkload *workload, const char *input, const char *settings, bool as_gpu);
void test_job_clear(TestJob *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TestJob, test_job_clear)

/* Runs the default configuration with the changes "A=1,B=2", and asserts that the result verifies. */
void test_job_run(const TestJob *job, const char *changes);

/* Asserts that the default configuration is valid for this input on devices of several kinds. */
void test_defaults_are_valid(const SwtWorkload *workload, const GArray *features);

/* Runs the default configuration, and asserts that its result no longer verifies once `workload` has reset.
 */
void test_job_assert_reset_spoils(TestJob *job, const SwtWorkload *workload);
