/* The evaluator of one device, in worker processes. On a GPU one worker launches while the others build. On a
 * processor each launches what it built, and the others are stopped while it is timed. */
#pragma once

#include "measure/evaluator.h"

typedef struct SwtPool SwtPool;

/* What a pool that is one of several must know of the others. */
typedef struct {
    int arbiter; /* a socket, which the pool takes over, for taking turns; or -1 */
    int wake;    /* a descriptor on which input ends `work`; or -1 */
    size_t core_sharers,
        memory_sharers;   /* among how many pools its cores and the machine's memory are divided */
    const char *language; /* whose devices it lists; NULL for all */
} SwtSurroundings;

/* Start the first worker and have it list the devices. */
SwtPool *swt_pool_new(GError **error);
SwtPool *swt_pool_new_among(SwtSurroundings surroundings, GError **error);
void swt_pool_free(SwtPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtPool, swt_pool_free)

/* The same object as an evaluator. NULL stays NULL. */
SwtEvaluator *swt_pool_evaluator(SwtPool *pool);

/* An array of SwtDeviceInfo, which the pool owns. */
const GArray *swt_pool_devices(const SwtPool *pool);

/* The shortest deadline that a pool would give a phase. */
double swt_pool_least_timeout_s(const SwtEvaluatorSettings *settings, SwtPhase phase);
