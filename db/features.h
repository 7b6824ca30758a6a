/* Stored features of kernels and devices. */
#pragma once

#include "base/feature_list.h"
#include "db/database.h"

/* Whose features they are. The subject's `kernel_name` and `method_key` are not read; a bare kernel has no
 * device. */
typedef struct {
    SwtSubject subject;
    const char *config;       /* a key */
    bool code_follows_device; /* then static features belong to the device too */
} SwtFeatureOwner;

/* Replaces the stored features of each kind of which any are known. */
bool swt_database_put_features(SwtDatabase *database, const SwtFeatureOwner *owner,
                               const SwtFeatures *features, GError **error);

/* Sets the features of a kind that are stored under the present version of the list, and leaves the others.
 */
bool swt_database_get_features(SwtDatabase *database, const SwtFeatureOwner *owner, SwtFeatureKind kind,
                               SwtFeatures *features, GError **error);
