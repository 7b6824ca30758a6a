/* Itemsets and rules as text. An itemset reads {bread,milk}: its names in order, numbers first, with a
 * backslash before each comma, brace and backslash in them. The brace keeps a spreadsheet from taking a name
 * for a formula or a date. */
#pragma once

#include "kernels/apriori/rules.h"

#include <stdio.h>

typedef struct SwtNotation SwtNotation;

/* `names` is by item. */
SwtNotation *swt_notation_new(const GPtrArray *names);
void swt_notation_free(SwtNotation *notation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtNotation, swt_notation_free)

/* Those of the items that the bits of `positions` pick. The text lasts until the next call. */
const char *swt_notation_itemset(SwtNotation *notation, const uint16_t *items, unsigned size,
                                 uint32_t positions);

/* CSV: the itemsets with a header, the header of rules, and one rule. */
void swt_notation_write_itemsets(SwtNotation *notation, const SwtItemsets *itemsets, FILE *stream);
#define SWT_RULES_HEADER "antecedent,consequent,support,confidence,lift\n"
void swt_notation_write_rule(SwtNotation *notation, const SwtRule *rule, FILE *stream);
