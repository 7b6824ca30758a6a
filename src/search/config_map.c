#include "search/config_map.h"

typedef struct {
    const SwtChoice *choices;
    size_t width;
} Key;

struct SwtConfigMap {
    GHashTable *table;
    size_t width;
};

static guint hash_key(gconstpointer pointer)
{
    const Key *key = pointer;
    guint64 hash = 0;
    for (size_t i = 0; i < key->width; i++)
        hash = (hash + key->choices[i] + 1) * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15);
    return hash >> 32;
}

static gboolean keys_equal(gconstpointer left_pointer, gconstpointer right_pointer)
{
    const Key *left = left_pointer, *right = right_pointer;
    return memcmp(left->choices, right->choices, left->width * sizeof(SwtChoice)) == 0;
}

SwtConfigMap *swt_config_map_new(size_t width)
{
    SwtConfigMap *map = g_new(SwtConfigMap, 1);
    *map = (SwtConfigMap){g_hash_table_new_full(hash_key, keys_equal, g_free, NULL), width};
    return map;
}

void swt_config_map_free(SwtConfigMap *map)
{
    if (map)
        g_hash_table_unref(map->table);
    g_free(map);
}

bool swt_config_map_add(SwtConfigMap *map, const SwtChoice *config, const void *value)
{
    Key key = {config, map->width};
    return !g_hash_table_contains(map->table, &key) &&
           g_hash_table_insert(map->table, g_memdup2(&key, sizeof key), (void *)value);
}

void *swt_config_map_find(const SwtConfigMap *map, const SwtChoice *config)
{
    return g_hash_table_lookup(map->table, &(Key){config, map->width});
}
