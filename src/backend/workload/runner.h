/* Runs a workload in this process: the host that serves it. Workers, `swarmtune run` and tests use it. */
#pragma once

#include "backend/programs.h"
#include "backend/workload/plan.h"

/* The domain of a configuration's own failures. An error's code is the SwtStatus. */
#define SWT_TRIAL_ERROR (swt_trial_error_quark())
GQuark swt_trial_error_quark(void);

typedef struct SwtRunner SwtRunner;

/* Has the workload read its inputs. `settings` holds "NAME=VALUE" texts. Both lists are NULL-terminated, or
 * NULL. */
SwtRunner *swt_runner_new(const SwtWorkload *workload, const char *const *inputs, const char *const *settings,
                          GError **error);
void swt_runner_free(SwtRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtRunner, swt_runner_free)

/* An array of SwtInputFeature, with the identity if the workload gave one. */
const GArray *swt_runner_features(const SwtRunner *runner);

/* Before attaching: puts guard zones around all buffers, which swt_runner_verify then checks. */
void swt_runner_guard_buffers(SwtRunner *runner);

/* Has the workload upload its input. `plan` is for the runner's features and this device; it, `device` and
 * `programs` must outlive the runner. */
bool swt_runner_attach(SwtRunner *runner, const SwtDevice *device, SwtPrograms *programs, const SwtPlan *plan,
                       GError **error);

/* Builds the programs that a configuration uses. It needs no runner. On failure `log`, if given, may be set.
 */
bool swt_workload_build(const SwtPlan *plan, SwtPrograms *programs, const SwtChoice *config, char **log,
                        GError **error);

/* Builds a configuration and makes it the present one. */
bool swt_runner_configure(SwtRunner *runner, const SwtChoice *config, GError **error);

/* Resets and runs, and gives the run's wall time. A failure of the configuration leaves the runner usable,
 * unless its code is SWT_STATUS_LAUNCH_FAILED. */
bool swt_runner_run(SwtRunner *runner, double *ms, GError **error);

bool swt_runner_verify(SwtRunner *runner, double *relative_error, GError **error);

/* The most device memory that was in use at once during the last run, inputs included. */
size_t swt_runner_peak_bytes(const SwtRunner *runner);

/* For a workload's own command, which reads its results: the state that `load` returned, and the host. After
 * using the host, swt_runner_check gives and clears its failure. */
void *swt_runner_state(const SwtRunner *runner);
SwtHost *swt_runner_host(SwtRunner *runner);
bool swt_runner_check(SwtRunner *runner, GError **error);
