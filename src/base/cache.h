/* The user's cache, $XDG_CACHE_HOME/swarmtune. All that it holds can be made again. */
#pragma once

#include <glib.h>

/* The path of `name` in one of its sections. It creates nothing. */
char *swt_cache_path(const char *section, const char *name);

/* Creates a folder, and removes from it the files that were last written or touched over a month ago. */
void swt_cache_tidy(const char *folder);

/* A sealed file starts with the hash of its contents. Reading gives NULL where the file is missing, empty or
 * damaged, or was sealed with another `seed`. A failure to write only leaves it missing. */
GBytes *swt_cache_read_sealed(const char *path, guint64 seed);
void swt_cache_write_sealed(const char *path, guint64 seed, const void *contents, size_t size);
