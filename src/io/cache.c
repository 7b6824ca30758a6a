#include "io/cache.h"

#include <glib/gstdio.h>

enum { KEPT_SECONDS = 30 * 24 * 3600 };

char *swt_cache_path(const char *section, const char *name)
{
    return g_build_filename(g_get_user_cache_dir(), "swarmtune", section, name, NULL);
}

void swt_cache_tidy(const char *folder)
{
    g_mkdir_with_parents(folder, 0700);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GStatBuf status;
        if (g_lstat(path, &status) == 0 && status.st_mtime < time(NULL) - KEPT_SECONDS)
            g_unlink(path);
    }
}
