/* What priors say about the configurations of a space. */
#pragma once

#include "search/encoding.h"
#include "search/search.h"

typedef struct SwtTransfer SwtTransfer;

/* Keeps nothing of `priors`. `space` and `encoding` must outlive the result. */
SwtTransfer *swt_transfer_new(SwtSpace *space, const SwtEncoding *encoding, const SwtPrior *priors,
                              size_t prior_count);
void swt_transfer_free(SwtTransfer *transfer);

/* Each source is one prior, or several that were pooled because there were many. */
size_t swt_transfer_source_count(const SwtTransfer *transfer);

/* The sources' fastest valid configurations. */
const GPtrArray *swt_transfer_favourites(const SwtTransfer *transfer);

/* Writes each source's loss for `count` configurations, source by source: 0 for its fastest, rising
 * towards 1. Those that a source has not measured are predicted. */
void swt_transfer_losses(const SwtTransfer *transfer, const SwtChoice *configs, size_t count, float *losses);
