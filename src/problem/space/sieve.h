/* Meets in the middle on a rule that equates sums of terms with one parameter each, perhaps under a modulus,
 * as
 * `(3*a + 7*b*b + c) % 1009 == 5` does. It knows which totals the last levels of a walk can make up, and so
 * rejects hopeless choices long before the rule can be evaluated. What it passes must still be checked. */
#pragma once

#include "problem/space/rules.h"

typedef struct SwtSieve SwtSieve;

/* For a walk of `depth` levels with these parameters. NULL when the rule has another form or is too small. */
SwtSieve *swt_sieve_new(SwtRules *rules, const SwtRule *rule, const guint *order, size_t depth);
void swt_sieve_free(SwtSieve *sieve);

/* Takes a level's choice, once those above it are taken. False when the rule can no longer hold. */
bool swt_sieve_passes(SwtSieve *sieve, size_t level, SwtChoice choice);
