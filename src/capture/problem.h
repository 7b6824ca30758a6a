/* A sampled launch as a T1 problem. */
#pragma once

#include "capture/arguments.h"

/* Its paths start from a folder inside the capture. */
cJSON *swt_captured_problem(const SwtLedgerKernel *kernel, const SwtSampledLaunch *launch,
                            const GArray *parameters);

/* Gives a KernelSpecification the launch's sizes, with the work-group as parameters. */
void swt_captured_add_range(cJSON *specification, const SwtNDRange *range);
