#include "results/export_choice.h"

const SwtExportFormat *swt_export_choose_format(const char *name, const char *output, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autofree char *file = g_ascii_strdown(output ? output : "", -1);
    for (const SwtExportFormat *format = swt_export_formats; format->name; format++) {
        if (name ? g_ascii_strcasecmp(name, format->name) == 0
                 : format->ending && g_str_has_suffix(file, format->ending))
            return format;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", format->name);
    }
    if (!name)
        return swt_export_formats;
    g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "--format takes %s or " SWT_HEADER_FORMAT ", not '%s'",
                names->str, name);
    return NULL;
}

/* A file has no room for the names of several problems or devices. */
static bool check_parts(const GPtrArray *runs, const SwtExportFormat *format, GError **error)
{
    static const char *const keys[] = {"problem", "device", "input"};
    g_autoptr(GHashTable) inputs = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint index = 0; index < runs->len; index++) {
        const cJSON *first = runs->pdata[0], *run = runs->pdata[index];
        for (size_t key = 0; key < G_N_ELEMENTS(keys) - (format->takes_many_inputs ? 1 : 0); key++) {
            const char *one = swt_row_text(first, keys[key]), *other = swt_row_text(run, keys[key]);
            if (!g_str_equal(one, other))
                return swt_fail(
                    error, SWT_ERROR_INPUT,
                    "a %s file holds one %s, but there are '%s' and '%s'; choose with --%s or --run",
                    format->name, keys[key], one, other, keys[key]);
        }
        const cJSON *twin = g_hash_table_lookup(inputs, swt_row_text(run, "input"));
        if (twin)
            return swt_fail(
                error, SWT_ERROR_INPUT,
                "runs %s and %s measured different things under the same names; choose with --run",
                swt_row_text(twin, "run"), swt_row_text(run, "run"));
        g_hash_table_insert(inputs, (char *)swt_row_text(run, "input"), (void *)run);
    }
    return true;
}

static void clear_part(void *part)
{
    swt_dataset_free(((SwtExportPart *)part)->dataset);
}

/* Returns the number of results, or 0 on failure. */
static guint write_runs(GString *text, const SwtQuestion *question, const GPtrArray *runs,
                        const SwtExportFormat *format, GError **error)
{
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(SwtExportPart));
    g_array_set_clear_func(parts, clear_part);
    guint count = 0;
    for (guint index = 0; index < runs->len; index++) {
        SwtScope scope = swt_scope_of(runs->pdata[index], &question->filter);
        SwtExportPart part = {runs->pdata[index],
                              swt_dataset_load(question->database, &scope, runs->pdata[index], true, error)};
        if (!part.dataset)
            return 0;
        g_array_append_val(parts, part);
        count += part.dataset->results->len;
    }
    if (count == 0)
        return swt_question_fail_empty(question, "results", error);
    return format->write(text, (const SwtExportPart *)parts->data, parts->len, error) ? count : 0;
}

guint swt_export_results(GString *text, const SwtQuestion *question, const SwtExportFormat *format,
                         GError **error)
{
    g_autoptr(cJSON) rows = swt_question_current(question, swt_database_runs, error);
    g_autoptr(GPtrArray) runs = rows ? swt_newest_runs(rows) : NULL;
    return runs && check_parts(runs, format, error) ? write_runs(text, question, runs, format, error) : 0;
}
