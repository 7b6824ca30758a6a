/* The usual tasks of a run (tune/run.h). Each writes the JSON that its command prints, and tells the observer
 * of its result. */
#pragma once

#include "tune/tune.h"

/* `options` is an SwtTuneOptions. The result is the session's `best`, which may be NULL, and `warnings`. */
bool swt_tune_task(SwtSession *session, cJSON *json, const void *options, GError **error);

typedef struct {
    const char *const *configs; /* as swt_config_given takes them; NULL-terminated, or NULL for the default */
    size_t rounds;              /* 0: as many as a few seconds allow */
} SwtMeasureOptions;

/* `options` is an SwtMeasureOptions. The result is the session's `entries`. */
bool swt_measure_task(SwtSession *session, cJSON *json, const void *options, GError **error);

/* `checked_count` is a size_t: how many suggestions to verify, time and store. The result is the session's
 * `advice`. The run's setup should recall the goal, and only read where nothing is checked. */
bool swt_predict_task(SwtSession *session, cJSON *json, const void *checked_count, GError **error);

/* The valid configuration that "A=1,B=2" means: the default, but for what it sets. Free it with g_free. */
SwtChoice *swt_config_given(const SwtProblem *problem, const char *text, GError **error);
