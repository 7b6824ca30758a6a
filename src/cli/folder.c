#include "cli/folder.h"

typedef struct {
    const SwtFolder *folder;
    const SwtIndexEntry *entry;
    SwtFolderTask task;
    void *data;
} Visit;

bool swt_folder_open(SwtFolder *folder, const char *path, GError **error)
{
    const SwtSessionWords *words = folder->words;
    if (words->sizes || words->inputs || words->settings)
        return swt_fail(
            error, SWT_ERROR_INPUT,
            "%s: captured launches have their own data, so --size, --input and --set do not apply", path);
    if (words->devices && (words->devices[1] || g_ascii_strcasecmp(words->devices[0], "all") == 0))
        return swt_fail(error, SWT_ERROR_INPUT,
                        "%s: captured outputs belong to one device; capture on each device in turn", path);
    folder->entries = swt_index_read(path, error);
    return folder->entries && swt_reserve_open(&folder->reserve, error);
}

void swt_folder_clear(SwtFolder *folder)
{
    g_clear_pointer(&folder->entries, g_array_unref);
    swt_reserve_close(&folder->reserve);
}

static bool visit_session(SwtSession *session, cJSON *json, const void *data, GError **error)
{
    const Visit *visit = data;
    SwtFolderItem item = {.entry = visit->entry};
    if (!swt_captured_narrow(session, visit->folder->shapes, &item.leeway, error))
        return false;
    cJSON_AddBoolToObject(json, "shape_is_free", item.leeway.shape_is_free);
    swt_json_add_text(json, "shape_reason", item.leeway.reason);
    return visit->task(session, &item, json, visit->data, error);
}

bool swt_folder_visit(const SwtFolder *folder, const SwtIndexEntry *entry, SwtFolderTask task, void *data,
                      cJSON *json, GError **error)
{
    swt_json_add_text(json, "file", entry->path);
    swt_json_add_text(json, "kernel", entry->kernel);
    swt_json_add_number(json, "share", entry->share);
    g_autoptr(GError) cause = NULL;
    if (swt_sessions_run_step(folder->invocation, entry->path, json, folder->words, visit_session,
                              &(Visit){folder, entry, task, data}, &cause))
        return true;
    swt_json_add_text(json, "error", cause->message);
    if (g_error_matches(cause, SWT_ERROR, SWT_ERROR_NO_ANSWER))
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}
