#include "capture/prove.h"
#include "cli/builds.h"
#include "db/query.h"
#include "results/listing.h"

enum { USUAL_ROUNDS = 5, MAX_ROUNDS = 1000 };

static void print_explanation(const cJSON *json)
{
    static const SwtColumn changes[] = {
        {"changed", "kernel", SWT_SHOW_PLAIN},
        {"launches", "launches", SWT_SHOW_PLAIN},
        {"setting", "source", SWT_SHOW_PLAIN},
        {"at size", "tuned_size", SWT_SHOW_PLAIN},
        {"own group", "own_group", SWT_SHOW_PLAIN},
        {"group", "group", SWT_SHOW_PLAIN},
        {"speed-up", "speedup", SWT_SHOW_FACTOR},
        {"flags", "flags", SWT_SHOW_PLAIN},
        {0},
    };
    static const SwtColumn restraints[] = {
        {"unchanged", "kernel", SWT_SHOW_PLAIN},
        {"launches", "launches", SWT_SHOW_PLAIN},
        {"since", "reason", SWT_SHOW_PLAIN},
        {0},
    };
    const cJSON *changed = cJSON_GetObjectItem(json, "changed"),
                *unchanged = cJSON_GetObjectItem(json, "unchanged");
    if (changed->child)
        swt_listing_print_rows(changed, changes, SWT_LISTING_TABLE, stderr);
    if (unchanged->child)
        swt_listing_print_rows(unchanged, restraints, SWT_LISTING_TABLE, stderr);
    if (!changed->child)
        swt_command_note(
            "no launch was changed%s",
            unchanged->child ? "" : ": no faster setting that this mode allows is stored for its kernels");
}

/* The options of both commands, after a command's `own`. */
static bool parse_request(SwtInvocation *invocation, const GOptionEntry *own, SwtApplyRequest *request,
                          GStrv *vouched, GError **error)
{
    g_autofree char *shapes_word = NULL, *flags_word = NULL;
    const GOptionEntry options[] = {
        {"shapes", 0, 0, G_OPTION_ARG_FILENAME, &shapes_word,
         "Kernels whose work-group may change: proven (the default; it cannot change results) or checked "
         "(on the captured data only)",
         "LEVEL"},
        {"vouch", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, vouched,
         "A kernel whose results you know not to depend on the work-group, at any size", "KERNEL"},
        {"flags", 0, 0, G_OPTION_ARG_FILENAME, &flags_word,
         "The build flags to use: none, safe (the default; they keep results) or fast", "LEVEL"},
        {"always-build", 0, 0, G_OPTION_ARG_NONE, &request->always_builds,
         "Use a kernel's flags from its first launch, even if their build costs more than it saves", NULL},
        G_OPTION_ENTRY_NULL,
    };
    if (!swt_command_parse_both(invocation, own, options, error) ||
        !swt_shapes_parse(shapes_word, &request->mode.shapes, error) ||
        !swt_flags_option(flags_word, &request->mode.flags, error))
        return false;
    const char *first = invocation->operands[0];
    g_autofree char *program = g_find_program_in_path(first);
    if (!program && g_file_test(first, G_FILE_TEST_IS_DIR))
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s is a folder; leave it out, as %s finds the settings in the database", first,
                        invocation->command->name);
    request->mode.vouched = *vouched;
    request->command =
        (SwtApplicationCommand){invocation->operands, invocation->wants_json, .notes = swt_command_notes};
    request->database_path = invocation->database_path;
    return true;
}

