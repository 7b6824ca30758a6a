#include "base/terminal.h"
#include "cli/results.h"
#include "predict/header.h"
#include "results/export_choice.h"

static bool deliver(SwtInvocation *invocation, const SwtQuestion *question, const char *format,
                    const char *output, const GString *text, guint count, GError **error)
{
    if (count == 0 || (output && !swt_question_save(question, output, text, error)))
        return false;
    swt_json_add_text(invocation->json, "format", format);
    swt_json_add_number(invocation->json, "results", count);
    if (invocation->wants_json)
        swt_json_add_text(invocation->json, output ? "output" : "text", output ? output : text->str);
    else if (output)
        fprintf(stderr, "Wrote %u result%s to %s (%s).\n", count, count == 1 ? "" : "s", output, format);
    else
        fputs(text->str, swt_data_stream(stdout));
    return true;
}

static bool run_export(SwtInvocation *invocation, GError **error)
{
    g_autofree char *format_name = NULL, *output = NULL;
    const GOptionEntry options[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format_name,
         "t4, t4-ktt, kernel-tuner, csv or c-header (default: by the ending .csv or .h, else t4)", "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The file to write (default: standard output)",
         "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(SwtQuestion) question = {0};
    SwtQuestionOptions shared = SWT_OPTION_FILTERS | SWT_OPTION_PROBLEM | SWT_OPTION_WHERE | SWT_OPTION_RUN;
    if (!swt_question_parse(&question, invocation, shared, options, error))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    if (format_name ? g_ascii_strcasecmp(format_name, SWT_HEADER_FORMAT) == 0
                    : output && g_str_has_suffix(output, ".h"))
        return deliver(invocation, &question, SWT_HEADER_FORMAT, output, text,
                       swt_header_write(text, question.database, &question.filter, error), error);
    const SwtExportFormat *format = swt_export_choose_format(format_name, output, error);
    return format && deliver(invocation, &question, format->name, output, text,
                             swt_export_results(text, &question, format, error), error);
}

const SwtCommand swt_export_command = {
    .name = "export",
    .operands = "[PROBLEM]",
    .summary = "Write results as T4, a Kernel Tuner cache, a CSV table or a C header",
    .example = "swarmtune export gemm --size 4096x4096 --format kernel-tuner --output cache.json",
    .max_operands = 1,
    .run = run_export,
};
