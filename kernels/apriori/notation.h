/* Itemsets and rules as text. An itemset reads {bread,milk}: its names in order, numbers first, with a
 * backslash before each comma, brace and backslash in them. The brace keeps a spreadsheet from taking a name
 * for a formula or a date. */
#pragma once

#include "kernels/apriori/rules.h"

#include <stdio.h>

/* Threads may share one. */
typedef struct SwtNotation SwtNotation;

/* `names` is by item. With `is_csv`, each itemset is a quoted cell. */
SwtNotation *swt_notation_new(const GPtrArray *names, bool is_csv);
void swt_notation_free(SwtNotation *notation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtNotation, swt_notation_free)

/* Appends those of the items that the bits of `positions` pick, of which there must be one. */
void swt_notation_append(const SwtNotation *notation, const uint16_t *items, unsigned size,
                         uint32_t positions, GString *text);

/* CSV: the itemsets with a header, the header of rules, and one rule. */
void swt_notation_write_itemsets(const SwtNotation *notation, const SwtItemsets *itemsets, FILE *stream);
#define SWT_RULES_HEADER "antecedent,consequent,support,confidence,lift\n"
void swt_notation_append_rule(const SwtNotation *notation, const SwtAssociationRule *rule, GString *text);
