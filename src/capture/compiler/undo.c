#include "capture/compiler/undo.h"

#include "base/cache.h"
#include "base/tree.h"
#include "capture/compiler/record.h"

#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>

#define SOURCE_NAME "(?i)\\.([ch](|c|h|pp|xx|\\+\\+)|in[cl]|f(|or|pp|tn|\\d\\d)|mod)$"

typedef struct {
    struct stat status;
    SwtHash contents; /* of a source */
} State;

struct SwtUndo {
    const char *root, *skipped, *scratch;
    char *archive;
    GHashTable *before, *after; /* State by name, from "." on */
    off_t bytes;
};

static void list(SwtUndo *undo, const char *name, GHashTable *states)
{
    g_autofree char *path = g_canonicalize_filename(name, undo->root);
    State state = {0};
    if (lstat(path, &state.status) != 0 || g_regex_match_simple("/\\.(git|hg|svn)$", name, G_REGEX_RAW, 0))
        return;
    bool is_folder = S_ISDIR(state.status.st_mode);
    if (is_folder &&
        (g_str_equal(path, undo->skipped) || g_str_equal(path, undo->scratch) || swt_recording_is_in(path)))
        return;
    if (S_ISREG(state.status.st_mode) && g_regex_match_simple(SOURCE_NAME, name, G_REGEX_RAW, 0))
        swt_tree_hash_file(path, &state.contents, NULL);
    undo->bytes += state.status.st_size;
    g_hash_table_insert(states, g_strdup(name), g_memdup2(&state, sizeof state));
    g_autoptr(GDir) entries = is_folder ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *entry = NULL; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *inner = g_build_filename(name, entry, NULL);
        list(undo, inner, states);
    }
}

/* Each of the `names` ends in a zero byte. This format keeps whole dates. */
static bool run_tar(const SwtUndo *undo, const char *mode, const char *archive, const GString *names,
                    GError **error)
{
    g_autofree char *path = g_build_filename(undo->scratch, "names", NULL);
    g_autofree char *output =
        g_file_set_contents(path, names->str, (gssize)names->len, error)
            ? swt_tool_run(undo->root,
                           SWT_WORDS("tar", mode, archive, "--format=posix", "--ignore-failed-read",
                                     "--no-recursion", "--null", "-T", path),
                           error)
            : NULL;
    return output;
}

static void add_name(GString *names, const char *name)
{
    g_string_append_len(names, name, (gssize)strlen(name) + 1);
}

SwtUndo *swt_undo_new(const char *root, const char *skipped, const char *scratch, GError **error)
{
    g_autoptr(SwtUndo) undo = g_new(SwtUndo, 1);
    *undo = (SwtUndo){root,
                      skipped,
                      scratch,
                      g_build_filename(scratch, "tree.tar", NULL),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                      0};
    list(undo, ".", undo->before);
    if (undo->bytes > SWT_TREE_LIMIT) {
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT,
                    "%s holds more than 1 GiB, and is to be copied; capture from a smaller folder", root);
        return NULL;
    }
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GList) all = g_list_sort(g_hash_table_get_keys(undo->before), (GCompareFunc)strcmp);
    for (const GList *name = all; name; name = name->next)
        add_name(names, name->data);
    return run_tar(undo, "-cf", undo->archive, names, error) ? g_steal_pointer(&undo) : NULL;
}

void swt_undo_free(SwtUndo *undo)
{
    g_hash_table_unref(undo->before);
    g_hash_table_unref(undo->after);
    g_free(undo->archive);
    g_free(undo);
}

void swt_undo_end_changes(SwtUndo *undo)
{
    list(undo, ".", undo->after);
    glob_t descriptors = {0};
    glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &descriptors);
    for (size_t index = 0; index < descriptors.gl_pathc; index++) {
        g_autofree char *path = g_file_read_link(descriptors.gl_pathv[index], NULL);
        g_autofree char *name = g_strconcat("./", swt_path_within(path ?: "", undo->root), NULL);
        g_hash_table_remove(undo->before, name);
        g_hash_table_remove(undo->after, name);
    }
    globfree(&descriptors);
}

static bool must_return(const State *before, const State *after)
{
    return !after || (memcmp(&before->status.st_ctim, &after->status.st_ctim, sizeof(struct timespec)) != 0 &&
                      g_str_equal(before->contents.text, after->contents.text));
}

bool swt_undo_restore(const SwtUndo *undo, GError **error)
{
    g_autoptr(GString) taken = g_string_new(NULL), returned = g_string_new(NULL);
    g_autoptr(GList) earlier = g_hash_table_get_keys(undo->before);
    g_autoptr(GList) later =
        g_list_reverse(g_list_sort(g_hash_table_get_keys(undo->after), (GCompareFunc)strcmp));
    for (const GList *name = earlier; name; name = name->next)
        if (must_return(g_hash_table_lookup(undo->before, name->data),
                        g_hash_table_lookup(undo->after, name->data)))
            add_name(returned, name->data);
    for (const GList *name = later; name; name = name->next) {
        const State *before = g_hash_table_lookup(undo->before, name->data);
        if (!g_str_has_suffix(name->data, ".o") &&
            (!before || must_return(before, g_hash_table_lookup(undo->after, name->data))))
            add_name(taken, name->data);
    }
    g_autofree char *title = g_strdup_printf("%" G_GINT64_FORMAT ".tar", g_get_real_time());
    g_autofree char *archive = swt_cache_path("undone", title), *folder = g_path_get_dirname(archive);
    swt_cache_tidy(folder);
    if (taken->len && !run_tar(undo, "-cf", archive, taken, error))
        return false;
    for (const GList *name = later; name; name = name->next) {
        g_autofree char *path = g_build_filename(undo->root, name->data, NULL);
        if (!g_hash_table_contains(undo->before, name->data))
            (void)remove(path); /* a folder only once it is empty */
    }
    return !returned->len || run_tar(undo, "-xpf", undo->archive, returned, error);
}
