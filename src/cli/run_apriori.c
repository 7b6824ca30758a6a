#include "base/output.h"
#include "base/text_table.h"
#include "cli/text_options.h"
#include "kernels/apriori/apriori.h"
#include "kernels/apriori/ranking.h"
#include "kernels/setting.h"

/* The first options are the workload's settings of the same names. */
enum { SETTING_COUNT = 10, OUTPUT = SETTING_COUNT, RULES, MIN_CONFIDENCE, MAX_CONSEQUENT, OPTION_COUNT };

static const SwtTextOption OPTIONS[OPTION_COUNT] = {
    {"min-support", "N, 0.05 or 5%", "Transactions that must hold an itemset (default: keeps 20 items)"},
    {"max-size", "N", "Items in the largest itemsets"},
    {"limit", "N", "Refuse more itemsets or rules (default: 10000000)"},
    {"memory", "MiB", "Device memory for bitmaps and batches (default: 1024)"},
    {"separator", "MARK", "Between items: space, tab or a mark (default: as the file shows)"},
    {"skip-lines", "N", "Lines of heading to leave out"},
    {"letter-case", "keep|ignore", "Whether it tells items apart"},
    {"basket-column", "NAME", "In a table with a row for each item: the column of baskets"},
    {"item-column", "NAME", "And the column of items"},
    {"form", "any|baskets", "With baskets, every cell is an item (default: as the file shows)"},
    {"output", "FILE", "Write the itemsets as CSV"},
    {"rules", "FILE", "Write association rules as CSV"},
    {"min-confidence", "0.8 or 80%", "Find the rules that reach it (default with --rules: 80%)"},
    {"max-consequent", "N", "Items that a rule may conclude (default: any number)"},
};

static bool parse_rule_bounds(char *const *texts, SwtRuleBounds *bounds, GError **error)
{
    const char *text = texts[MIN_CONFIDENCE] ?: "80%";
    if (!swt_parse_share(text, &bounds->min_confidence))
        return swt_fail(error, SWT_ERROR_INPUT,
                        "--min-confidence must be from 0 to 1, or from 0%% to 100%%, not '%s'", text);
    guint64 most = SWT_ITEMSET_LEVELS;
    bool is_valid = swt_option_integer("--max-consequent", texts[MAX_CONSEQUENT], 1, INT32_MAX, &most, error);
    bounds->max_consequent = most;
    return is_valid;
}

static void add_json(cJSON *json, const SwtApriori *apriori)
{
    const SwtItemsets *itemsets = &apriori->mined.itemsets;
    cJSON *counts = cJSON_AddArrayToObject(json, "by_size"),
          *sums = cJSON_AddArrayToObject(json, "support_sum_by_size");
    for (unsigned size = 1; size <= swt_itemsets_max_size(itemsets); size++) {
        const SwtItemsetLevel *level = &itemsets->levels[size];
        uint64_t sum = 0;
        for (size_t index = 0; index < level->count; index++)
            sum += level->sets[index].support;
        cJSON_AddItemToArray(counts, swt_json_number((double)level->count));
        cJSON_AddItemToArray(sums, swt_json_number((double)sum));
    }
    swt_json_add_number(json, "itemsets", (double)itemsets->count);
    swt_json_add_number(json, "transactions", apriori->task.transaction_count);
    swt_json_add_number(json, "min_support", apriori->task.min_support);
    swt_json_add_number(json, "prepare_ms", apriori->task.prepare_ms);
    cJSON *intersections = cJSON_AddObjectToObject(json, "intersections");
    swt_json_add_number(intersections, "count", (double)apriori->mined.intersections.count);
    swt_json_add_number(intersections, "bytes", apriori->mined.intersections.bytes);
    swt_json_add_number(intersections, "time_ms", apriori->mined.intersections.ms);
}

