/* Joins a problem's source files and what they include into one text. */
#pragma once

#include "problem/snapshot.h"

typedef struct {
    SwtSnapshot *snapshot;
    const char *folder;          /* of the T1 file; other paths are absolute or relative to it */
    const char *const *searched; /* NULL-terminated folders of -I options */
    GHashTable *outside_words;   /* names that options or parameters may define */
    bool is_cuda;                /* a header that is not found is the host's, or is left to the compiler */
} SwtIncludeContext;

typedef struct {
    char *text;         /* with #line marks */
    char *code;         /* without them, so the same wherever the files lie */
    const char **files; /* the real paths of all that was read, which the snapshot owns; NULL-terminated */
} SwtJoinedSource;

/* An include that cannot be followed is an error, or an #error directive where it stands under a condition.
 */
bool swt_include_join(const SwtIncludeContext *context, const char *const *paths, SwtJoinedSource *joined,
                      GError **error);
