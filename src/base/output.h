/* Writes a file that is too large to build in memory. It replaces an older one only once it is whole. */
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    char *path, *target;
    char *draft;     /* NULL for a pipe, a device or standard output, which are written directly */
    bool is_unnamed; /* the draft gets its name only once it is whole */
} SwtOutput;

/* Opens a zeroed output. Refuses a path that is one of the `inputs`, a NULL-terminated list. */
bool swt_output_open(SwtOutput *output, const char *path, const char *const *inputs, GError **error);

/* Whether the output may be standard output, which it then has alone. */
static inline bool swt_output_is_piped(const SwtOutput *output)
{
    return output->path && !output->target;
}

/* Puts the file in place, or reports any write that failed. An output that was never opened succeeds. */
bool swt_output_commit(SwtOutput *output, GError **error);

/* Discards what was not committed. */
void swt_output_clear(SwtOutput *output);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtOutput, swt_output_clear)
