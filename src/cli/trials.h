/* A session's trials, for programs and for people. */
#pragma once

#include "base/json.h"
#include "tune/session.h"

/* `config`, `status` and `time_ms`, then what else is known: a failure's phase and reason, the other metrics.
 */
cJSON *swt_entry_json(const SwtSession *session, const SwtEntry *entry);

/* Adds what was tuned where, and every finished entry as "trials". */
void swt_session_add_json(const SwtSession *session, cJSON *json);

/* A table of the entries' parameters, times and objectives. Parameters with one value are left out. */
void swt_entries_print(const SwtSession *session, const GPtrArray *entries);

/* A line for each kind of failure, with how many there were and the first one's configuration and reason. */
char *swt_session_failures(const SwtSession *session);

/* A T1 problem's build options and launch sizes, as JSON members or as C. Nothing for a workload. */
void swt_launch_add_json(const SwtSession *session, const SwtChoice *config, cJSON *json);
void swt_launch_print(const SwtSession *session, const SwtChoice *config);
