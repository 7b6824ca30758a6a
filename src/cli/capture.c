#include "capture/folder.h"
#include "capture/run.h"
#include "cli/command.h"
#include "results/listing.h"

enum { DEFAULT_MEBIBYTES = 4096, DEFAULT_LAUNCHES = 3, MAX_LAUNCHES = 16 };

static void print_ranking(const cJSON *kernels, const char *folder)
{
    static const SwtColumn columns[] = {
        {"kernel", "name", SWT_SHOW_PLAIN},
        {"share", "share", SWT_SHOW_PERCENT},
        {"time (ms)", "time_ms", SWT_SHOW_NUMBER},
        {"launches", "launches", SWT_SHOW_PLAIN},
        {"captured", "captured", SWT_SHOW_PLAIN},
        {"not captured, since", "not_captured", SWT_SHOW_PLAIN},
        {0},
    };
    g_autoptr(cJSON) rows = cJSON_Duplicate(kernels, true);
    int total = 0;
    for (cJSON *row = rows->child; row; row = row->next) {
        int count = cJSON_GetArraySize(cJSON_GetObjectItem(row, "problems"));
        swt_json_add_number(row, "captured", count);
        total += count;
    }
    swt_listing_print_rows(rows, columns, SWT_LISTING_TABLE, stderr);
    g_autofree char *quoted = g_shell_quote(folder);
    if (total > 0)
        swt_command_note("captured %d launch%s; next: swarmtune tune %s", total, total == 1 ? "" : "es",
                         quoted);
}

static bool record(SwtInvocation *invocation, SwtApplication *run, const char *folder, GError **error)
{
    SwtLedger *ledger = (SwtLedger *)run->shared;
    if (swt_application_has_other_processes(run)) {
        swt_command_note(
            "waiting for the application's other processes; Ctrl-C keeps what is captured so far");
        swt_application_await_other_processes(run);
    }
    if (ledger->kernel_count == 0) {
        swt_capture_discard(ledger);
        return swt_fail(error, SWT_ERROR_NO_ANSWER, "nothing was captured: %s",
                        run->shared->process_count ? "the application launched no kernel"
                                                   : swt_application_not_loaded);
    }
    if (!swt_capture_write(ledger, invocation->operands, invocation->json, error))
        return false;
    if (ledger->unlisted_launches > 0)
        swt_command_note("%" G_GUINT64_FORMAT " launches are left out, of kernels beyond the first %d",
                         ledger->unlisted_launches, SWT_LEDGER_KERNELS);
    if (!invocation->wants_json)
        print_ranking(cJSON_GetObjectItem(invocation->json, "kernels"), folder);
    return true;
}

static bool run_capture(SwtInvocation *invocation, GError **error)
{
    g_autofree char *folder = NULL, *disk = NULL, *launches = NULL;
    const GOptionEntry options[] = {
        {"output", 0, 0, G_OPTION_ARG_FILENAME, &folder, "A new or empty folder for the problems", "FOLDER"},
        {"disk", 0, 0, G_OPTION_ARG_FILENAME, &disk, "The most that the folder may hold (default: 4096)",
         "MIB"},
        {"launches", 0, 0, G_OPTION_ARG_FILENAME, &launches,
         "The most launches to keep of each kernel (default: 3); 0 only ranks the kernels", "N"},
        G_OPTION_ENTRY_NULL,
    };
    guint64 mebibytes = DEFAULT_MEBIBYTES, launch_count = DEFAULT_LAUNCHES;
    if (!swt_command_parse(invocation, options, error) ||
        !swt_option_integer("--disk", disk, 1, G_MAXUINT32, &mebibytes, error) ||
        !swt_option_integer("--launches", launches, 0, MAX_LAUNCHES, &launch_count, error))
        return false;
    if (!folder)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "capture needs --output FOLDER; see 'swarmtune capture --help'");
    g_auto(SwtApplication) run = {0};
    g_autofree char *layer = swt_layer_find(error);
    if (!layer || !swt_application_open(&run, error) ||
        !swt_application_share(&run, SWT_LAYER_CAPTURE, sizeof(SwtLedger), error))
        return false;
    SwtLedger *ledger = (SwtLedger *)run.shared;
    ledger->byte_limit = mebibytes << 20;
    ledger->samples_per_kernel = launch_count;
    if (!swt_capture_open(ledger, folder, error))
        return false;
    if (!swt_application_start(&run, layer, invocation->operands, invocation->wants_json, error)) {
        swt_capture_discard(ledger);
        return false;
    }
    swt_application_finish(&run);
    invocation->child_status = run.status;
    bool is_recorded = record(invocation, &run, folder, error);
    swt_json_add_number(invocation->json, "exit_status", swt_shell_status(run.status));
    return is_recorded;
}

const SwtCommand swt_capture_command = {
    .name = "capture",
    .operands = "-- COMMAND...",
    .summary = "Run an application, and record its kernels as problems",
    .example = "swarmtune capture --output work -- ./app input.dat",
    .min_operands = 1,
    .max_operands = G_MAXUINT,
    .run = run_capture,
};
