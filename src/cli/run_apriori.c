#include "cli/text_options.h"
#include "kernels/apriori/report.h"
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
    if (!swt_execution_run(&execution, &swt_apriori_workload, inputs, (const char *const *)settings, error))
        return false;
    SwtAprioriReport report = {
        .apriori = swt_runner_state(execution.run.runner),
        .itemset_path = texts[OUTPUT],
        .rule_path = texts[RULES],
        .bounds = texts[RULES] || texts[MIN_CONFIDENCE] || texts[MAX_CONSEQUENT] ? &bounds : NULL,
    };
    if (!swt_apriori_report_make(&report, inputs, error))
        return false;
    execution.run.time_ms += report.listing_ms;
    cJSON_ReplaceItemInObject(invocation->json, "time_ms", swt_json_number(execution.run.time_ms));
    swt_apriori_report_add_json(&report, invocation->json);
    if (!invocation->wants_json) {
        FILE *stream = report.is_piped ? stderr : stdout;
        swt_apriori_report_print(&report, stream);
        swt_execution_print(&execution, stream);
    }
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
