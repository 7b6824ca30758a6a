/* Chooses which configurations to try. Does no I/O and reads no clock: a seed and the order of the calls
 * decide every proposal. */
#pragma once

#include "problem/space/space.h"

#define SWT_MAX_OBJECTIVES 6

typedef struct {
    bool failed;                           /* then the rest means nothing */
    double objectives[SWT_MAX_OBJECTIVES]; /* finite, and all minimised */
    double violation;                      /* 0 within the user's limits, else how far outside */
    double cost_ms;                        /* of building and timing it; 0 where not known */
} SwtOutcome;

/* About what a trial takes. Either time may be unknown, or infinite for a failure. */
double swt_trial_cost_ms(double build_ms, double launch_ms);

/* Times of the same kernel on another device or input, or from another search. */
typedef struct {
    SwtChoice *configs; /* `count` configurations, one after another; they need not be valid here */
    double *times;      /* in any one unit; INFINITY for a failure */
    size_t count;
} SwtPrior;

typedef struct {
    const char *strategy;
    guint64 seed;
    size_t objective_count;
    size_t time_objective;  /* the position of run time among the objectives, or SIZE_MAX */
    bool on_processor;      /* the device is a CPU, so what holds for GPUs' work-groups does not apply */
    bool weighs_cost;       /* time is limited, so a gain counts by the second and not by the trial */
    const SwtPrior *priors; /* copied as far as needed */
    size_t prior_count;
} SwtSearchOptions;

typedef struct SwtSearch SwtSearch;

/* `space` must outlive the search. Fails on an unknown strategy, naming the known ones. */
SwtSearch *swt_search_new(SwtSpace *space, const SwtSearchOptions *options, GError **error);
void swt_search_free(SwtSearch *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtSearch, swt_search_free)

/* Proposes a valid configuration that was never proposed, claimed or told. Any number of proposals may be
 * awaiting their outcomes. Returns false only when the space has no such configuration, or, for a search that
 * adapts, only ones that differ from those in inactive parameters alone. */
bool swt_search_ask(SwtSearch *search, SwtChoice *config);

/* Marks a valid configuration of the caller's choice as proposed. Returns false if it already was. */
bool swt_search_claim(SwtSearch *search, const SwtChoice *config);

/* Reports the outcome of a proposed or claimed configuration, once, in any order. */
void swt_search_tell(SwtSearch *search, const SwtChoice *config, const SwtOutcome *outcome);

/* Whether proposals depend on outcomes. If they do, the fewer that await theirs, the better each one is. */
bool swt_search_adapts(const SwtSearch *search);

/* Where builds outrun the device and only time counts, the newest proposal knows most and should go first.
 * This is how often in a row it may, before the oldest gets a turn: that one may be the optimum. */
size_t swt_search_overtaking(const SwtSearch *search);

/* Whether more search is unlikely to pay. Runs without a budget stop on it. Never true for `exhaustive`. */
bool swt_search_settled(SwtSearch *search);
