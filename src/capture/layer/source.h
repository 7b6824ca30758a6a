/* A program as one text that stands alone, so that a hash of it and its options decides what it means. */
#pragma once

#include "capture/layer/shared.h"
#include "problem/source/include.h"

typedef struct {
    const char *name, *text;
} SwtGivenHeader;

typedef struct {
    char *text;    /* with the headers in place of their #include lines */
    char *options; /* without -I and -include, one blank between words */
    char *macros;  /* the names that it defines or undefines, a line for each */
} SwtSource;

/* Reads headers as the driver is about to: from `headers`, beside the including file, in the working
 * directory and in the -I folders. Conditions are left to the compiler, and so is an #include whose file is
 * not found. One with macros becomes a conditional with each header that it may name. `source` must be
 * cleared whatever the outcome. */
SwtObstacle swt_source_flatten(const char *text, const char *options, const SwtGivenHeader *headers,
                               size_t header_count, SwtSource *source);

/* Makes one text of separately compiled units, in which none sees the macros of another. */
SwtObstacle swt_source_link(const SwtSource *const *units, size_t count, const char *options,
                            SwtSource *source);

void swt_source_hash(const SwtSource *source, char hash[SWT_HASH_SIZE]);
void swt_source_clear(SwtSource *source);
