/* Configurations as features for a Gaussian process, with what generally holds for kernels. */
#pragma once

#include "problem/space/space.h"
#include "search/regression.h"

typedef struct SwtEncoding SwtEncoding;

/* `on_processor` leaves out what is expected of a GPU's work-groups. */
SwtEncoding *swt_encoding_new(const SwtSpace *space, bool on_processor);
void swt_encoding_free(SwtEncoding *encoding);

/* An array of SwtPointFeature. The slopes are those of a score that rises with the run time. */
const GArray *swt_encoding_features(const SwtEncoding *encoding);

void swt_encoding_apply(const SwtEncoding *encoding, const SwtChoice *config, float *features);
