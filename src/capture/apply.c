#include "capture/apply.h"

#include "base/cache.h"
#include "capture/explain.h"
#include "capture/orders.h"

#include <stdio.h>
#include <sys/stat.h>
#include <xxhash.h>

/* From SQLite's file format. The header counts every change, unless the file has a write-ahead log. */
enum { HEADER_BYTES = 100, WRITE_VERSION_PLACE = 18, ROLLBACK_VERSION = 1 };

static bool mix_in_file(const char *path, guint64 *state)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    const guint64 facts[] = {status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                             status.st_ctim.tv_nsec};
    *state = XXH3_64bits_withSeed(facts, sizeof facts, *state);
    return true;
}

static bool mix_in_header(const char *path, guint64 *state)
{
    unsigned char header[HEADER_BYTES] = {0};
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool is_read = fread(header, sizeof header, 1, file) == 1;
    fclose(file);
    *state = XXH3_64bits_withSeed(header, sizeof header, *state);
    return is_read && header[WRITE_VERSION_PLACE] == ROLLBACK_VERSION;
}

/* Where the orders of the last run with a database are kept, in a file that is sealed with `state`: that of
 * the database, before it is opened, and of this program. NULL if the state cannot be told. */
static char *find_kept_orders(const SwtApplyRequest *request, const char *database_path, guint64 *state)
{
    g_autofree char *path = g_canonicalize_filename(database_path, NULL);
    *state = request->mode.shapes << 8 | request->mode.flags;
    for (char **kernel = request->mode.vouched; kernel && *kernel; kernel++)
        *state = XXH3_64bits_withSeed(*kernel, strlen(*kernel), *state);
    g_autofree char *name = g_strdup_printf("%016" G_GINT64_MODIFIER "x",
                                            (guint64)XXH3_64bits_withSeed(path, strlen(path), *state));
    return mix_in_file("/proc/self/exe", state) && mix_in_file(path, state) && mix_in_header(path, state)
               ? swt_cache_path("plans", name)
               : NULL;
}

static GBytes *make_orders(SwtDatabase *database, const SwtApplyRequest *request, const char *kept,
                           guint64 state, GError **error)
{
    unsigned unjudged = 0;
    g_autoptr(GPtrArray) plan = swt_application_plan(database, request->mode, &unjudged, error);
    GBytes *packed = plan ? swt_orders_pack(plan, unjudged) : NULL;
    if (packed && kept) {
        g_autofree char *folder = g_path_get_dirname(kept);
        swt_cache_tidy(folder);
        swt_cache_write_sealed(kept, state, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
    }
    return packed;
}

void swt_apply_set_mode(const SwtApplyRequest *request, SwtOrders *orders)
{
    orders->shapes_are_checked = request->mode.shapes == SWT_SHAPES_CHECKED;
    orders->always_builds = request->always_builds;
}

/* New orders are made while the application starts its driver. Without any, it runs as it asks. */
bool swt_apply(const SwtApplyRequest *request, int *status, bool *was_loaded, cJSON *json, GError **error)
{
    SwtNotes notes = request->command.notes;
    guint64 state = 0;
    g_autofree char *path = swt_database_choose_path(request->database_path),
                    *kept = find_kept_orders(request, path, &state);
    g_autoptr(GBytes) packed = kept ? swt_cache_read_sealed(kept, state) : NULL;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        swt_note(notes, "there is no database %s, so the application runs as it is", path);
    g_autoptr(SwtDatabase) database =
        packed ? NULL : swt_database_open(request->database_path, SWT_DATABASE_READ, error);
    g_auto(SwtApplication) run = {0};
    if (!(packed || database) || !swt_application_open(&run, error) ||
        !swt_application_start(&run, &request->command, error))
        return false;
    packed = packed ?: make_orders(database, request, kept, state, error);
    g_clear_pointer(&database, swt_database_close);
    SwtOrders *orders = packed ? swt_orders_share(&run, packed, error) : NULL;
    if (orders)
        swt_apply_set_mode(request, orders);
    swt_application_finish(&run);
    *status = run.status;
    swt_json_add_number(json, "exit_status", swt_shell_status(run.status));
    if (!orders)
        return false;
    if (request->explains)
        swt_orders_explain(orders, json);
    if (orders->unjudged > 0)
        swt_note(notes,
                 "stored launches that lack a proof, and so keep their work-groups: %u; 'swarmtune "
                 "tune FOLDER' adds it, and reuses their results",
                 orders->unjudged);
    *was_loaded = run.shared->process_count > 0;
    return true;
}
