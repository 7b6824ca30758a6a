#include "backend/command/workspace.h"

#include "base/tree.h"

#include <fcntl.h>
#include <sys/stat.h>

enum { PLACED_SECONDS = 1000000000 };

static bool is_as_placed(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && status.st_mtim.tv_sec == PLACED_SECONDS;
}

bool swt_workspace_place(const char *folder, const SwtCommandFile *files, bool only_sources, GError **error)
{
    g_mkdir_with_parents(folder, 0700);
    for (const SwtCommandFile *file = files; file->name; file++) {
        g_autofree char *path = g_build_filename(folder, file->name, NULL);
        if ((only_sources && !file->is_source) || is_as_placed(path))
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
    g_autoptr(GStrvBuilder) written = g_strv_builder_new();
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (!g_str_has_suffix(*name, "/") && !is_as_placed(path))
            g_strv_builder_add(written, *name);
    }
    return g_strv_builder_end(written);
}

static void sweep(const char *folder, const char *prefix, GHashTable *kept)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *entry = NULL; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, entry, NULL);
        bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
        g_autofree char *name = g_strconcat(prefix, entry, is_folder ? "/" : "", NULL);
        if (!g_hash_table_contains(kept, name) || !(is_folder || is_as_placed(path)))
            swt_tree_remove(path);
        else if (is_folder)
            sweep(path, name, kept);
    }
}

void swt_workspace_sweep(const char *folder, const SwtCommandFile *files)
{
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    for (; files->name; files++)
        g_hash_table_add(kept, (char *)files->name);
    sweep(folder, "", kept);
}
