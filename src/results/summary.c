#include "results/summary.h"

#include "base/text_table.h"
#include "results/effects.h"

enum { EFFECT_SAMPLE = 5000, MOST_FAILURES = 10, MOST_LOG_LINES = 6, MOST_VALUES = 8 };

static void print_field(SwtTextTable *table, const char *heading, const cJSON *run, const char *key,
                        SwtColumnKind kind)
{
    g_autofree char *text = swt_listing_text(cJSON_GetObjectItemCaseSensitive(run, key), kind);
    if (g_str_equal(text, "-") || g_str_equal(text, "") || g_str_equal(text, "[]"))
        return;
    swt_text_table_row(table, heading, text, NULL);
}

static void print_run(const cJSON *run)
{
    static const SwtColumn more[] = {
        {"default (ms)", "default_time_ms", SWT_SHOW_NUMBER},
        {"driver", "driver", SWT_SHOW_PLAIN},
        {"strategy", "strategy", SWT_SHOW_PLAIN},
        {"seed", "seed", SWT_SHOW_PLAIN},
        {"limits", "limits", SWT_SHOW_PLAIN},
        {"file", "path", SWT_SHOW_PLAIN},
        {"answer", "best_config", SWT_SHOW_PLAIN},
        {0},
    };
    g_autoptr(SwtTextTable) table = swt_text_table_new();
    const SwtColumn *const lists[] = {swt_run_columns, more};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (const SwtColumn *column = lists[list]; column->key; column++)
            print_field(table, column->heading, run, column->key, column->kind);
    swt_text_table_print(table, stdout);
}

static void print_section(const char *title, const cJSON *rows, const SwtColumn *columns)
{
    if (rows->child)
        printf("\n%s\n", title);
    swt_listing_print_rows(rows, columns, SWT_LISTING_TABLE, stdout);
}

static void add_line(SwtTextTable *table, const char *indent, const char *text)
{
    swt_text_table_cell(table, "%s%s", indent, text);
    swt_text_table_end_row(table);
}

static void print_failure(const cJSON *failure, bool in_full)
{
    g_autoptr(SwtTextTable) lines = swt_text_table_new();
    const char *phase = swt_row_text(failure, "phase"), *reason = swt_row_text(failure, "reason");
    g_autofree char *title =
        g_strdup_printf("%s x %s (%s): %s", swt_row_text(failure, "count"), swt_row_text(failure, "status"),
                        phase ? phase : "-", reason ? reason : "-");
    g_autofree char *config =
        swt_listing_text(cJSON_GetObjectItemCaseSensitive(failure, "config"), SWT_SHOW_PLAIN);
    add_line(lines, "", title);
    add_line(lines, "    such as ", config);
    const char *text = swt_row_text(failure, "log");
    g_autofree char *log = g_strchomp(g_strdup(text ? text : ""));
    g_auto(GStrv) log_lines = g_strsplit(log, "\n", in_full ? 0 : MOST_LOG_LINES + 1);
    for (guint line = 0; log_lines[line]; line++)
        add_line(lines, "    | ",
                 in_full || line < MOST_LOG_LINES ? log_lines[line] : "... (--full prints it all)");
    swt_text_table_print(lines, stdout);
}

static void print_failures(const cJSON *failures, bool in_full)
{
    if (failures->child)
        puts("\nFailures");
    const cJSON *failure = failures->child;
    for (int count = 0; failure && (in_full || count < MOST_FAILURES); count++, failure = failure->next)
        print_failure(failure, in_full);
    if (failure)
        printf("... and %d more reasons (--full prints them)\n",
               cJSON_GetArraySize(failures) - MOST_FAILURES);
}

static void print_front(const cJSON *run, const cJSON *front)
{
    g_autoptr(cJSON) names = cJSON_Parse(swt_row_text(run, "objectives"));
    if (cJSON_GetArraySize(names) < 2 || !front->child)
        return;
    g_autoptr(SwtTextTable) table = swt_text_table_new();
    for (const cJSON *name = names->child; name; name = name->next)
        swt_text_table_cell(table, "%s", cJSON_IsString(name) ? name->valuestring : "");
    add_line(table, "", "configuration");
    for (const cJSON *point = front->child; point; point = point->next) {
        g_autoptr(cJSON) values = cJSON_Parse(swt_row_text(point, "objectives"));
        for (int index = 0; index < cJSON_GetArraySize(names); index++)
            swt_text_table_cell(table, "%.4g", cJSON_GetNumberValue(cJSON_GetArrayItem(values, index)));
        g_autofree char *config =
            swt_listing_text(cJSON_GetObjectItemCaseSensitive(point, "config"), SWT_SHOW_PLAIN);
        add_line(table, "", config);
    }
    puts("\nPareto front");
    swt_text_table_print(table, stdout);
}

