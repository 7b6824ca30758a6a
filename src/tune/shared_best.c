#include "tune/shared_best.h"

struct SwtSharedBest {
    GMutex mutex;
    GPtrArray *keys; /* by search; NULL until it posts */
};

SwtSharedBest *swt_shared_best_new(size_t search_count)
{
    SwtSharedBest *shared = g_new(SwtSharedBest, 1);
    g_mutex_init(&shared->mutex);
    shared->keys = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(shared->keys, (gint)search_count);
    return shared;
}

void swt_shared_best_free(SwtSharedBest *shared)
{
    g_ptr_array_unref(shared->keys);
    g_mutex_clear(&shared->mutex);
    g_free(shared);
}

void swt_shared_best_post(SwtSharedBest *shared, size_t search, char *key)
{
    g_mutex_lock(&shared->mutex);
    g_free(shared->keys->pdata[search]);
    shared->keys->pdata[search] = key;
    g_mutex_unlock(&shared->mutex);
}

GStrv swt_shared_best_read(SwtSharedBest *shared, size_t search)
{
    g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
    g_mutex_lock(&shared->mutex);
    for (guint index = 0; index < shared->keys->len; index++)
        if (index != search && shared->keys->pdata[index])
            g_strv_builder_add(keys, shared->keys->pdata[index]);
    g_mutex_unlock(&shared->mutex);
    return g_strv_builder_end(keys);
}
