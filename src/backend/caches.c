#include "backend/caches.h"

#include "base/cache.h"

#include <glib/gstdio.h>
#include <stdbool.h>
#include <xxhash.h>

/* Each process looks at all of them twice. */
enum { MAX_KEPT_FILES = 2000 };

const char *const swt_cache_variables[] = {"POCL_CACHE_DIR",        "CUDA_CACHE_PATH", "AMD_COMGR_CACHE_DIR",
                                           "MESA_SHADER_CACHE_DIR", "NEO_CACHE_DIR",   NULL};

/* A hash of the names, sizes and times of all in a folder, in any order. It adds their number to `count`. */
static guint64 fingerprint(const char *folder, size_t *count)
{
    guint64 sum = 0;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; entries && (name = g_dir_read_name(entries)); ++*count) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GStatBuf status = {0};
        g_lstat(path, &status);
        gint64 facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
        guint64 seed = S_ISDIR(status.st_mode) ? fingerprint(path, count) : XXH3_64bits(facts, sizeof facts);
        sum += XXH3_64bits_withSeed(name, strlen(name), seed);
    }
    return sum;
}

void swt_caches_take(const char *folder)
{
    g_autofree char *kept = swt_cache_path("drivers", NULL), *own = g_build_filename(folder, "drivers", NULL);
    g_autofree char *files = g_build_filename(own, "files", NULL),
                    *seal = g_build_filename(own, "seal", NULL);
    g_rename(kept, own);
    g_autoptr(GBytes) intact = swt_cache_read_sealed(seal, fingerprint(files, &(size_t){0}));
    g_autofree char *damaged = g_build_filename(folder, "damaged", NULL);
    if (!intact)
        g_rename(own, damaged);
    g_mkdir_with_parents(files, 0700);
    for (const char *const *variable = swt_cache_variables; *variable; variable++)
        g_setenv(*variable, files, true);
}

void swt_caches_keep(const char *folder)
{
    g_autofree char *kept = swt_cache_path("drivers", NULL), *own = g_build_filename(folder, "drivers", NULL);
    g_autofree char *files = g_build_filename(own, "files", NULL),
                    *seal = g_build_filename(own, "seal", NULL);
    size_t count = 0;
    swt_cache_write_sealed(seal, fingerprint(files, &count), "", 1);
    if (count <= MAX_KEPT_FILES)
        g_rename(own, kept);
}
