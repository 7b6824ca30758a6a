/* The macros of a source that could be tuned, or that it needs from outside. */
#pragma once

#include "problem/source/words.h"

typedef enum {
    SWT_MACRO_FIXED,   /* the source always defines it as an integer */
    SWT_MACRO_TUNABLE, /* it has a default under #ifndef, or none */
    SWT_MACRO_SIZE,    /* not defined, and named like a size of the problem */
    SWT_MACRO_TYPE,    /* not defined, and used as a type */
} SwtMacroRole;

typedef struct {
    char *name;
    SwtMacroRole role;
    gint64 value;    /* its own, or a guess */
    GArray *choices; /* gint64, ascending: the values to try */
} SwtSourceMacro;

/* Those that the directives show, as an array of SwtSourceMacro that frees them. The names in `given` are
 * left out. */
GArray *swt_macros_find(const SwtLexeme *tokens, GHashTable *given);

/* Adds those that clang's `complaints` name. Returns whether there were any. */
bool swt_macros_add_missing(GArray *macros, const char *complaints);

/* Whether they name a function that is called and not declared. */
bool swt_macros_lack_function(const char *complaints);

bool swt_name_matches(const char *name, const char *pattern);

/* Patterns for swt_name_matches. */
#define SWT_SIZE_NAMES "^([mnk]|n[ijkxyz]|n?_?(rows|cols|columns)|width|height|depth|size|length|count|dim)$"
#define SWT_GROUP_NAMES "block|group|^wg|_wg|threads|local_?(size|[xyz]$)|^l[sw]s?_?[xyz]?$"
#define SWT_TILE_NAMES "tile|^ts$|^bs$"
