/* A configuration's kernel, built and bound to the problem's buffers. */
#pragma once

#include "measure/worker/buffers.h"
#include "measure/worker/message.h"
#include "problem/launch.h"

/* Builds the program that holds the code of `count` configurations, or the reference kernel's for none.
 * Returns NULL and fails the trial when the compiler refuses it. */
void *swt_candidate_build(const SwtProblem *problem, SwtPrograms *programs, const SwtChoice *configs,
                          size_t count, SwtTrial *trial);

typedef struct {
    SwtLaunch *launch;
    const SwtDevice *device;
    void *kernel;
    SwtLaunchValue *values; /* its arguments, as the back end takes them */
    bool was_launched;
} SwtLoadedKernel;

/* Makes the kernel that `code` and `position` name (see SwtAttemptRequest) ready to launch, and notes its
 * local memory in the trial. Returns false and fails the trial when it cannot run. */
bool swt_candidate_load(SwtLoadedKernel *candidate, const SwtBuffers *buffers, SwtPrograms *programs,
                        SwtPart code, size_t position, SwtTrial *trial, SwtAftermath *aftermath);

void swt_candidate_clear(SwtLoadedKernel *candidate);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtLoadedKernel, swt_candidate_clear)
