/* Commits a run's steps from a thread of its own, so that the device never waits for the disk. Steps that
 * arrive during one commit share the next. */
#pragma once

#include "db/database.h"

typedef struct SwtRecorder SwtRecorder;

/* Nothing else may use `database` until swt_recorder_finish. */
SwtRecorder *swt_recorder_new(SwtDatabase *database, gint64 run);

/* Copies and queues a step. Fails once a commit has failed. */
bool swt_recorder_add(SwtRecorder *recorder, const SwtRunStep *step, GError **error);

/* Commits what is queued and frees the recorder. */
bool swt_recorder_finish(SwtRecorder *recorder, GError **error);
