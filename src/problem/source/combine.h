/* Decides whether copies of a source can stand in one program, and what keeps them apart. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GStrv names;  /* declared at file scope; each copy needs its own */
    GStrv macros; /* defined or undefined; each copy must restore them */
} SwtCopyPlan;

/* `definitions` has a #define for each value that a macro can get from outside the source. `varying` names
 * the macros that can differ between copies. Returns false where one copy could change another's meaning. */
bool swt_copy_plan_make(const char *definitions, const char *code, GHashTable *varying, SwtCopyPlan *plan);
