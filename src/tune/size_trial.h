/* Verifying one of a run's configurations at another ProblemSize, with the run's workers and builds. */
#pragma once

#include "tune/session.h"
#include "tune/size_search.h"

typedef struct {
    SwtSession *session;
    GPtrArray *passed; /* the entries that were right at the session's size */
    GPtrArray *barred; /* their configurations that failed by themselves at some size, and witness no more */
    bool has_failure;  /* of any configuration by itself */
    bool is_late;      /* the time limit has left a verdict unknown */
    SwtTarget *target; /* what the evaluator has open in place of the session's; or NULL */
} SwtSizeTrials;

void swt_size_trials_init(SwtSizeTrials *trials, SwtSession *session);

/* Gives the evaluator the session's problem again, without its baselines. */
void swt_size_trials_clear(SwtSizeTrials *trials);

/* Nothing is timed or stored. Without a reference kernel, any configuration may be wrong at that size, the
 * default too, so `config` must agree with others that are unlike it. */
SwtSizeVerdict swt_size_trials_verify(SwtSizeTrials *trials, const SwtChoice *config, const double *size,
                                      size_t axes);

/* Writes the session's size. Returns its axes, at most SWT_MOST_AXES; 0 where there are no other sizes. */
size_t swt_size_read(const SwtSession *session, double *size);

enum { SWT_AWKWARD_STEPS = 6 };

/* The same for a size nearby whose extents are odd multiples of small powers of two. Each `kind` below
 * SWT_AWKWARD_STEPS has one such step for all axes; the rest, up to its square, have another for the first
 * axis. An extent that is no multiple of its step stays. */
size_t swt_size_choose_awkward(const SwtSession *session, size_t kind, double *size);

/* NULL where the problem has no such size, it is too large, or its files were edited meanwhile. */
SwtTarget *swt_size_load(const SwtSession *session, const double *size, size_t axes);

/* The first of the entries that the target's conditions and launch rules allow, or NULL. */
SwtEntry *swt_size_first_allowed(const SwtSession *session, const GPtrArray *entries,
                                 const SwtTarget *target);
