/* A problem's CommandSpecification: shell commands that build and run any program. */
#pragma once

#include "base/error.h"

#define SWT_COMMAND_LANGUAGE "Command"
#define SWT_CACHE_VARIABLE "SWARMTUNE_BUILD_CACHE" /* a folder that all builds of a run share */

typedef struct {
    const char *name; /* in the commands' folder; a folder's ends in a slash */
    const char *path; /* where a file is read from */
    bool is_executable;
    bool is_source; /* the build gets it too */
} SwtCommandFile;

typedef struct SwtCommands {
    const char *build;           /* or NULL */
    const char *measure;         /* prints named metrics as JSON; or NULL */
    const char *const *runs;     /* one for each input; NULL-terminated */
    const SwtCommandFile *files; /* up to one without a name */
    const char *ignored;         /* a pattern for output that is not compared, or NULL */
    const char *time_pattern;    /* its first group is the time that a run prints, or NULL */
    double time_unit_ms;
    bool counts_processor_time;
} SwtCommands;

/* Output is matched as bytes, and ^ and $ match at each line. */
static inline GRegex *swt_output_pattern(const char *text, GError **error)
{
    return g_regex_new(text, G_REGEX_RAW | G_REGEX_MULTILINE, 0, error);
}
