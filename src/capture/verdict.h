/* What is stored as a captured launch's answer: its own settings, unless another is faster beyond noise. */
#pragma once

#include "tune/session.h"

/* A guide's `refine`: a best configuration whose only merit may be noise gives way to the default. */
bool swt_captured_doubt_best(SwtSession *session, GError **error);

/* Stores the entries of a swt_measure, among which is the default, again as finals with a winner. Its own
 * trials replace no earlier ones, and `best` would list the fastest however small its lead. */
bool swt_captured_store_finals(SwtSession *session, GError **error);

/* swt_measure_task for any problem. A captured launch's stored answer is then judged again beside its own
 * settings, and the new times replace the stored ones. */
bool swt_measure_and_correct_task(SwtSession *session, cJSON *json, const void *options, GError **error);
