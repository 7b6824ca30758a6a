#include "capture/folder.h"
#include "cli/builds.h"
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

static bool run_capture(SwtInvocation *invocation, GError **error)
{
    gboolean adds = false;
    g_autofree char *folder = NULL, *disk = NULL, *launches = NULL, *build = NULL, *architecture = NULL;
    g_auto(GStrv) other_runs = NULL;
    const GOptionEntry options[] = {
        {"output", 0, 0, G_OPTION_ARG_FILENAME, &folder, "A new or empty folder for the problems", "FOLDER"},
        {"add", 0, 0, G_OPTION_ARG_NONE, &adds, "Add this run to the capture that the folder has", NULL},
        {"disk", 0, 0, G_OPTION_ARG_FILENAME, &disk, "The most that the folder may hold (default: 4096)",
         "MIB"},
        {"launches", 0, 0, G_OPTION_ARG_FILENAME, &launches,
         "The most launches to keep of each kernel (default: 3); 0 only ranks the kernels", "N"},
        {"build", 0, 0, G_OPTION_ARG_FILENAME, &build,
         "Record the compilations of this shell command, which rebuilds the program, in place of kernels",
         "BUILD"},
        {"also", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &other_runs,
         "With --build: a shell command that runs the program on a further input", "RUN"},
        {"arch", 0, 0, G_OPTION_ARG_FILENAME, &architecture,
         "With --build: the value of -march that may be used, or none (default: this machine's instructions)",
         "NAME"},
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
    if (build ? disk || launches || adds : other_runs || architecture)
        return swt_fail(error, SWT_ERROR_INPUT,
                        "--also and --arch go with --build; --add, --disk and --launches do not");
    if (architecture && !g_regex_match_simple("^[\\w.+-]+$", architecture, G_REGEX_RAW, 0))
        return swt_fail(error, SWT_ERROR_INPUT, "--arch takes a value of -march, such as x86-64-v3, or none");
    if (build)
        return swt_builds_capture(
            invocation, &(SwtBuildCapture){build, invocation->operands, other_runs, architecture, folder},
            error);
    SwtCaptureRequest request = {{invocation->operands, invocation->wants_json, .notes = swt_command_notes},
                                 folder,
                                 mebibytes << 20,
                                 launch_count};
    if (!(adds ? swt_capture_add : swt_capture)(&request, &invocation->child_status, invocation->json, error))
        return false;
    if (!invocation->wants_json)
        print_ranking(cJSON_GetObjectItem(invocation->json, "kernels"), folder);
    return true;
}

const SwtCommand swt_capture_command = {
    .name = "capture",
    .operands = "-- COMMAND...",
    .summary = "Run an application, and record its kernels or its build as problems",
    .example = "swarmtune capture --output work -- ./app input.dat",
    .min_operands = 1,
    .max_operands = G_MAXUINT,
    .run = run_capture,
};
