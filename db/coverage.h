/* The sizes on which runs have found their leaders right; see predict/lookup/coverage.h. */
#pragma once

#include "db/models.h"

/* `coverage` is JSON: an object of conditions by configuration key. */
bool swt_database_store_coverage(SwtDatabase *database, gint64 run, const char *coverage, GError **error);

/* By configuration key, one condition that holds where that of any of the model's runs does. */
GHashTable *swt_database_coverage(SwtDatabase *database, const SwtModelKey *key, GError **error);
