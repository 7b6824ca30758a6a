/* What a run of a command leaves, and its comparison with plain runs. */
#pragma once

#include "base/error.h"

#define SWT_STANDARD_OUTPUT "/standard output" /* no file has these names */
#define SWT_STANDARD_ERROR "/standard error"

typedef struct {
    int status;
    GHashTable *streams; /* GBytes by name */
    double wall_ms;
} SwtOutputs;

SwtOutputs *swt_outputs_new(int status);
void swt_outputs_free(SwtOutputs *outputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtOutputs, swt_outputs_free)

bool swt_outputs_read(SwtOutputs *outputs, const char *name, const char *path, GError **error);

/* In texts, replaces each match, or its first group if it has one, by a word that no other run has. */
void swt_outputs_hide(SwtOutputs *outputs, const GRegex *pattern);

/* Compares with an array of plain runs' SwtOutputs, in all that those agree on: word by word in texts, byte
 * by byte elsewhere, and by whole lines in any order where the number of words varies. Reals may differ by
 * the share `tolerance`, unless it is NAN. Returns the first difference, or NULL. */
char *swt_outputs_compare(const GPtrArray *plain, const SwtOutputs *outputs, double tolerance);

/* Whether plain runs agree on a number, a whole line or a byte of data: on more than the labels of timings.
 */
bool swt_outputs_have_result(const GPtrArray *plain);
