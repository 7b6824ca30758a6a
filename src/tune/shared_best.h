/* Where searches that run at once, for one input on unlike devices, show each other their best
 * configurations. Times stay behind, since they do not compare. Any thread may use it. */
#pragma once

#include <glib.h>

typedef struct SwtSharedBest SwtSharedBest;

SwtSharedBest *swt_shared_best_new(size_t search_count);
void swt_shared_best_free(SwtSharedBest *shared);

/* Takes over a configuration's key, which replaces that search's earlier one. */
void swt_shared_best_post(SwtSharedBest *shared, size_t search, char *key);

/* Copies of the other searches' keys. */
GStrv swt_shared_best_read(SwtSharedBest *shared, size_t search);
