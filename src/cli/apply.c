#include "cli/sessions.h"
#include "intercept/explain.h"
#include "intercept/orders.h"
#include "report/listing.h"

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

static GPtrArray *read_plan(const SwtInvocation *invocation, SwtShapeLevel shapes, SwtFlagLevel flags,
                            GError **error)
{
    g_autoptr(SwtDatabase) database = swt_database_open(invocation->database_path, SWT_DATABASE_READ, error);
    return database ? swt_application_plan(database, shapes, flags, error) : NULL;
}

static bool run_apply(SwtInvocation *invocation, GError **error)
{
    g_autofree char *shapes_word = NULL, *flags_word = NULL;
    gboolean explains = false, always_builds = false;
    const GOptionEntry options[] = {
        {"shapes", 0, 0, G_OPTION_ARG_FILENAME, &shapes_word,
         "Kernels whose work-group may change: proven (the default; it cannot change results) or checked (on "
         "the "
         "captured data only)",
         "LEVEL"},
        {"flags", 0, 0, G_OPTION_ARG_FILENAME, &flags_word,
         "The build flags to use: none, safe (the default; they keep results) or fast", "LEVEL"},
        {"always-build", 0, 0, G_OPTION_ARG_NONE, &always_builds,
         "Use a kernel's flags from its first launch, even if their build costs more than it saves", NULL},
        {"explain", 0, 0, G_OPTION_ARG_NONE, &explains, "Print what was changed, and why the rest was not",
         NULL},
        G_OPTION_ENTRY_NULL,
    };
    SwtShapeLevel shapes;
    SwtFlagLevel flags;
    if (!swt_command_parse(invocation, options, error) || !swt_shapes_parse(shapes_word, &shapes, error) ||
        !swt_flags_option(flags_word, &flags, error))
        return false;
    g_autofree char *layer = swt_layer_find(error);
    g_autoptr(GPtrArray) plan = layer ? read_plan(invocation, shapes, flags, error) : NULL;
    g_auto(SwtRun) run = {0};
    SwtOrders *orders = plan ? swt_orders_share(&run, plan, error) : NULL;
    if (!orders)
        return false;
    orders->shapes_are_checked = shapes == SWT_SHAPES_CHECKED;
    orders->always_builds = always_builds;
    if (!swt_run_application(&run, layer, invocation->operands, invocation->wants_json, error))
        return false;
    swt_json_add_number(invocation->json, "exit_status", swt_shell_status(run.status));
    swt_orders_explain(orders, invocation->json);
    if (run.shared->process_count == 0)
        swt_command_note("nothing was changed: %s", swt_run_not_loaded);
    else if (explains)
        print_explanation(invocation->json);
    invocation->child_status = run.status;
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
