#include "search/config_map.h"

typedef struct {
    const SwtChoice *choices;
    size_t width;
} Key;

struct SwtConfigMap {
    GHashTable *table;
    size_t width;
    SwtArena keys;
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
    *map = (SwtConfigMap){g_hash_table_new(hash_key, keys_equal), width, {0}};
    return map;
}

void swt_config_map_free(SwtConfigMap *map)
{
    if (!map)
        return;
    g_hash_table_unref(map->table);
    swt_arena_clear(&map->keys);
    g_free(map);
}

bool swt_config_map_add(SwtConfigMap *map, const SwtChoice *config, const void *value)
{
    Key key = {config, map->width};
    if (g_hash_table_contains(map->table, &key))
        return false;
    Key *kept = swt_arena_allocate(&map->keys, sizeof key);
    if (!kept)
        g_error("out of memory");
    *kept = key;
    return g_hash_table_insert(map->table, kept, (void *)value);
}

void *swt_config_map_find(const SwtConfigMap *map, const SwtChoice *config)
{
    return g_hash_table_lookup(map->table, &(Key){config, map->width});
}