static char *medians_text(const cJSON *values, bool in_full)
{
    GString *text = g_string_new(NULL);
    const cJSON *row = values->child;
    for (int count = 0; row && (in_full || count < MOST_VALUES); count++, row = row->next) {
        g_autofree char *median =
            swt_listing_text(cJSON_GetObjectItemCaseSensitive(row, "median_ms"), SWT_SHOW_NUMBER);
        const char *value = swt_row_text(row, "value");
        g_string_append_printf(text, "%s%s: %s", count ? ", " : "at ", value && *value ? value : "(none)",
                               median);
    }
    return g_string_free(g_string_append(text, row ? ", ..." : ""), false);
}

static void print_effects(cJSON *effects, bool in_full)
{
    static const SwtColumn columns[] = {
        {"parameter", "name", SWT_SHOW_PLAIN},
        {"explains", "importance", SWT_SHOW_PERCENT},
        {"best value", "best_value", SWT_SHOW_PLAIN},
        {"median time (ms) by value", "medians", SWT_SHOW_PLAIN},
        {0},
    };
    for (cJSON *effect = effects->child; effect; effect = effect->next) {
        g_autofree char *medians = medians_text(cJSON_GetObjectItemCaseSensitive(effect, "values"), in_full);
        swt_json_add_text(effect, "medians", medians);
    }
    print_section("Which parameters matter", effects, columns);
}

static const SwtColumn top_columns[] = {
    {"time (ms)", "time_ms", SWT_SHOW_NUMBER},
    {"95% from", "low_ms", SWT_SHOW_NUMBER},
    {"to", "high_ms", SWT_SHOW_NUMBER},
    {"stage", "stage", SWT_SHOW_PLAIN},
    {"metrics", "metrics", SWT_SHOW_METRICS},
    {"configuration", "config", SWT_SHOW_PLAIN},
    {0},
};

static cJSON *attach(cJSON *json, const char *key, cJSON *item)
{
    cJSON_AddItemToObject(json, key, item);
    return item;
}

bool swt_summary_show(const SwtQuestion *question, const char *name, size_t limit, bool in_full, cJSON *json,
                      GError **error)
{
    const cJSON *run = attach(json, "run", swt_question_run(question, name, error));
    if (!run)
        return false;
    SwtDatabase *database = question->database;
    SwtScope scope = {.run = (gint64)swt_row_number(run, "run"),
                      .settings = question->filter.settings,
                      .sample = in_full ? 0 : EFFECT_SAMPLE};
    const cJSON *top =
        attach(json, "top", swt_database_top(database, scope.run, scope.settings, limit, error));
    const cJSON *failures =
        top ? attach(json, "failures", swt_database_failures(database, scope.run, scope.settings, error))
            : NULL;
    const cJSON *front =
        failures ? attach(json, "front", swt_database_front(database, scope.run, scope.settings, error))
                 : NULL;
    g_autoptr(SwtDataset) dataset = front ? swt_dataset_load(database, &scope, run, false, error) : NULL;
    if (!dataset)
        return false;
    cJSON *effects = attach(json, "effects", swt_effects(dataset, NULL));
    swt_json_add_number(json, "effects_from", dataset->results->len);

    if (question->style == SWT_LISTING_CSV)
        swt_listing_print_rows(top, top_columns, SWT_LISTING_CSV, stdout);
    if (question->style != SWT_LISTING_TABLE)
        return true;
    print_run(run);
    print_section("Fastest configurations", top, top_columns);
    print_failures(failures, in_full);
    print_front(run, front);
    print_effects(effects, in_full);
    if (effects->child && dataset->results->len == scope.sample)
        printf("From a sample of %zu trials (--full takes all).\n", scope.sample);
    return true;
}
