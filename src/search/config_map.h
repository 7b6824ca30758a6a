/* Hash tables whose keys are configurations. */
#pragma once

#include "problem/space/space.h"

typedef struct SwtConfigMap SwtConfigMap;

/* For configurations of `width` choices. */
SwtConfigMap *swt_config_map_new(size_t width);
void swt_config_map_free(SwtConfigMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtConfigMap, swt_config_map_free)

/* `config` and `value`, which is not NULL, are borrowed. Returns false and changes nothing if it is there. */
bool swt_config_map_add(SwtConfigMap *map, const SwtChoice *config, const void *value);

/* The value, or NULL. */
void *swt_config_map_find(const SwtConfigMap *map, const SwtChoice *config);
