/* What a session has found, as JSON and as remarks. */
#pragma once

#include "base/json.h"
#include "tune/session.h"

/* `config`, `status` and `time_ms`, then what else is known: a failure's phase and reason, other metrics. */
cJSON *swt_entry_json(const SwtSession *session, const SwtEntry *entry);

/* Adds what was tuned where, and every finished entry as "trials". */
void swt_session_add_json(const SwtSession *session, cJSON *json);

/* Adds a T1 problem's build options and launch sizes. Nothing for a workload. */
void swt_launch_add_json(const SwtSession *session, const SwtChoice *config, cJSON *json);

/* Adds a share, rounded to four places. */
void swt_json_add_share(cJSON *json, const char *key, double share);

/* A line for each kind of failure, with how many there were and the first one's configuration and reason. */
char *swt_session_failures(const SwtSession *session);

/* NAN where the default was not timed. */
double swt_session_default_ms(const SwtSession *session);

/* Whether the first suggestion of the session's advice was verified on this input. */
bool swt_advice_is_verified(const SwtSession *session);
