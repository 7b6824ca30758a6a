/* The orders lie in a sealed file, whose seed is the state. */
#include "capture/kept_orders.h"

#include "base/cache.h"

#include <stdio.h>
#include <sys/stat.h>
#include <xxhash.h>

/* From SQLite's file format. The header counts every change, unless the file has a write-ahead log. */
enum { HEADER_BYTES = 100, WRITE_VERSION_PLACE = 18, ROLLBACK_VERSION = 1 };

static bool mix_in_file(const char *path, guint64 *state)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    const guint64 facts[] = {status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                             status.st_ctim.tv_nsec};
    *state = XXH3_64bits_withSeed(facts, sizeof facts, *state);
    return true;
}

static bool mix_in_header(const char *path, guint64 *state)
{
    unsigned char header[HEADER_BYTES] = {0};
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool is_read = fread(header, sizeof header, 1, file) == 1;
    fclose(file);
    *state = XXH3_64bits_withSeed(header, sizeof header, *state);
    return is_read && header[WRITE_VERSION_PLACE] == ROLLBACK_VERSION;
}

SwtKeptOrders swt_kept_orders_find(const char *database_path, SwtShapeLevel shapes, SwtFlagLevel flags)
{
    g_autofree char *chosen = swt_database_choose_path(database_path);
    g_autofree char *path = g_canonicalize_filename(chosen, NULL);
    SwtKeptOrders kept = {.state = shapes << 8 | flags};
    g_autofree char *name = g_strdup_printf("%016" G_GINT64_MODIFIER "x",
                                            (guint64)XXH3_64bits_withSeed(path, strlen(path), kept.state));
    if (mix_in_file("/proc/self/exe", &kept.state) && mix_in_file(chosen, &kept.state) &&
        mix_in_header(chosen, &kept.state))
        kept.path = swt_cache_path("plans", name);
    return kept;
}

GBytes *swt_kept_orders_read(const SwtKeptOrders *kept)
{
    return kept->path ? swt_cache_read_sealed(kept->path, kept->state) : NULL;
}

void swt_kept_orders_write(const SwtKeptOrders *kept, GBytes *packed)
{
    if (!kept->path)
        return;
    g_autofree char *folder = g_path_get_dirname(kept->path);
    swt_cache_tidy(folder);
    swt_cache_write_sealed(kept->path, kept->state, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
}

void swt_kept_orders_clear(SwtKeptOrders *kept)
{
    g_clear_pointer(&kept->path, g_free);
}
