#include "base/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <unistd.h>

static void list(const char *folder, const char *prefix, bool (*skips)(const char *, const void *),
                 const void *data, GPtrArray *names)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            g_ptr_array_add(names, g_strconcat(prefix, name, NULL));
        } else if (g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
                   !(skips && skips(path, data))) {
            char *inner = g_strconcat(prefix, name, "/", NULL);
            g_ptr_array_add(names, inner);
            list(path, inner, skips, data, names);
        }
    }
}

static int compare_names(gconstpointer left, gconstpointer right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

GStrv swt_tree_list(const char *folder, bool (*skips)(const char *path, const void *data), const void *data)
{
    GPtrArray *names = g_ptr_array_new();
    list(folder, "", skips, data, names);
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, false);
}

bool swt_tree_copy_file(const char *source, const char *target, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(target);
    g_mkdir_with_parents(folder, 0777);
    unlink(target);
    struct stat status;
    int from = open(source, O_RDONLY | O_CLOEXEC);
    int to = from >= 0 && fstat(from, &status) == 0
                 ? open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (status.st_mode & 0777) | 0600)
                 : -1;
    ssize_t count = to < 0 ? -1 : 1;
    while (count > 0)
        count = TEMP_FAILURE_RETRY(sendfile(to, from, NULL, 1 << 30));
    int cause = errno;
    if (from >= 0)
        close(from);
    if (to >= 0)
        close(to);
    return count == 0 || swt_fail(error, SWT_ERROR_MACHINE, "%s: cannot copy it to %s: %s", source, target,
                                  g_strerror(cause));
}

bool swt_tree_hash_file(const char *path, SwtHash *hash, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &cause);
    if (file)
        swt_hash(g_mapped_file_get_contents(file) ?: "", g_mapped_file_get_length(file), hash->text);
    return file || swt_fail(error, SWT_ERROR_INPUT, "%s", cause->message);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *walk)
{
    remove(path);
    return 0;
}

void swt_tree_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
