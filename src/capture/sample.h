/* A launch that the layer sampled. */
#pragma once

#include "base/error.h"
#include "capture/layer/ledger.h"

typedef struct {
    SwtSample *head; /* owns the memory */
    const SwtRegion *regions;
    const SwtSampledArgument *arguments;
    const guint8 *values;
    const char *options;
    double time_ms; /* of all the launches that it stands for */
} SwtSampledLaunch;

/* The kernel's samples, the one that stands for most time first: an array of SwtSampledLaunch that frees
 * them. Their files are removed. */
GArray *swt_samples_take(const SwtLedger *ledger, const SwtLedgerKernel *kernel, GError **error);
