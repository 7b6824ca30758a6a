#include "backend/command/workspace.h"

#include "base/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PLACED_SECONDS = 1000000000, TICK_US = 500 };

/* By the file system's clock, which no program can set for a file; -1 where there is none. */
static gint64 changed_ns(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? (gint64)status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec
                                     : -1;
}

static gint64 sealed_ns(const char *folder)
{
    g_autofree char *seal = g_strconcat(folder, ".seal", NULL);
    return changed_ns(seal);
}

static bool touch(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return file >= 0 && close(file) == 0 && utimensat(AT_FDCWD, path, NULL, 0) == 0;
}

/* That clock is coarse, so this waits for its next tick. */
bool swt_workspace_seal(const char *folder, GError **error)
{
    g_autofree char *seal = g_strconcat(folder, ".seal", NULL), *later = g_strconcat(folder, ".later", NULL);
    bool is_touched = touch(seal) && touch(later);
    while (is_touched && changed_ns(later) <= changed_ns(seal)) {
        g_usleep(TICK_US);
        is_touched = touch(later);
    }
    return is_touched || swt_fail(error, SWT_ERROR_MACHINE, "%s: %s", seal, g_strerror(errno));
}

bool swt_workspace_place(const char *folder, const SwtCommandFile *files, bool only_sources, GError **error)
{
    g_mkdir_with_parents(folder, 0700);
    for (const SwtCommandFile *file = files; file->name; file++) {
        g_autofree char *path = g_build_filename(folder, file->name, NULL);
        if ((only_sources && !file->is_source) || changed_ns(path) >= 0)
            continue;
        if (!file->path) {
            g_mkdir_with_parents(path, 0700);
            continue;
        }
        if (!swt_tree_copy_file(file->path, path, error))
            return false;
        chmod(path, file->is_executable ? 0700 : 0600);
        utimensat(AT_FDCWD, path, (struct timespec[]){{PLACED_SECONDS, 0}, {PLACED_SECONDS, 0}}, 0);
    }
    return true;
}

GStrv swt_workspace_written(const char *folder)
{
    g_auto(GStrv) names = swt_tree_list(folder, NULL, NULL);
    gint64 seal_ns = sealed_ns(folder);
    g_autoptr(GStrvBuilder) written = g_strv_builder_new();
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (!g_str_has_suffix(*name, "/") && changed_ns(path) > seal_ns)
            g_strv_builder_add(written, *name);
    }
    return g_strv_builder_end(written);
}

static void sweep(const char *folder, const char *prefix, GHashTable *kept, gint64 seal_ns)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *entry = NULL; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, entry, NULL);
        bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
        g_autofree char *name = g_strconcat(prefix, entry, is_folder ? "/" : "", NULL);
        if (!g_hash_table_contains(kept, name) || (!is_folder && changed_ns(path) > seal_ns))
            swt_tree_remove(path);
        else if (is_folder)
            sweep(path, name, kept, seal_ns);
    }
}

void swt_workspace_sweep(const char *folder, const SwtCommandFile *files)
{
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    for (; files->name; files++)
        g_hash_table_add(kept, (char *)files->name);
    sweep(folder, "", kept, sealed_ns(folder));
}
