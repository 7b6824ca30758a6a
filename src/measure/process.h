/* A worker as a process, in a process group of its own. It dies with this process, whichever thread started
 * it. */
#pragma once

#include "measure/worker/message.h"

typedef struct {
    GPid pid, supervisor; /* see measure/worker/supervisor.h */
    int supervisor_socket;
    int socket; /* -1 once it has ended */
    int output; /* a file with what the worker printed */
} SwtWorkerProcess;

/* Fails when swarmtune-worker is missing, or of another version. */
bool swt_process_start(SwtWorkerProcess *process, const char *folder, GError **error);

/* Signals the worker and the programs that its driver runs. */
void swt_process_signal(const SwtWorkerProcess *process, int number);

/* Kills the worker if it still lives, and says how it ended, as in "signal 11 (Segmentation fault)". Sets
 * `was_killed` to whether that was by a signal that comes from outside a process. */
char *swt_process_end(SwtWorkerProcess *process, bool *was_killed);

/* Kills the worker, and leaves it to a thread to wait until the driver has let it go. */
void swt_process_dismiss(SwtWorkerProcess *process);

/* Whether anyone has stopped it. */
bool swt_process_is_stopped(const SwtWorkerProcess *process);

/* The end of what the worker printed since the last call, or NULL for nothing. */
char *swt_process_take_output(const SwtWorkerProcess *process);
