/* The evaluator of one device, in worker processes. On a GPU one worker launches while the others build. On a
 * processor each launches what it built, and the others are stopped while it is timed. */
#pragma once

#include "eval/evaluator.h"

typedef struct SwtPool SwtPool;

/* Starts the first worker and has it list the devices. */
SwtPool *swt_pool_new(GError **error);
void swt_pool_free(SwtPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtPool, swt_pool_free)

/* The same object as an evaluator, and back. NULL stays NULL. */
SwtEvaluator *swt_pool_evaluator(SwtPool *pool);
SwtPool *swt_pool_of(SwtEvaluator *evaluator);

/* An array of SwtDeviceInfo, which the pool owns. */
const GArray *swt_pool_devices(const SwtPool *pool);

/* After opening, and before the first submission: has the first worker answer a request with `records`. */
bool swt_pool_consult(SwtPool *pool, const SwtMessage *request, GArray *records, GError **error);

/* The shortest deadline that a pool would give a phase. */
double swt_pool_least_timeout_s(const SwtEvaluatorSettings *settings, SwtPhase phase);
