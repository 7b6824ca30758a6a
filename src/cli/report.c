#include "cli/results.h"
#include "results/page.h"

static bool run_report(SwtInvocation *invocation, GError **error)
{
    g_autofree char *output = NULL;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The page to write", "FILE.html"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtQuestion) question = {0};
    SwtQuestionOptions shared =
        SWT_OPTION_FILTERS | SWT_OPTION_PROBLEM | SWT_OPTION_WHERE | SWT_OPTION_RUN | SWT_OPTION_ALL;
    if (!swt_question_parse(&question, invocation, shared, options, error))
        return false;
    if (!output)
        return swt_fail(error, SWT_ERROR_INPUT, "report needs --output FILE.html");
    g_autoptr(cJSON) rows = swt_question_current(&question, swt_database_runs, error);
    if (!rows)
        return false;
    g_autoptr(GPtrArray) runs = swt_newest_runs(rows);
    g_autoptr(GString) page = swt_page_write(question.database, &question.filter, runs, error);
    if (!page || !swt_question_save(&question, output, page, error))
        return false;
    swt_json_add_text(invocation->json, "output", output);
    swt_json_add_number(invocation->json, "searches", runs->len);
    if (!invocation->wants_json)
        fprintf(stderr, "Wrote %s, with %u search%s.\n", output, runs->len, runs->len == 1 ? "" : "es");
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
