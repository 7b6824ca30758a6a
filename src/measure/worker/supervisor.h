/* swarmtune-worker is started as a supervisor, whose child is the worker. A program that uses the engine may
 * ignore SIGCHLD, reap all its children, or end the thread that started one; none of that reaches a worker.
 *
 * On SWT_SUPERVISOR_SOCKET the supervisor sends a greeting, and the worker's wait status once it has ended.
 * It keeps the worker's id from being used again until that socket is shut down. */
#pragma once

#include "config.h"

#include "measure/worker/message.h"

#define SWT_WORKER_PROGRAM "swarmtune-worker"
#define SWT_WORKER_VERSION PACKAGE_VERSION " with messages of format " G_STRINGIFY(SWT_MESSAGE_FORMAT)
#define SWT_SUPERVISOR_SOCKET (SWT_WORKER_SOCKET + 1)

/* The same in every version. */
typedef struct {
    char version[124];
    GPid worker; /* it leads a process group */
} SwtGreeting;

/* Takes the program's words: the folder for builds, and the id of the process that the worker dies with.
 * Returns that folder, in the worker alone. */
const char *swt_supervise(int count, char **words);
