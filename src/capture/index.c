#include "capture/index.h"

#include "base/json.h"

enum { INDEX_LIMIT = 64 << 20 };

static void clear_entry(gpointer data)
{
    SwtIndexEntry *entry = data;
    g_free(entry->path);
    g_free(entry->kernel);
}

static const cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static bool read_kernel(const char *folder, const cJSON *kernel, unsigned rank, GArray *entries,
                        GError **error)
{
    const char *name = cJSON_GetStringValue(member(kernel, "name"));
    const cJSON *problem = NULL;
    guint first = entries->len;
    double total = 0;
    if (!name)
        return swt_fail(error, SWT_ERROR_INPUT, "name: must be a string");
    cJSON_ArrayForEach(problem, member(kernel, "problems")) {
        const char *file = cJSON_GetStringValue(member(problem, "file"));
        double share = cJSON_GetNumberValue(member(problem, "share"));
        if (!file || !(share >= 0))
            return swt_fail(error, SWT_ERROR_INPUT,
                            "problems[%u]: needs a file, and a share that is not negative",
                            entries->len - first);
        SwtIndexEntry entry = {g_build_filename(folder, file, NULL), g_strdup(name), share, 0, rank};
        g_array_append_val(entries, entry);
        if (!g_file_test(entry.path, G_FILE_TEST_IS_REGULAR))
            return swt_fail(error, SWT_ERROR_INPUT, "problems[%u].file: there is no file %s",
                            entries->len - 1 - first, entry.path);
        total += share;
    }
    for (guint index = first; index < entries->len; index++)
        g_array_index(entries, SwtIndexEntry, index).kernel_share = total;
    return true;
}

static int compare_entries(gconstpointer left_pointer, gconstpointer right_pointer)
{
    const SwtIndexEntry *left = left_pointer, *right = right_pointer;
    if (left->kernel_share != right->kernel_share)
        return left->kernel_share > right->kernel_share ? -1 : 1;
    if (left->kernel_rank != right->kernel_rank)
        return left->kernel_rank < right->kernel_rank ? -1 : 1;
    return (left->share < right->share) - (left->share > right->share);
}

GArray *swt_index_read(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, SWT_INDEX_FILE, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT,
                    "%s is a folder without capture.json; name a problem's file, or make the folder with "
                    "'swarmtune capture'",
                    folder);
        return NULL;
    }
    g_autoptr(cJSON) root = swt_json_read_file(path, INDEX_LIMIT, error);
    if (!root)
        return NULL;
    if (cJSON_GetNumberValue(member(root, "version")) != SWT_INDEX_VERSION ||
        !cJSON_IsArray(member(root, "kernels"))) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: needs \"version\": %d and a list of \"kernels\"",
                    path, SWT_INDEX_VERSION);
        return NULL;
    }
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(SwtIndexEntry));
    g_array_set_clear_func(entries, clear_entry);
    unsigned rank = 0;
    for (const cJSON *kernel = member(root, "kernels")->child; kernel; kernel = kernel->next, rank++) {
        if (!read_kernel(folder, kernel, rank, entries, error)) {
            g_prefix_error(error, "%s: kernels[%u].", path, rank);
            return NULL;
        }
    }
    g_array_sort(entries, compare_entries);
    return g_steal_pointer(&entries);
}

/* Whether it was parsed or added. */
static double number_in(const cJSON *object, const char *key)
{
    const cJSON *item = member(object, key);
    return cJSON_IsRaw(item) ? g_ascii_strtod(item->valuestring, NULL) : cJSON_GetNumberValue(item);
}

static void scale_share(cJSON *object, double factor)
{
    cJSON_ReplaceItemInObject(object, "share", swt_json_number(factor * number_in(object, "share")));
}

/* `folder` goes before each file, unless it is NULL. */
static void move_kernels(cJSON *index, const char *folder, double total_ms)
{
    double factor = total_ms > 0 ? number_in(index, "kernel_time_ms") / total_ms : 1;
    cJSON *kernel = NULL, *problem = NULL;
    cJSON_ArrayForEach(kernel, member(index, "kernels")) {
        scale_share(kernel, factor);
        cJSON_ArrayForEach(problem, member(kernel, "problems")) {
            scale_share(problem, factor);
            g_autofree char *file =
                g_build_filename(folder ?: "", cJSON_GetStringValue(member(problem, "file")), NULL);
            cJSON_ReplaceItemInObject(problem, "file", cJSON_CreateString(file));
        }
    }
}

bool swt_index_add(const char *folder, const char *name, cJSON *inner, GError **error)
{
    g_autofree char *path = g_build_filename(folder, SWT_INDEX_FILE, NULL);
    g_autoptr(cJSON) root = swt_json_read_file(path, INDEX_LIMIT, error);
    if (!root)
        return false;
    double total_ms = number_in(root, "kernel_time_ms") + number_in(inner, "kernel_time_ms");
    move_kernels(root, NULL, total_ms);
    move_kernels(inner, name, total_ms);
    cJSON_ReplaceItemInObject(root, "kernel_time_ms", swt_json_number(total_ms));
    const cJSON *kernel = NULL;
    cJSON_ArrayForEach(kernel, member(inner, "kernels"))
        cJSON_AddItemToArray(cJSON_GetObjectItem(root, "kernels"), cJSON_Duplicate(kernel, true));
    g_autofree char *text = cJSON_Print(root), *lines = g_strconcat(text, "\n", NULL);
    return g_file_set_contents_full(path, lines, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}