static bool run_apply(SwtInvocation *invocation, GError **error)
{
    SwtApplyRequest request = {0};
    g_auto(GStrv) vouched = NULL;
    gboolean explains = false;
    const GOptionEntry options[] = {
        {"explain", 0, 0, G_OPTION_ARG_NONE, &explains, "Print what was changed, and why the rest was not",
         NULL},
        G_OPTION_ENTRY_NULL,
    };
    if (!parse_request(invocation, options, &request, &vouched, error))
        return false;
    request.explains = explains || invocation->wants_json;
    bool was_loaded = false;
    g_autofree char *log = NULL;
    bool has_run = swt_builds_apply(invocation, request.mode.flags, &log, error) &&
                   swt_apply(&request, &invocation->child_status, &was_loaded, invocation->json, error);
    bool has_compiled = log && swt_builds_report(invocation, log) > 0;
    if (!has_run || (has_compiled && !was_loaded))
        return has_run;
    if (!was_loaded && log)
        swt_command_note("nothing was changed: no tuned file was compiled; rebuild all, as `make -B` does");
    else if (!was_loaded)
        swt_command_note("nothing was changed: %s", swt_application_not_loaded);
    else if (explains)
        print_explanation(invocation->json);
    return true;
}

const SwtCommand swt_apply_command = {
    .name = "apply",
    .operands = "-- COMMAND...",
    .summary = "Run an application or a build with its stored settings",
    .example = "swarmtune apply --explain -- ./app input.dat",
    .min_operands = 1,
    .max_operands = G_MAXUINT,
    .run = run_apply,
};

static void print_proof(const cJSON *json)
{
    static const SwtColumn results[] = {
        {"result", "name", SWT_SHOW_PLAIN}, {"when tuned", "verdict", SWT_SHOW_PLAIN}, {0}};
    static const SwtColumn settings[] = {
        {"kernel", "kernel", SWT_SHOW_PLAIN}, {"settings", "verdict", SWT_SHOW_PLAIN}, {0}};
    const cJSON *kernels = cJSON_GetObjectItem(json, "kernels");
    printf("Alone: %.3f s. Kernels take %.0f%% of the run.\n", 1e-3 * swt_row_number(json, "alone_ms"),
           100 * swt_row_number(json, "kernel_share"));
    if (!kernels->child) {
        printf("No launch was changed; 'swarmtune apply --explain' says why.\n");
        return;
    }
    double low = swt_row_number(json, "speedup_low"), high = swt_row_number(json, "speedup_high");
    printf("Tuned: %.3f s, %.2fx as fast (%.2f - %.2f%s).\n\n", 1e-3 * swt_row_number(json, "tuned_ms"),
           swt_row_number(json, "speedup"), low, high, low <= 1 && high >= 1 ? ", which may be noise" : "");
    swt_listing_print_rows(cJSON_GetObjectItem(json, "results"), results, SWT_LISTING_TABLE, stdout);
    printf("\n");
    swt_listing_print_rows(kernels, settings, SWT_LISTING_TABLE, stdout);
}

static bool run_prove(SwtInvocation *invocation, GError **error)
{
    SwtProveRequest request = {0};
    g_auto(GStrv) vouched = NULL, files = NULL;
    g_autofree char *rounds = NULL;
    const GOptionEntry options[] = {
        {"file", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files, "A file that the application writes, to compare",
         "PATH"},
        {"rounds", 0, 0, G_OPTION_ARG_FILENAME, &rounds, "Timed pairs of runs (default: 5)", "N"},
        G_OPTION_ENTRY_NULL,
    };
    guint64 count = USUAL_ROUNDS;
    if (!parse_request(invocation, options, &request.apply, &vouched, error) ||
        !swt_option_integer("--rounds", rounds, 1, MAX_ROUNDS, &count, error))
        return false;
    request.files = (const char *const *)files;
    request.rounds = count;
    if (!swt_prove(&request, invocation->json, error))
        return false;
    if (!invocation->wants_json)
        print_proof(invocation->json);
    return true;
}

const SwtCommand swt_prove_command = {
    .name = "prove",
    .operands = "-- COMMAND...",
    .summary = "Compare whole runs of an application alone and tuned, and drop what does not pay",
    .example = "swarmtune prove --file out.png -- ./app input.dat out.png",
    .min_operands = 1,
    .max_operands = G_MAXUINT,
    .run = run_prove,
};
