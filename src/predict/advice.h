/* The configurations to use for an input, best first, from what the database knows. */
#pragma once

#include "backend/workload/plan.h"
#include "predict/training.h"
#include "problem/problem.h"

typedef struct {
    SwtDatabase *database;
    const SwtSubject *subject;
    const SwtProblem *problem; /* of a workload, only `space` and `start` are read */
    const SwtPlan *plan;       /* a workload's, or NULL */
    size_t count;              /* the most suggestions to make */
    bool borrows;              /* another device's model will do when this one has none */
    bool will_verify;          /* the caller verifies on this input, so no coverage is asked for */
} SwtAdviceRequest;

typedef struct {
    SwtChoice *config;
    double confidence; /* the share of the best speed to expect; 0 where nothing is known */
    double time_ms;    /* NAN unless it was verified on this input */
} SwtSuggestion;

typedef struct {
    SwtOrigin source;    /* of the first suggestion */
    GArray *suggestions; /* each is valid, can be launched, and has not failed; there may be none */
    SwtModel *model;     /* or NULL, and then the rest is not set */
    char *lender;        /* the device whose model it is, if another's */
    bool is_far;
    const SwtModelInput *nearest;
    SwtChoice *nearest_config; /* what taking the nearest input's results would give; or NULL */
} SwtAdvice;

/* Fills a zeroed record. */
bool swt_advice_make(SwtAdvice *advice, const SwtAdviceRequest *request, GError **error);
void swt_advice_clear(SwtAdvice *advice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtAdvice, swt_advice_clear)

static inline const SwtSuggestion *swt_advice_at(const SwtAdvice *advice, size_t place)
{
    return &g_array_index(advice->suggestions, SwtSuggestion, place);
}
