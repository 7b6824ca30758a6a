/* A session's trials, for people. */
#pragma once

#include "tune/result.h"

/* A table of the entries' times, objectives and active parameters, numbered from 1, that fits the terminal.
 * Parameters with one value are left out. */
void swt_entries_print(const SwtSession *session, const GPtrArray *entries);

/* A T1 problem's build options and launch sizes, as C. Nothing for a workload. */
void swt_launch_print(const SwtSession *session, const SwtChoice *config);
