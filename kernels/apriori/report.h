/* What a run gives its user: the rules, the files of itemsets and rules, and a summary. */
#pragma once

#include "base/json.h"
#include "kernels/apriori/apriori.h"
#include "kernels/apriori/ranking.h"

/* Set the first four, and zero the rest. */
typedef struct {
    const SwtApriori *apriori;            /* after a run */
    const char *itemset_path, *rule_path; /* or NULL */
    const SwtRuleBounds *bounds;          /* NULL to find no rules */

    SwtAprioriRanking rules;
    double listing_ms; /* the part of the mining that only files and rules need */
    bool is_piped;     /* one of the files may be standard output */
} SwtAprioriReport;

/* Finds the rules and writes the files, which must be none of the `inputs`. */
bool swt_apriori_report_make(SwtAprioriReport *report, const char *const *inputs, GError **error);

void swt_apriori_report_add_json(const SwtAprioriReport *report, cJSON *json);
void swt_apriori_report_print(const SwtAprioriReport *report, FILE *stream);
