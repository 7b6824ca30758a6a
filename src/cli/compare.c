#include "cli/results.h"
#include "results/comparison.h"

typedef struct {
    SwtFilter filter;
    cJSON *rows;
    GPtrArray *runs; /* one of `rows` for each subject */
} Side;

static void clear_side(Side *side)
{
    cJSON_Delete(side->rows);
    g_clear_pointer(&side->runs, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, clear_side)

/* Keeps the runs of one device or driver: the one of exactly that name, or else the only one. */
static bool narrow_side(Side *side, const char *by, const char *name, GError **error)
{
    const char *chosen = swt_row_text(side->runs->pdata[0], by);
    for (guint index = 0; index < side->runs->len; index++)
        if (g_strcmp0(swt_row_text(side->runs->pdata[index], by), name) == 0)
            chosen = name;
    for (guint index = side->runs->len; index-- > 0;) {
        const char *other = swt_row_text(side->runs->pdata[index], by);
        if (g_strcmp0(other, chosen) == 0)
            continue;
        if (chosen != name)
            return swt_fail(error, SWT_ERROR_INPUT, "'%s' fits both '%s' and '%s'; give more of the name",
                            name, chosen, other);
        g_ptr_array_remove_index(side->runs, index);
    }
    return true;
}

static bool load_side(const SwtQuestion *question, const char *by, const char *name, Side *side,
                      GError **error)
{
    SwtQuestion own = *question;
    own.is_filtered = true;
    if (g_str_equal(by, "device"))
        own.filter.device = name;
    else if (g_str_equal(by, "driver"))
        own.filter.driver = name;
    else if (!swt_question_choose_run(&own, name, error))
        return false;
    side->filter = own.filter;
    if (!(side->rows = swt_question_current(&own, swt_database_runs, error))) {
        g_prefix_error(error, "%s %s: ", by, name);
        return false;
    }
    side->runs = swt_newest_runs(side->rows);
    return own.filter.run || narrow_side(side, by, name, error);
}

static bool agree(const cJSON *left, const cJSON *right, const char *key)
{
    return g_strcmp0(swt_row_text(left, key), swt_row_text(right, key)) == 0;
}

/* Equal for runs that are to be compared. */
static char *pairing_of(const cJSON *run, const char *by)
{
    if (g_str_equal(by, "run"))
        return g_strdup("");
    return g_strjoin("\n", swt_row_text(run, "problem"), swt_row_text(run, "input"),
                     g_str_equal(by, "device") ? "" : swt_row_text(run, "device"), NULL);
}

/* An array of runs for each pairing. */
static GHashTable *group_runs(const Side *side, const char *by)
{
    GHashTable *groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint index = 0; index < side->runs->len; index++) {
        g_autofree char *pairing = pairing_of(side->runs->pdata[index], by);
        if (!g_hash_table_contains(groups, pairing))
            g_hash_table_insert(groups, g_strdup(pairing), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(groups, pairing), side->runs->pdata[index]);
    }
    return groups;
}

static void add_labels(cJSON *row, const cJSON *before, const cJSON *after)
{
    static const char *const keys[] = {"problem", "device", "input"};
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++) {
        const char *key = keys[index];
        g_autofree char *both =
            g_strconcat(swt_row_text(before, key), " -> ", swt_row_text(after, key), NULL);
        swt_json_add_text(row, key, agree(before, after, key) ? swt_row_text(before, key) : both);
    }
    swt_json_add_number(row, "before_run", swt_row_number(before, "run"));
    swt_json_add_number(row, "after_run", swt_row_number(after, "run"));
}

static SwtDataset *load_results(SwtDatabase *database, const Side *side, const cJSON *run, GError **error)
{
    SwtScope scope = swt_scope_of(run, &side->filter);
    return swt_dataset_load(database, &scope, run, false, error);
}

