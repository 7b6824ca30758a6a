#include "measure/scratch.h"

#include "base/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <sys/statvfs.h>

enum { MIN_FREE_BYTES = 4 << 20, MIN_FREE_FILES = 64 };

/* A descriptor that holds the folder's lock, or -1. */
static int lock_folder(const char *path, int mode)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder >= 0 && flock(folder, mode) != 0 && errno == EWOULDBLOCK) {
        close(folder);
        return -1;
    }
    return folder;
}

/* The name holds the host's, because a lock in a shared home directory may not be seen from another host. */
static void remove_abandoned(const char *parent, const char *prefix)
{
    g_autoptr(GDir) folder = g_dir_open(parent, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(parent, name, NULL);
        int lock = g_str_has_prefix(name, prefix) ? lock_folder(path, LOCK_EX | LOCK_NB) : -1;
        if (lock < 0)
            continue;
        swt_tree_remove(path);
        close(lock);
    }
}

bool swt_scratch_create(SwtScratchFolder *scratch, GError **error)
{
    g_autofree char *relative = g_build_filename(g_get_user_cache_dir(), "swarmtune", NULL);
    g_autofree char *parent = g_canonicalize_filename(relative, NULL);
    g_autofree char *prefix = g_strdup_printf("run@%s@", g_get_host_name());
    g_autofree char *path = g_strdup_printf("%s/%sXXXXXX", parent, prefix);
    g_mkdir_with_parents(parent, 0700);

    /* The parent's lock keeps another run from removing the new folder before it is locked. */
    int parent_lock = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(parent_lock, LOCK_EX);
    remove_abandoned(parent, prefix);
    int lock = g_mkdtemp(path) ? lock_folder(path, LOCK_EX) : -1, cause = errno;
    close(parent_lock);
    if (lock < 0)
        return swt_fail(error, SWT_ERROR_MACHINE,
                        "%s: cannot create a folder for builds: %s (XDG_CACHE_HOME moves it)", parent,
                        g_strerror(cause));
    *scratch = (SwtScratchFolder){g_steal_pointer(&path), lock};
    return true;
}

void swt_scratch_remove(SwtScratchFolder *scratch)
{
    if (!scratch->path)
        return;
    swt_tree_remove(scratch->path);
    close(scratch->lock);
    g_clear_pointer(&scratch->path, g_free);
}

bool swt_scratch_check_room(const SwtScratchFolder *scratch, GError **error)
{
    struct statvfs disk;
    if (statvfs(scratch->path, &disk) != 0)
        return swt_fail(error, SWT_ERROR_MACHINE, "%s: %s", scratch->path, g_strerror(errno));
    if (disk.f_bavail * disk.f_frsize < MIN_FREE_BYTES || (disk.f_files && disk.f_favail < MIN_FREE_FILES))
        return swt_fail(error, SWT_ERROR_MACHINE, "%s: no room is left for builds (XDG_CACHE_HOME moves it)",
                        scratch->path);
    return true;
}
