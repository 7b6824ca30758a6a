#include "base/output.h"
#include "cli/execution.h"
#include "kernels/spgemm/job.h"
#include "kernels/spgemm/market.h"

typedef struct {
    gboolean transposes, is_prepared;
    char *precision, *output_path;
} Options;

static void clear_options(Options *options)
{
    g_free(options->precision);
    g_free(options->output_path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

static GStrv list_settings(const Options *options)
{
    GStrv settings = g_environ_setenv(NULL, "transpose", options->transposes ? "yes" : "no", true);
    settings = g_environ_setenv(settings, "prepared", options->is_prepared ? "yes" : "no", true);
    return g_environ_setenv(settings, "precision", options->precision ?: "double", true);
}

static bool write_product(SwtRunner *runner, SwtOutput *output, GError **error)
{
    SwtSpgemm *job = swt_runner_state(runner);
    g_autoptr(SwtSparseMatrix) product = swt_spgemm_download(swt_runner_host(runner), job);
    if (!swt_runner_check(runner, error))
        return false;
    swt_market_write(product, job->is_single, output->stream);
    return swt_output_commit(output, error);
}

static bool run_spgemm(SwtInvocation *invocation, GError **error)
{
    g_auto(Options) options = {0};
    g_auto(SwtExecution) execution = {0};
    const GOptionEntry entries[] = {
        {"transpose", 0, 0, G_OPTION_ARG_NONE, &options.transposes, "Multiply by the transpose of B", NULL},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output_path, "Write the product", "C.mtx"},
        {"precision", 0, 0, G_OPTION_ARG_FILENAME, &options.precision, "Of the arithmetic (default: double)",
         "double|single"},
        {"prepared", 0, 0, G_OPTION_ARG_NONE, &options.is_prepared,
         "Do not time conversions to the method's own format and back", NULL},
        G_OPTION_ENTRY_NULL,
    };
    if (!swt_execution_parse(&execution, invocation, entries, error))
        return false;
    const char *const *inputs = (const char *const *)invocation->operands;
    g_auto(GStrv) settings = list_settings(&options);
    g_auto(SwtOutput) output = {0};
    if (!swt_execution_run(&execution, &swt_spgemm_workload, inputs, (const char *const *)settings, error) ||
        (options.output_path && (!swt_output_open(&output, options.output_path, inputs, error) ||
                                 !write_product(execution.run.runner, &output, error))))
        return false;

    const SwtSpgemm *job = swt_runner_state(execution.run.runner);
    swt_json_add_number(invocation->json, "rows", job->a->rows);
    swt_json_add_number(invocation->json, "columns", job->b->width);
    swt_json_add_number(invocation->json, "nnz", swt_spgemm_entries(job));
    if (!invocation->wants_json) {
        FILE *stream = swt_output_is_piped(&output) ? stderr : stdout;
        fprintf(stream, "%u x %u, %u entries\n", job->a->rows, job->b->width, swt_spgemm_entries(job));
        swt_execution_print(&execution, stream);
    }
    return true;
}

const SwtCommand swt_run_spgemm_command = {
    .name = "run spgemm",
    .operands = "A.mtx [B.mtx]",
    .summary = "Multiply sparse matrices: A B, or A A",
    .example = "swarmtune run spgemm A.mtx --transpose --output C.mtx",
    .min_operands = 1,
    .max_operands = 2,
    .run = run_spgemm,
};
