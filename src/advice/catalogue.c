#include "advice/catalogue.h"

#include "advice/description.h"
#include "db/key.h"

#include <math.h>

bool swt_catalogue_init(SwtCatalogue *catalogue, const char *recipe)
{
    *catalogue = (SwtCatalogue){.entries = g_array_new(false, false, sizeof(SwtCatalogueEntry)),
                                .numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return swt_recipe_parse(&catalogue->recipe, recipe);
}

void swt_catalogue_clear(SwtCatalogue *catalogue)
{
    for (guint number = 0; number < catalogue->entries->len; number++)
        g_free(swt_catalogue_at(catalogue, number)->row);
    g_array_unref(catalogue->entries);
    g_hash_table_unref(catalogue->numbers);
    swt_recipe_clear(&catalogue->recipe);
}

static bool find_setting(const char *key, const char *name, SwtSlice *value)
{
    for (SwtSlice member; swt_key_next(&key, &member, value);)
        if (member.length == strlen(name) + 2 && memcmp(member.text + 1, name, member.length - 2) == 0)
            return true;
    return false;
}

/* False when the key lacks a parameter that it needs, or has one that the recipe does not. */
static bool add_values(cJSON *row, const SwtRecipe *recipe, const char *key)
{
    const char *cursor = key;
    size_t unread = 0;
    for (SwtSlice name, value; swt_key_next(&cursor, &name, &value);)
        unread++;
    for (size_t index = 0; index < swt_recipe_count(recipe, SWT_STEP_PARAMETER); index++) {
        const SwtStep *parameter = &swt_recipe_steps(recipe, SWT_STEP_PARAMETER)[index];
        SwtSlice value;
        bool is_given = find_setting(key, parameter->name, &value);
        if (!is_given && parameter->argument.kind == SWT_VALUE_LIST)
            return false;
        g_autofree char *text = is_given ? g_strndup(value.text, value.length) : NULL;
        cJSON_AddItemToArray(row, text ? cJSON_CreateRaw(text) : swt_describe_value(parameter->argument));
        unread -= is_given;
    }
    return unread == 0;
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
    SwtRecipe *recipe = &catalogue->recipe;
    g_autoptr(cJSON) row = cJSON_CreateStringArray(&entry.config.key, 1);
    if (add_values(row, recipe, key) && (!defaults || add_values(row, recipe, defaults)))
        entry.row = cJSON_PrintUnformatted(row);
    SwtValue list;
    if (swt_list_parse(entry.row, &recipe->arena, &list))
        swt_model_config_read(&entry.config, recipe, list);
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
    if (entry->position < 0 && entry->config.values) {
        entry->position = cJSON_GetArraySize(rows);
        cJSON_AddItemToArray(rows, cJSON_CreateRaw(entry->row));
    }
    return entry->position;
}
