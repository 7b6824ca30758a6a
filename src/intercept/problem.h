/* A sampled launch as a T1 problem. */
#pragma once

#include "intercept/arguments.h"

/* Its paths start from a folder inside the capture. */
cJSON *swt_captured_problem(const SwtLedgerKernel *kernel, const SwtSampledLaunch *launch,
                            const GArray *parameters);
