/* Remembers a bounded number of answers by their questions' bytes. Several threads may use it at once. */
#pragma once

#include "swarmtune/swarmtune.h"

#include <pthread.h>

enum { SWT_CACHE_SETS = 512, SWT_CACHE_WAYS = 4 };

typedef struct {
    struct {
        pthread_mutex_t lock;
        struct SwtCacheEntry *entries[SWT_CACHE_WAYS]; /* the newest first */
    } sets[SWT_CACHE_SETS];
} SwtCache;

/* For a zeroed cache. */
void swt_cache_init(SwtCache *cache);
void swt_cache_clear(SwtCache *cache);

bool swt_cache_find(SwtCache *cache, const double *features, size_t count, SwtSettings *settings);
void swt_cache_add(SwtCache *cache, const double *features, size_t count, const SwtSettings *settings);