/* Returns the number of regressions, or -1 on failure. */
static int compare_sides(SwtDatabase *database, const Side *before, const Side *after, const char *by,
                         double threshold, cJSON *rows, GError **error)
{
    int regressions = 0;
    g_autoptr(GHashTable) groups = group_runs(after, by);
    for (guint left = 0; left < before->runs->len; left++) {
        g_autofree char *pairing = pairing_of(before->runs->pdata[left], by);
        const GPtrArray *partners = g_hash_table_lookup(groups, pairing);
        for (guint right = 0; partners && right < partners->len; right++) {
            const cJSON *old_run = before->runs->pdata[left], *new_run = partners->pdata[right];
            g_autoptr(SwtDataset) old = load_results(database, before, old_run, error);
            g_autoptr(SwtDataset) new = old ? load_results(database, after, new_run, error) : NULL;
            if (!new)
                return -1;
            cJSON *row = swt_json_append_object(rows);
            add_labels(row, old_run, new_run);
            bool is_regression = swt_compare(old, new, threshold, row);
            if (agree(old_run, new_run, "input"))
                regressions += is_regression;
            else
                cJSON_ReplaceItemInObjectCaseSensitive(row, "verdict", cJSON_CreateString("other input"));
        }
    }
    return regressions;
}

static const SwtColumn columns[] = {
    {"problem", "problem", SWT_SHOW_PLAIN},
    {"device", "device", SWT_SHOW_PLAIN},
    {"input", "input", SWT_SHOW_PLAIN},
    {"before (ms)", "before_ms", SWT_SHOW_NUMBER},
    {"after (ms)", "after_ms", SWT_SHOW_NUMBER},
    {"ratio", "ratio", SWT_SHOW_FACTOR},
    {"shared", "shared", SWT_SHOW_PLAIN},
    {"their ratio", "shared_ratio", SWT_SHOW_FACTOR},
    {"newly failing", "newly_failing", SWT_SHOW_PLAIN},
    {"verdict", "verdict", SWT_SHOW_PLAIN},
    {0},
};

static bool run_compare(SwtInvocation *invocation, GError **error)
{
    g_autofree char *kind = NULL, *threshold = NULL;
    gboolean is_check = false;
    const GOptionEntry options[] = {
        {"by", 0, 0, G_OPTION_ARG_FILENAME, &kind, "What BEFORE and AFTER are (default: run)",
         "run|device|driver"},
        {"threshold", 0, 0, G_OPTION_ARG_FILENAME, &threshold, "The smallest change that counts (default: 5)",
         "PERCENT"},
        {"check", 0, 0, G_OPTION_ARG_NONE, &is_check, "Exit with status 1 when there is a regression", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtQuestion) question = {0};
    double percent = 5;
    if (!swt_question_parse(&question, invocation, SWT_OPTION_FILTERS | SWT_OPTION_WHERE | SWT_OPTION_CSV,
                            options, error) ||
        !swt_option_positive("--threshold", threshold, &percent, error))
        return false;
    const char *by = kind ? kind : "run";
    if (!g_strv_contains((const char *const[]){"run", "device", "driver", NULL}, by))
        return swt_fail(error, SWT_ERROR_INPUT, "--by takes run, device or driver, not '%s'", by);
    g_auto(Side) before = {0}, after = {0};
    if (!load_side(&question, by, invocation->operands[0], &before, error) ||
        !load_side(&question, by, invocation->operands[1], &after, error))
        return false;

    g_autoptr(cJSON) rows = cJSON_CreateArray();
    int regressions = compare_sides(question.database, &before, &after, by, percent / 100, rows, error);
    if (regressions < 0)
        return false;
    if (!rows->child)
        return swt_fail(error, SWT_ERROR_NO_ANSWER, "the two %ss have no problem and input in common", by);
    swt_question_answer(&question, invocation, "comparisons", g_steal_pointer(&rows), columns);
    swt_json_add_number(invocation->json, "regressions", regressions);
    return !is_check || !regressions ||
           swt_fail(error, SWT_ERROR_NO_ANSWER, "%d regression%s", regressions, regressions == 1 ? "" : "s");
}

const SwtCommand swt_compare_command = {
    .name = "compare",
    .operands = "BEFORE AFTER",
    .summary = "Compare two runs, devices or drivers, and flag regressions",
    .example = "swarmtune compare --by driver 570 580 --check",
    .min_operands = 2,
    .max_operands = 2,
    .run = run_compare,
};
