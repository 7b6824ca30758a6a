/* Running an application under the layer. */
#pragma once

#include "base/error.h"
#include "capture/layer/shared.h"

#include <signal.h>

typedef struct {
    char *token;
    int descriptor;
    SwtShared *shared; /* the start of the shared memory, or NULL */
    size_t bytes;
    pid_t child;
    sigset_t earlier_mask;
    int status; /* as waitpid gives it */
} SwtApplication;

/* The path of the layer that belongs to this program, built or installed. */
char *swt_layer_find(GError **error);

bool swt_application_open(SwtApplication *run, GError **error);

/* Extends the memory that is shared with the layer to `bytes`, with zeros, before the application is started
 * or after. */
bool swt_application_share(SwtApplication *run, SwtLayerMode mode, size_t bytes, GError **error);

/* The value of SWT_SHARED_VARIABLE that leads the layer to the memory. */
char *swt_application_address(const SwtApplication *run);

typedef struct {
    char *const *words;
    bool yields_output; /* its standard output goes to standard error */
    SwtNotes notes;
    const char *layer; /* NULL for the one that belongs to this program */
    int output;        /* unless 0, a file that is emptied and gets its output; it then has no input, and its
                          messages are dropped */
    bool is_alone;     /* it runs without the layer */
} SwtApplicationCommand;

/* Starts the command, whose layer waits for swt_application_finish. */
bool swt_application_start(SwtApplication *run, const SwtApplicationCommand *command, GError **error);

/* Hands over the memory and waits for the command to end, passing on the signals that this process is sent.
 */
void swt_application_finish(SwtApplication *run);

/* Whether a process that loaded the layer outlives the command. */
bool swt_application_has_other_processes(const SwtApplication *run);

/* Waits for those, or for a signal. */
void swt_application_await_other_processes(const SwtApplication *run);

/* What to tell a user whose application never loaded the layer. */
extern const char swt_application_not_loaded[];

/* The number that a shell gives for a status of waitpid. */
int swt_shell_status(int status);

/* Lets the signal that ended a child end this process too. Otherwise returns the number to exit with. */
int swt_imitate_status(int status);

void swt_application_clear(SwtApplication *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtApplication, swt_application_clear)