static void print_ranking(const SwtRanking *ranking, const SwtApriori *apriori, const char *heading,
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
        const SwtRule *rule = &ranking->entries[place].rule;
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

static void print_itemsets(const SwtApriori *apriori, FILE *stream)
{
    const SwtItemsets *itemsets = &apriori->mined.itemsets;
    fprintf(stream, "Transactions: %u\nMin. support: %u\nItemsets:     %zu\n",
            apriori->task.transaction_count, apriori->task.min_support, itemsets->count);
    for (unsigned size = 1; size <= swt_itemsets_max_size(itemsets); size++)
        fprintf(stream, "  of size %-3u %zu\n", size, itemsets->levels[size].count);
    SwtRanking ranking = swt_rank_itemsets(itemsets);
    print_ranking(&ranking, apriori, "Most frequent itemsets", stream);
}

static bool run_apriori(SwtInvocation *invocation, GError **error)
{
    g_auto(SwtExecution) execution = {0};
    g_autoptr(GPtrArray) parsed =
        swt_text_options_parse(&execution, invocation, OPTIONS, OPTION_COUNT, NULL, error);
    char *const *texts = parsed ? (char **)parsed->pdata : NULL;
    SwtRuleBounds bounds = {0};
    if (!parsed || !parse_rule_bounds(texts, &bounds, error))
        return false;
    const char *const *inputs = (const char *const *)invocation->operands;
    g_auto(GStrv) settings = swt_text_options_settings(OPTIONS, texts, SETTING_COUNT);
    g_auto(SwtOutput) itemset_file = {0}, rule_file = {0};
    if (!swt_execution_run(&execution, &swt_apriori_workload, inputs, (const char *const *)settings, error) ||
        (texts[OUTPUT] && !swt_output_open(&itemset_file, texts[OUTPUT], inputs, error)) ||
        (texts[RULES] && !swt_output_open(&rule_file, texts[RULES], inputs, error)))
        return false;
    if (rule_file.target && g_strcmp0(rule_file.target, itemset_file.target) == 0)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: --output and --rules need a file each", rule_file.path);

    const SwtApriori *apriori = swt_runner_state(execution.runner);
    g_autoptr(SwtNotation) notation = swt_notation_new(apriori->task.names, true);
    bool wants_rules = texts[RULES] || texts[MIN_CONFIDENCE] || texts[MAX_CONSEQUENT];
    SwtRanking rules = {0};
    if (wants_rules)
        rules =
            swt_rank_rules(&apriori->mined.itemsets, bounds, apriori->task.limit, notation, rule_file.stream);
    if (rules.total > apriori->task.limit)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s: there are more than %zu rules; raise --min-confidence or --min-support, lower "
                        "--max-consequent or raise --limit",
                        apriori->task.path, apriori->task.limit);
    if (itemset_file.stream)
        swt_notation_write_itemsets(notation, &apriori->mined.itemsets, itemset_file.stream);
    if (!swt_output_commit(&itemset_file, error) || !swt_output_commit(&rule_file, error))
        return false;

    add_json(invocation->json, apriori);
    if (wants_rules)
        swt_json_add_number(invocation->json, "rules", (double)rules.total);
    if (invocation->wants_json)
        return true;
    FILE *stream = swt_output_is_piped(&itemset_file) || swt_output_is_piped(&rule_file) ? stderr : stdout;
    print_itemsets(apriori, stream);
    if (wants_rules)
        fprintf(stream, "\nRules:        %zu\n", rules.total);
    print_ranking(&rules, apriori, "Rules of the highest lift", stream);
    fputc('\n', stream);
    swt_execution_print(&execution, stream);
    return true;
}

const SwtCommand swt_run_apriori_command = {
    .name = "run apriori",
    .operands = "FILE",
    .summary = "Find frequent itemsets and association rules",
    .example = "swarmtune run apriori baskets.csv --min-support 1% --output itemsets.csv --rules rules.csv",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_apriori,
};
