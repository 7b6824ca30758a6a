/* The error domain of every module that uses GLib. A message names the file, the place and the cause. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define SWT_ERROR (swt_error_quark())
GQuark swt_error_quark(void);

typedef enum {
    SWT_ERROR_INPUT,       /* bad usage or a bad file */
    SWT_ERROR_NO_ANSWER,   /* no valid configuration, or nothing stored */
    SWT_ERROR_MACHINE,     /* a full disk, a missing device: never a configuration's fault */
    SWT_ERROR_INTERRUPTED, /* the user asked to stop */
} SwtErrorCode;

/* Sets `error` and yields false, for `return swt_fail(error, SWT_ERROR_INPUT, "...", ...);`. */
#define swt_fail(error, code, ...) (g_set_error(error, SWT_ERROR, code, __VA_ARGS__), false)

/* Turns control characters into spaces, so that a message that quotes a file is one line and cannot drive the
 * terminal. */
void swt_blank_controls(char *text);

/* Where warnings and remarks go. Without `show` they are dropped. */
typedef struct {
    void (*show)(const char *text, void *data);
    void *data;
} SwtNotes;

void swt_note(SwtNotes notes, const char *format, ...) G_GNUC_PRINTF(2, 3);
