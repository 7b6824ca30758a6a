#include "capture/apply.h"
#include "cli/sessions.h"
#include "results/listing.h"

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

static bool run_apply(SwtInvocation *invocation, GError **error)
{
    g_autofree char *shapes_word = NULL, *flags_word = NULL;
    SwtApplyRequest request = {0};
    gboolean explains = false;
    const GOptionEntry options[] = {
        {"shapes", 0, 0, G_OPTION_ARG_FILENAME, &shapes_word,
         "Kernels whose work-group may change: proven (the default; it cannot change results) or checked "
         "(on the captured data only)",
         "LEVEL"},
        {"flags", 0, 0, G_OPTION_ARG_FILENAME, &flags_word,
         "The build flags to use: none, safe (the default; they keep results) or fast", "LEVEL"},
        {"always-build", 0, 0, G_OPTION_ARG_NONE, &request.always_builds,
         "Use a kernel's flags from its first launch, even if their build costs more than it saves", NULL},
        {"explain", 0, 0, G_OPTION_ARG_NONE, &explains, "Print what was changed, and why the rest was not",
         NULL},
        G_OPTION_ENTRY_NULL,
    };
    if (!swt_command_parse(invocation, options, error) ||
        !swt_shapes_parse(shapes_word, &request.shapes, error) ||
        !swt_flags_option(flags_word, &request.flags, error))
        return false;
    request.command =
        (SwtApplicationCommand){invocation->operands, invocation->wants_json, .notes = swt_command_notes};
    request.database_path = invocation->database_path;
    request.explains = explains || invocation->wants_json;
    bool was_loaded = false;
    if (!swt_apply(&request, &invocation->child_status, &was_loaded, invocation->json, error))
        return false;
    if (!was_loaded)
        swt_command_note("nothing was changed: %s", swt_application_not_loaded);
    else if (explains)
        print_explanation(invocation->json);
    return true;
}

const SwtCommand swt_apply_command = {
    .name = "apply",
    .operands = "-- COMMAND...",
    .summary = "Run an application with the stored settings of its kernels",
    .example = "swarmtune apply --explain -- ./app input.dat",
    .min_operands = 1,
    .max_operands = G_MAXUINT,
    .run = run_apply,
};
