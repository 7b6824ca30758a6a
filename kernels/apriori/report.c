#include "kernels/apriori/report.h"

#include "base/output.h"
#include "base/text_table.h"

bool swt_apriori_report_make(SwtAprioriReport *report, const char *const *inputs, GError **error)
{
    const SwtApriori *apriori = report->apriori;
    g_auto(SwtOutput) itemset_file = {0}, rule_file = {0};
    if ((report->itemset_path && !swt_output_open(&itemset_file, report->itemset_path, inputs, error)) ||
        (report->rule_path && !swt_output_open(&rule_file, report->rule_path, inputs, error)))
        return false;
    if (rule_file.target && g_strcmp0(rule_file.target, itemset_file.target) == 0)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: --output and --rules need a file each", rule_file.path);
    report->is_piped = swt_output_is_piped(&itemset_file) || swt_output_is_piped(&rule_file);

    g_auto(SwtItemsets) itemsets = {0};
    if (report->bounds || itemset_file.stream) {
        gint64 start = g_get_monotonic_time();
        swt_condensed_list(&apriori->mined.condensed, apriori->task.max_size, &itemsets);
        report->listing_ms = (double)(g_get_monotonic_time() - start) / 1000;
    }
    g_autoptr(SwtNotation) notation = swt_notation_new(apriori->task.names, true);
    if (report->bounds)
        report->rules =
            swt_rank_rules(&itemsets, *report->bounds, apriori->task.limit, notation, rule_file.stream);
    if (report->rules.total > apriori->task.limit)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s: there are more than %zu rules; raise --min-confidence or --min-support, lower "
                        "--max-consequent or raise --limit",
                        apriori->task.path, apriori->task.limit);
    if (itemset_file.stream)
        swt_notation_write_itemsets(notation, &itemsets, itemset_file.stream);
    return swt_output_commit(&itemset_file, error) && swt_output_commit(&rule_file, error);
}

static double total_of(const SwtTally *tally)
{
    double total = 0;
    for (unsigned size = 1; size < SWT_ITEMSET_LEVELS; size++)
        total += tally->counts[size];
    return total;
}

void swt_apriori_report_add_json(const SwtAprioriReport *report, cJSON *json)
{
    const SwtApriori *apriori = report->apriori;
    const SwtTally *tally = &apriori->mined.tally;
    cJSON *counts = cJSON_AddArrayToObject(json, "by_size"),
          *sums = cJSON_AddArrayToObject(json, "support_sum_by_size");
    for (unsigned size = 1; size < SWT_ITEMSET_LEVELS && tally->counts[size] > 0; size++) {
        cJSON_AddItemToArray(counts, swt_json_number(tally->counts[size]));
        cJSON_AddItemToArray(sums, swt_json_number(tally->support_sums[size]));
    }
    swt_json_add_number(json, "itemsets", total_of(tally));
    swt_json_add_number(json, "listing_ms", report->listing_ms);
    swt_json_add_number(json, "transactions", apriori->task.transaction_count);
    swt_json_add_number(json, "min_support", apriori->task.min_support);
    swt_json_add_number(json, "prepare_ms", apriori->task.prepare_ms);
    cJSON *intersections = cJSON_AddObjectToObject(json, "intersections");
    swt_json_add_number(intersections, "count", (double)apriori->mined.intersections.count);
    swt_json_add_number(intersections, "bytes", apriori->mined.intersections.bytes);
    swt_json_add_number(intersections, "time_ms", apriori->mined.intersections.ms);
    if (report->bounds)
        swt_json_add_number(json, "rules", (double)report->rules.total);
}

static void print_ranking(const SwtAprioriRanking *ranking, const SwtApriori *apriori, const char *heading,
                          FILE *stream)
{
    if (!ranking->length)
        return;
    bool are_rules = ranking->entries->rule.consequent;
    g_autoptr(SwtNotation) notation = swt_notation_new(apriori->task.names, false);
    g_autoptr(SwtTextTable) table = swt_text_table_new();
    if (are_rules)
        swt_text_table_row(table, "Support", "Confidence", "Lift", heading, NULL);
    else
        swt_text_table_row(table, "Support", heading, NULL);
    for (size_t place = 0; place < ranking->length; place++) {
        const SwtAssociationRule *rule = &ranking->entries[place].rule;
        g_autoptr(GString) text = g_string_new(NULL);
        swt_notation_append(notation, rule->items, rule->size, ~rule->consequent, text);
        swt_text_table_cell(table, "%u", rule->support);
        if (are_rules) {
            swt_text_table_cell(table, "%.3f", rule->confidence);
            swt_text_table_cell(table, "%.3f", rule->lift);
            swt_notation_append(notation, rule->items, rule->size, rule->consequent,
                                g_string_append(text, " => "));
        }
        swt_text_table_cell(table, "%s", text->str);
        swt_text_table_end_row(table);
    }
    fputc('\n', stream);
    swt_text_table_print(table, stream);
}

void swt_apriori_report_print(const SwtAprioriReport *report, FILE *stream)
{
    const SwtApriori *apriori = report->apriori;
    const SwtTally *tally = &apriori->mined.tally;
    fprintf(stream, "Transactions: %u\nMin. support: %u\nItemsets:     %.0f\n",
            apriori->task.transaction_count, apriori->task.min_support, total_of(tally));
    for (unsigned size = 1; size < SWT_ITEMSET_LEVELS && tally->counts[size] > 0; size++)
        fprintf(stream, "  of size %-3u %.0f\n", size, tally->counts[size]);
    g_auto(SwtItemsets) small = {0}; /* an itemset ranks below all its subsets */
    swt_condensed_list(&apriori->mined.condensed,
                       MIN(g_bit_storage(SWT_RANKING_LENGTH), apriori->task.max_size), &small);
    SwtAprioriRanking ranking = swt_rank_itemsets(&small);
    print_ranking(&ranking, apriori, "Most frequent itemsets", stream);
    if (report->bounds)
        fprintf(stream, "\nRules:        %zu\n", report->rules.total);
    print_ranking(&report->rules, apriori, "Rules of the highest lift", stream);
    fputc('\n', stream);
}
