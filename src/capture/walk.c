#include "capture/walk.h"

#include "base/expression/suggest.h"

typedef struct {
    const SwtFolder *folder;
    const SwtIndexEntry *entry;
    SwtFolderTask task;
    void *data;
} Visit;

static bool pick_kernels(SwtFolder *folder, GError **error)
{
    guint count = folder->entries->len;
    g_autofree const char **names = g_new0(const char *, count + 1);
    for (guint index = 0; index < count; index++)
        names[index] = g_array_index(folder->entries, SwtIndexEntry, index).kernel;
    for (char **name = folder->kernels; *name; name++) {
        if (g_strv_contains(names, *name))
            continue;
        const char *nearest = swt_nearest_name(*name, names, count);
        return swt_fail(error, SWT_ERROR_INPUT,
                        "--kernel %s: %s/" SWT_INDEX_FILE " lists no launch of it%s%s", *name,
                        folder->setup->target.name, nearest ? "; the nearest name is " : "", nearest ?: "");
    }
    for (guint index = count; index-- > 0;)
        if (!g_strv_contains((const char *const *)folder->kernels, names[index]))
            g_array_remove_index(folder->entries, index);
    folder->least_share = 0;
    return true;
}

bool swt_folder_open(SwtFolder *folder, GError **error)
{
    const SwtRunSetup *setup = folder->setup;
    const char *path = setup->target.name;
    if (setup->sizes || setup->inputs || setup->target.settings)
        return swt_fail(
            error, SWT_ERROR_INPUT,
            "%s: captured launches have their own data, so --size, --input and --set do not apply", path);
    if (setup->devices && (setup->devices[1] || g_ascii_strcasecmp(setup->devices[0], "all") == 0))
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s: captured outputs belong to one device; capture on each device in turn", path);
    folder->entries = swt_index_read(path, error);
    return folder->entries && (!folder->kernels || pick_kernels(folder, error)) &&
           swt_spares_open(&folder->spares, error);
}

void swt_folder_clear(SwtFolder *folder)
{
    g_clear_pointer(&folder->entries, g_array_unref);
    swt_spares_close(&folder->spares);
}

static bool visit_session(SwtSession *session, cJSON *json, const void *data, GError **error)
{
    const Visit *visit = data;
    SwtFolderItem item = {.entry = visit->entry};
    if (!swt_captured_narrow(session, visit->folder->shapes, &item.freedom, error))
        return false;
    cJSON_AddBoolToObject(json, "shape_is_free", !item.freedom.reason);
    swt_json_add_text(json, "shape_reason", item.freedom.reason);
    return visit->task(session, &item, json, visit->data, error);
}

bool swt_folder_visit(const SwtFolder *folder, const SwtIndexEntry *entry, SwtFolderTask task, void *data,
                      cJSON *json, GError **error)
{
    swt_json_add_text(json, "file", entry->path);
    swt_json_add_text(json, "kernel", entry->kernel);
    swt_json_add_number(json, "share", entry->share);
    g_autoptr(GError) cause = NULL;
    SwtRunSetup setup = *folder->setup;
    setup.target.name = entry->path;
    if (swt_sessions_run(&setup, visit_session, &(Visit){folder, entry, task, data}, json, &cause))
        return true;
    swt_json_add_text(json, "error", cause->message);
    if (g_error_matches(cause, SWT_ERROR, SWT_ERROR_NO_ANSWER))
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

bool swt_folder_walk(const SwtFolder *folder, SwtFolderFilter filter, SwtFolderTask task, void *data,
                     GError **error)
{
    cJSON *runs = cJSON_AddArrayToObject(folder->json, "runs");
    cJSON *skipped = cJSON_AddArrayToObject(folder->json, "skipped");
    unsigned minor_count = 0;
    for (guint index = 0; index < folder->entries->len; index++) {
        const SwtIndexEntry *entry = &g_array_index(folder->entries, SwtIndexEntry, index);
        bool is_minor = entry->kernel_share < folder->least_share;
        const char *reason = is_minor ? "its share is below --min-share"
                             : filter ? filter(entry, data)
                                      : NULL;
        minor_count += is_minor;
        if (reason) {
            cJSON *item = swt_json_append_object(skipped);
            swt_json_add_text(item, "file", entry->path);
            swt_json_add_text(item, "reason", reason);
        } else if (!swt_folder_visit(folder, entry, task, data, swt_json_append_object(runs), error)) {
            return false;
        }
    }
    if (minor_count > 0)
        swt_note(folder->setup->observer.notes, "left alone: %u launch%s of kernels below --min-share",
                 minor_count, minor_count == 1 ? "" : "es");
    return true;
}
