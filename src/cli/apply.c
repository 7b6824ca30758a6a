#include "capture/explain.h"
#include "capture/kept_orders.h"
#include "capture/orders.h"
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

typedef struct {
    SwtShapeLevel shapes;
    SwtFlagLevel flags;
    gboolean always_builds, explains;
} Wishes;

static GBytes *make_orders(SwtDatabase *database, const Wishes *wishes, const SwtKeptOrders *kept,
                           GError **error)
{
    unsigned unjudged = 0;
    g_autoptr(GPtrArray) plan =
        swt_application_plan(database, wishes->shapes, wishes->flags, &unjudged, error);
    GBytes *packed = plan ? swt_orders_pack(plan, unjudged) : NULL;
    if (packed)
        swt_kept_orders_write(kept, packed);
    return packed;
}

/* New orders are made while the application starts its driver. Without any, it runs as it asks. */
static bool apply(SwtInvocation *invocation, const Wishes *wishes, const char *layer, GError **error)
{
    g_auto(SwtKeptOrders) kept =
        swt_kept_orders_find(invocation->database_path, wishes->shapes, wishes->flags);
    g_autoptr(GBytes) packed = swt_kept_orders_read(&kept);
    g_autofree char *path = swt_database_choose_path(invocation->database_path);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        swt_command_note("there is no database %s, so the application runs as it is", path);
    g_autoptr(SwtDatabase) database =
        packed ? NULL : swt_database_open(invocation->database_path, SWT_DATABASE_READ, error);
    g_auto(SwtApplication) run = {0};
    if (!(packed || database) || !swt_application_open(&run, error) ||
        !swt_application_start(&run, layer, invocation->operands, invocation->wants_json, error))
        return false;
    packed = packed ?: make_orders(database, wishes, &kept, error);
    g_clear_pointer(&database, swt_database_close);
    SwtOrders *orders = packed ? swt_orders_share(&run, packed, error) : NULL;
    if (orders) {
        orders->shapes_are_checked = wishes->shapes == SWT_SHAPES_CHECKED;
        orders->always_builds = wishes->always_builds;
    }
    swt_application_finish(&run);
    invocation->child_status = run.status;
    swt_json_add_number(invocation->json, "exit_status", swt_shell_status(run.status));
    if (!orders)
        return false;
    if (wishes->explains || invocation->wants_json)
        swt_orders_explain(orders, invocation->json);
    if (orders->unjudged > 0)
        swt_command_note("stored launches that lack a proof, and so keep their work-groups: %u; 'swarmtune "
                         "tune FOLDER' adds it, and reuses their results",
                         orders->unjudged);
    if (run.shared->process_count == 0)
        swt_command_note("nothing was changed: %s", swt_application_not_loaded);
    else if (wishes->explains)
        print_explanation(invocation->json);
    return true;
}

static bool run_apply(SwtInvocation *invocation, GError **error)
{
    g_autofree char *shapes_word = NULL, *flags_word = NULL;
    Wishes wishes = {0};
    const GOptionEntry options[] = {
        {"shapes", 0, 0, G_OPTION_ARG_FILENAME, &shapes_word,
         "Kernels whose work-group may change: proven (the default; it cannot change results) or checked "
         "(on the captured data only)",
         "LEVEL"},
        {"flags", 0, 0, G_OPTION_ARG_FILENAME, &flags_word,
         "The build flags to use: none, safe (the default; they keep results) or fast", "LEVEL"},
        {"always-build", 0, 0, G_OPTION_ARG_NONE, &wishes.always_builds,
         "Use a kernel's flags from its first launch, even if their build costs more than it saves", NULL},
        {"explain", 0, 0, G_OPTION_ARG_NONE, &wishes.explains,
         "Print what was changed, and why the rest was not", NULL},
        G_OPTION_ENTRY_NULL,
    };
    if (!swt_command_parse(invocation, options, error) ||
        !swt_shapes_parse(shapes_word, &wishes.shapes, error) ||
        !swt_flags_option(flags_word, &wishes.flags, error))
        return false;
    g_autofree char *layer = swt_layer_find(error);
    return layer && apply(invocation, &wishes, layer, error);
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
