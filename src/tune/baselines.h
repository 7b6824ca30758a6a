/* Which configuration the others are compared with, and which results may therefore be called verified. The
 * choice follows from the problem, never from what a run happens to try first. */
#pragma once

#include "tune/session.h"

bool swt_config_is_default(const SwtProblem *problem, const SwtChoice *config);

/* Whether `config` must give the default's output: it has the default's values under BaselinePer. */
bool swt_session_in_default_class(const SwtSession *session, const SwtChoice *config);

/* A few valid configurations of the default's class whose launch fits the device: the default, if it is one,
 * then the nearest to it. The first of them that works is the baseline. The array frees them. */
GPtrArray *swt_baseline_choices(const SwtSession *session);

/* What the stored trials say of the baseline of the default's class. */
typedef enum {
    SWT_BASELINE_KNOWN,   /* it is the default or has run, and the stored verdicts stand */
    SWT_BASELINE_UNTRIED, /* they were reached without it */
    SWT_BASELINE_ANY,     /* a reference decides, or all choices fail: any right configuration will do */
} SwtBaselineKnowledge;

/* Gives the evaluator that baseline, if it has a stored time. */
SwtBaselineKnowledge swt_baseline_recall(SwtSession *session);

/* The finished entry that the default's class was compared with; NULL where a reference decides. */
SwtEntry *swt_session_baseline(const SwtSession *session);

/* Whether `config` has succeeded, in this run or in one that the session has recalled, and was compared with
 * a reference or the baseline of the default's class. That baseline itself needs another to agree with it. */
bool swt_session_is_verified(const SwtSession *session, const SwtChoice *config);
