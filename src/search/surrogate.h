/* Rates configurations by what measuring them is expected to gain, from the outcomes so far, the proposals
 * that await theirs, and the priors. Its cost does not grow beyond a few hundred outcomes. */
#pragma once

#include "search/history.h"

typedef struct SwtSurrogate SwtSurrogate;

SwtSurrogate *swt_surrogate_new(SwtHistory *history, const SwtSearchOptions *options);
void swt_surrogate_free(SwtSurrogate *surrogate);

/* The priors' fastest valid configurations. */
const GPtrArray *swt_surrogate_favourites(const SwtSurrogate *surrogate);

/* Notes an outcome, for the next update. */
void swt_surrogate_learn(SwtSurrogate *surrogate, const SwtHistoryEntry *entry);

/* Catches up with the history. `archive` holds the entries to improve on. */
void swt_surrogate_update(SwtSurrogate *surrogate, const GPtrArray *archive);

/* Rates `count` configurations, one after another, as of the last update. More is better. */
void swt_surrogate_rate(const SwtSurrogate *surrogate, const SwtChoice *configs, size_t count,
                        double *ratings);
