/* A sampled launch as a T1 problem. */
#pragma once

#include "capture/arguments.h"

/* Its paths start from a folder inside the capture. */
cJSON *swt_captured_problem(const SwtLedgerKernel *kernel, const SwtSampledLaunch *launch,
                            const GArray *parameters);

/* Fills an empty problem with the kernel, its sizes and the work-groups to tune over. Returns its
 * KernelSpecification. */
cJSON *swt_launch_problem(cJSON *problem, const SwtLedgerKernel *kernel, const SwtNDRange *range,
                          const char *file);
