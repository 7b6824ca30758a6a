#include "base/cache.h"

#include <glib/gstdio.h>
#include <xxhash.h>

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

GBytes *swt_cache_read_sealed(const char *path, guint64 seed)
{
    g_autofree char *file = NULL;
    size_t size = 0;
    XXH64_hash_t seal = 0;
    if (!g_file_get_contents(path, &file, &size, NULL) || size <= sizeof seal)
        return NULL;
    const char *contents = file + sizeof seal;
    size -= sizeof seal;
    seal = XXH3_64bits_withSeed(contents, size, seed);
    if (memcmp(&seal, file, sizeof seal) != 0)
        return NULL;
    return g_bytes_new_with_free_func(contents, size, g_free, g_steal_pointer(&file));
}

void swt_cache_write_sealed(const char *path, guint64 seed, const void *contents, size_t size)
{
    XXH64_hash_t seal = XXH3_64bits_withSeed(contents, size, seed);
    g_autofree char *file = g_malloc(sizeof seal + size);
    memcpy(file, &seal, sizeof seal);
    memcpy(file + sizeof seal, contents, size);
    g_unlink(path); /* GLib would wait for the disk before it replaced a file */
    g_file_set_contents_full(path, file, (gssize)(sizeof seal + size),
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, NULL);
}
