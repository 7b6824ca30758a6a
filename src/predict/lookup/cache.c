#include "predict/lookup/cache.h"

#include "predict/learning/numbers.h"

#include <stdlib.h>

typedef struct SwtCacheEntry {
    size_t answer_size;
    char bytes[]; /* the features, then the settings up to the end of their options */
} Entry;

void swt_cache_init(SwtCache *cache)
{
    for (size_t set = 0; set < SWT_CACHE_SETS; set++)
        pthread_mutex_init(&cache->sets[set].lock, NULL);
}

void swt_cache_clear(SwtCache *cache)
{
    for (size_t set = 0; set < SWT_CACHE_SETS; set++) {
        pthread_mutex_destroy(&cache->sets[set].lock);
        for (size_t way = 0; way < SWT_CACHE_WAYS; way++)
            free(cache->sets[set].entries[way]);
    }
}

static size_t set_of(const double *features, size_t count)
{
    uint64_t hash = 0;
    for (size_t index = 0; index < count; index++) {
        uint64_t bits = 0;
        memcpy(&bits, &features[index], sizeof bits);
        bits ^= hash;
        hash = swt_draw(&bits);
    }
    return hash % SWT_CACHE_SETS;
}

bool swt_cache_find(SwtCache *cache, const double *features, size_t count, SwtSettings *settings)
{
    size_t set = set_of(features, count), size = count * sizeof *features;
    bool is_found = false;
    pthread_mutex_lock(&cache->sets[set].lock);
    for (size_t way = 0; way < SWT_CACHE_WAYS && !is_found; way++) {
        const Entry *entry = cache->sets[set].entries[way];
        is_found = entry && memcmp(entry->bytes, features, size) == 0;
        if (is_found)
            memcpy(settings, entry->bytes + size, entry->answer_size);
    }
    pthread_mutex_unlock(&cache->sets[set].lock);
    return is_found;
}

void swt_cache_add(SwtCache *cache, const double *features, size_t count, const SwtSettings *settings)
{
    size_t set = set_of(features, count), size = count * sizeof *features;
    size_t answer_size = offsetof(SwtSettings, options) + strlen(settings->options) + 1;
    Entry *entry = malloc(sizeof *entry + size + answer_size);
    if (!entry)
        return;
    entry->answer_size = answer_size;
    memcpy(entry->bytes, features, size);
    memcpy(entry->bytes + size, settings, answer_size);
    Entry **entries = cache->sets[set].entries;
    pthread_mutex_lock(&cache->sets[set].lock);
    Entry *oldest = entries[SWT_CACHE_WAYS - 1];
    memmove(entries + 1, entries, (SWT_CACHE_WAYS - 1) * sizeof *entries);
    entries[0] = entry;
    pthread_mutex_unlock(&cache->sets[set].lock);
    free(oldest);
}
