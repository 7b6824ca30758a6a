#include "cli/results.h"
#include "results/page.h"

#include <time.h>

enum {
    LEAST_PAUSE_S = 2,
    PAUSE_FACTOR = 20, /* times what writing took, so that watching hardly disturbs the timing */
    GAP_S = 10,        /* before a command's first run, or between two of them */
};

/* A page that is to refresh may have no search yet. */
static bool write_page(const SwtQuestion *question, const char *output, int refresh_s, guint *count,
                       GError **error)
{
    g_autoptr(cJSON) rows = swt_question_current(question, swt_database_runs, error);
    if (!rows && !(refresh_s && g_error_matches(*error, SWT_ERROR, SWT_ERROR_NO_ANSWER)))
        return false;
    g_clear_error(error);
    g_autoptr(GPtrArray) runs = rows ? swt_newest_runs(rows) : g_ptr_array_new();
    g_autoptr(GString) page = swt_page_write(question->database, &question->filter, runs, refresh_s, error);
    *count = runs->len;
    return page && swt_question_save(question, output, page, error);
}

static bool follow(SwtQuestion *question, const char *output, GError **error)
{
    gint64 patience_us = g_get_monotonic_time() + GAP_S * G_TIME_SPAN_SECOND;
    for (int pause_s = LEAST_PAUSE_S, pass = 0;; pass++) {
        gint64 start_us = g_get_monotonic_time();
        bool is_busy = false;
        if (!swt_database_is_busy(question->database, &question->filter, GAP_S, &is_busy, error))
            return false;
        if (!is_busy && start_us > patience_us)
            return true;
        patience_us = is_busy ? 0 : patience_us;
        if (!write_page(question, output, pause_s, &(guint){0}, error))
            return false;
        if (pass == 0)
            swt_command_note("open %s in a browser; it follows the search until that ends", output);
        question->note = NULL;
        double cpu_s = (double)clock() / CLOCKS_PER_SEC;
        pause_s = MAX(LEAST_PAUSE_S, (int)(PAUSE_FACTOR * cpu_s / (pass + 1)));
        g_usleep(pause_s * G_TIME_SPAN_SECOND);
        if (!swt_question_reopen(question, error))
            return false;
    }
}

static bool run_report(SwtInvocation *invocation, GError **error)
{
    g_autofree char *output = NULL;
    gboolean follows = false;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The page to write", "FILE.html"},
        {"follow", 0, 0, G_OPTION_ARG_NONE, &follows, "Keep the page up to date while a search runs", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtQuestion) question = {0};
    SwtQuestionOptions shared =
        SWT_OPTION_FILTERS | SWT_OPTION_PROBLEM | SWT_OPTION_WHERE | SWT_OPTION_RUN | SWT_OPTION_ALL;
    if (!swt_question_parse(&question, invocation, shared, options, error))
        return false;
    if (!output)
        return swt_fail(error, SWT_ERROR_INPUT, "report needs --output FILE.html");
    guint count = 0;
    if ((follows && !follow(&question, output, error)) || !write_page(&question, output, 0, &count, error))
        return false;
    swt_json_add_text(invocation->json, "output", output);
    swt_json_add_number(invocation->json, "searches", count);
    if (!invocation->wants_json)
        fprintf(stderr, "Wrote %s, with %u search%s.\n", output, count, count == 1 ? "" : "es");
    return true;
}

const SwtCommand swt_report_command = {
    .name = "report",
    .operands = "[PROBLEM]",
    .summary = "Write the results as one HTML page with charts",
    .example = "swarmtune report gemm --output gemm.html",
    .max_operands = 1,
    .run = run_report,
};
