/* Private to predict/lookup: an open kernel. Only the cache changes after opening. */
#pragma once

#include "predict/lookup/cache.h"
#include "predict/lookup/model.h"

struct SwtTuning {
    SwtModel *model;    /* NULL: every answer is the default */
    const char *reason; /* why it is NULL */
    char *driver;       /* or NULL */
    bool is_outdated;
    bool *has_failed;          /* by configuration, since the model was trained */
    SwtTunedValue *values;     /* by configuration and parameter */
    const char **kernel_names; /* by configuration */

    SwtCache cache;
};
