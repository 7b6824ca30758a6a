#include "predict/catalogue.h"

#include "db/key.h"
#include "predict/description.h"

#include <math.h>

bool swt_catalogue_init(SwtCatalogue *catalogue, const char *recipe)
{
    *catalogue = (SwtCatalogue){.entries = g_array_new(false, false, sizeof(SwtCatalogueEntry)),
                                .numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                .scalars = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return swt_recipe_parse(&catalogue->recipe, recipe);
}

void swt_catalogue_clear(SwtCatalogue *catalogue)
{
    g_array_unref(catalogue->entries);
    g_hash_table_unref(catalogue->numbers);
    g_hash_table_unref(catalogue->scalars);
    swt_recipe_clear(&catalogue->recipe);
}

/* NULL when it is none. */
static const SwtValue *read_scalar(SwtCatalogue *catalogue, const cJSON *item)
{
    g_autofree char *text = cJSON_PrintUnformatted(item);
    const SwtValue *scalar = g_hash_table_lookup(catalogue->scalars, text);
    if (scalar)
        return scalar;
    g_autofree char *row = g_strconcat("[", text, "]", NULL);
    SwtValue list;
    if (!swt_list_parse(row, &catalogue->recipe.arena, &list) || list.list.count != 1 ||
        list.list.items->kind == SWT_VALUE_LIST)
        return NULL;
    g_hash_table_insert(catalogue->scalars, g_steal_pointer(&text), (void *)list.list.items);
    return list.list.items;
}

/* NULL when the key lacks a parameter that it needs, or has one that the recipe does not. */
static const SwtValue *read_values(SwtCatalogue *catalogue, const char *key)
{
    size_t count = swt_recipe_count(&catalogue->recipe, SWT_STEP_PARAMETER);
    const SwtStep *parameters = swt_recipe_steps(&catalogue->recipe, SWT_STEP_PARAMETER);
    SwtValue *values = swt_arena_allocate(&catalogue->recipe.arena, (count + 1) * sizeof *values);
    for (size_t index = 0; values && index < count; index++)
        values[index] = parameters[index].argument;
    g_autoptr(cJSON) config = values ? swt_key_parse(key) : NULL;
    SWT_JSON_FOR_EACH(member, config) {
        size_t index = 0;
        while (index < count && !g_str_equal(parameters[index].name, member->string))
            index++;
        const SwtValue *value = index < count ? read_scalar(catalogue, member) : NULL;
        if (!value)
            return NULL;
        values[index] = *value;
    }
    for (size_t index = 0; values && index < count; index++)
        if (values[index].kind == SWT_VALUE_LIST)
            return NULL;
    return values;
}

/* `plain` is SIZE_MAX for an entry that stands for itself. */
static size_t find_or_add(SwtCatalogue *catalogue, const char *key, const char *defaults, size_t plain)
{
    bool is_unchanged = g_strcmp0(key, defaults) == 0;
    g_autofree char *name = is_unchanged ? g_strdup("") : g_strconcat(key, defaults, NULL);
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(catalogue->numbers, name));
    if (number)
        return number - 1;
    number = catalogue->entries->len;
    SwtCatalogueEntry entry = {.config.key = is_unchanged ? SWT_OWN_DEFAULTS : key,
                               .plain = is_unchanged || plain == SIZE_MAX ? number : plain,
                               .position = -1};
    const SwtValue *values = read_values(catalogue, key);
    entry.config.defaults = values && defaults ? read_values(catalogue, defaults) : NULL;
    entry.config.values = !defaults || entry.config.defaults ? values : NULL;
    g_array_append_val(catalogue->entries, entry);
    g_hash_table_insert(catalogue->numbers, g_steal_pointer(&name), GSIZE_TO_POINTER(number + 1));
    return number;
}

size_t swt_catalogue_number(SwtCatalogue *catalogue, const char *key, const char *defaults)
{
    size_t plain = find_or_add(catalogue, key, NULL, SIZE_MAX);
    return defaults ? find_or_add(catalogue, key, defaults, plain) : plain;
}

static double setting_of(SwtValue value, const SwtValue *standard)
{
    if (standard && swt_value_equal(value, *standard))
        return 0;
    if (value.kind == SWT_VALUE_TEXT)
        return 1 + g_str_hash(value.text) % 0xfffffd;
    return standard ? asinh(swt_value_number(value)) - asinh(swt_value_number(*standard))
                    : swt_value_number(value);
}

void swt_catalogue_settings(const SwtCatalogue *catalogue, size_t number, double *settings, bool *is_category)
{
    const SwtModelConfig *config = &swt_catalogue_at(catalogue, number)->config;
    bool is_comparable = config->values && (config->defaults || !swt_recipe_is_workload(&catalogue->recipe));
    for (size_t index = 0; index < swt_recipe_count(&catalogue->recipe, SWT_STEP_PARAMETER); index++) {
        is_category[index] |= is_comparable && config->values[index].kind == SWT_VALUE_TEXT;
        settings[index] = is_comparable ? setting_of(config->values[index],
                                                     config->defaults ? &config->defaults[index] : NULL)
                                        : NAN;
    }
}

int swt_catalogue_list(SwtCatalogue *catalogue, size_t number, cJSON *rows)
{
    SwtCatalogueEntry *entry = swt_catalogue_at(catalogue, number);
    if (entry->position >= 0 || !entry->config.values)
        return entry->position;
    size_t count = swt_recipe_count(&catalogue->recipe, SWT_STEP_PARAMETER);
    cJSON *row = cJSON_CreateStringArray(&entry->config.key, 1);
    for (size_t index = 0; index < count; index++)
        cJSON_AddItemToArray(row, swt_describe_value(entry->config.values[index]));
    for (size_t index = 0; entry->config.defaults && index < count; index++)
        cJSON_AddItemToArray(row, swt_describe_value(entry->config.defaults[index]));
    cJSON_AddItemToArray(rows, row);
    return entry->position = cJSON_GetArraySize(rows) - 1;
}
