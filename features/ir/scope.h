/* The launches that a proof is about. Each size, offset and integer argument is either held at the scenario's
 * value or ranges between bounds. The proof then gathers the hazards: the values at which items may race. */
#pragma once

#include "base/premises.h"
#include "features/ir/item.h"

#include <isl/set.h>

/* How a variable was used in a way that has no linear formula. */
typedef enum {
    SWT_USE_LINEAR,
    SWT_USE_SHARED, /* with another number that all items share */
    SWT_USE_STRIDE, /* with one that differs between items or iterations */
    SWT_USE_NONE,
} SwtUse;

typedef struct {
    gint64 value, least, most;
    bool is_read; /* by a formula of the present proof */
    SwtUse use;   /* the strongest in any proof so far */
} SwtVariable;

typedef struct {
    unsigned dimensions, count;
    SwtVariable *variables; /* numbered as in premises */
    bool is_wide;           /* some variable ranges */
    bool has_strides;       /* the model relates products with a stride to each other */
    GArray *inequalities;   /* gint64, as in premises but with a coefficient for each variable */
    LLVMValueRef suspect;   /* a store for which a proof has failed, or NULL */
} SwtProofScope;

/* Of the scenario alone. */
SwtProofScope *swt_scope_new(LLVMValueRef kernel, const SwtScenario *scenario);
void swt_scope_free(SwtProofScope *scope);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtProofScope, swt_scope_free)

/* Adds the launches at which a set is not empty, or more, to the hazards. False if the scenario is then among
 * them. */
bool swt_scope_exclude(SwtProofScope *scope, isl_set *races);

/* After `prove` has succeeded for the scenario: tries it on wider scopes, and returns the premises of the
 * first that it succeeds for, or else the scenario's, as decimal numbers. NULL if they are too many. */
char *swt_scope_widen(SwtProofScope *scope, bool (*prove)(SwtProofScope *scope, const void *data),
                      const void *data);
