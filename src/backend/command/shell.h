/* Runs a shell command to its end, in a process group that does not outlive the call or this process. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>

enum { SWT_SHELL_FILE_LIMIT = 1 << 30 }; /* the bytes of any file that a command writes */

typedef struct {
    const char *text, *folder;
    char **environment;
    const char *output, *messages; /* files for standard output and error; NULL puts both into `output` */
    double timeout_s;
    double pause_after_s;            /* above 0: it is then stopped until the clock shows another second */
    const atomic_bool *is_cancelled; /* or NULL */
} SwtShellCommand;

typedef struct {
    int status; /* as a shell gives it: 128 and its number for a signal */
    bool is_late;
    double wall_ms, processor_ms;
} SwtShellEnd;

/* Fails when the command cannot be started or is cancelled. */
bool swt_shell_run(const SwtShellCommand *command, SwtShellEnd *end, GError **error);

/* The end of a file that a command wrote, as UTF-8. */
char *swt_shell_log(const char *path);
