#include "problem/space/config.h"

#include "base/expression/suggest.h"

#include <math.h>
#include <string.h>

static size_t config_size(const SwtSpace *space)
{
    return swt_space_parameter_count(space) * sizeof(SwtChoice);
}

size_t swt_config_width(const SwtSpace *space)
{
    return MAX(swt_space_parameter_count(space), 1);
}

SwtChoice *swt_config_copy(const SwtSpace *space, const SwtChoice *config)
{
    return config_size(space) ? g_memdup2(config, config_size(space)) : g_new0(SwtChoice, 1);
}

void swt_config_drop_flags(SwtSpace *space, SwtChoice *config)
{
    for (size_t index = 0; index < swt_space_parameter_count(space); index++) {
        if (swt_space_parameters(space)[index].role != SWT_PARAMETER_DEVICE_FLAG || config[index] == 0)
            continue;
        SwtChoice choice = config[index];
        bool was_valid = swt_space_valid(space, config);
        config[index] = 0;
        config[index] = was_valid && !swt_space_valid(space, config) ? choice : 0;
    }
}

/* A letter for each parameter, which tells whether it is active. */
static char *activity_text(const SwtSpace *space, const SwtChoice *config)
{
    char *text = g_strnfill(swt_space_parameter_count(space), 'n');
    for (size_t index = 0; text[index]; index++)
        text[index] = swt_space_is_active(space, config, index) ? 'y' : 'n';
    return text;
}

GPtrArray *swt_config_methods(SwtSpace *space, const SwtChoice *start)
{
    enum { MOST_VALUES = 32, MOST_METHODS = 16 };
    GPtrArray *methods = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_hash_table_add(seen, activity_text(space, start));
    for (size_t index = 0; index < swt_space_parameter_count(space); index++) {
        size_t count = MIN(swt_space_parameters(space)[index].value_count, MOST_VALUES);
        for (SwtChoice choice = 0; choice < count && methods->len < MOST_METHODS; choice++) {
            g_autofree SwtChoice *config = swt_config_copy(space, start);
            config[index] = choice;
            swt_space_simplify(space, config);
            g_autofree char *activity = activity_text(space, config);
            if (g_hash_table_contains(seen, activity) || !swt_space_repair(space, random, config) ||
                config[index] != choice)
                continue;
            g_hash_table_add(seen, g_steal_pointer(&activity));
            g_ptr_array_add(methods, g_steal_pointer(&config));
        }
    }
    return methods;
}

GBytes *swt_config_bytes(const SwtSpace *space, const SwtChoice *config)
{
    return g_bytes_new(config, config_size(space));
}

static bool is_left_out(const SwtParameter *parameter, SwtChoice choice)
{
    const SwtValue *value = &parameter->values[choice];
    return parameter->role == SWT_PARAMETER_DEVICE_FLAG && value->kind == SWT_VALUE_TEXT && !value->text[0];
}

/* Booleans are 1 and 0, as the kernel sees them, and 2.0 stays apart from 2. */
static cJSON *value_json(SwtValue value)
{
    char buffer[SWT_NUMBER_TEXT_SIZE];
    const char *text = swt_value_text(value, buffer);
    return isfinite(swt_value_number(value)) ? cJSON_CreateRaw(text) : cJSON_CreateString(text);
}

static void add_value(cJSON *object, const SwtParameter *parameter, SwtChoice choice)
{
    if (!is_left_out(parameter, choice))
        cJSON_AddItemToObject(object, parameter->name, value_json(parameter->values[choice]));
}

cJSON *swt_space_json(const SwtSpace *space)
{
    cJSON *object = cJSON_CreateObject();
    for (size_t index = 0; index < swt_space_parameter_count(space); index++) {
        const SwtParameter *parameter = &swt_space_parameters(space)[index];
        cJSON *values = cJSON_AddArrayToObject(object, parameter->name);
        for (size_t choice = 0; choice < parameter->value_count; choice++)
            cJSON_AddItemToArray(values, value_json(parameter->values[choice]));
    }
    return object;
}

cJSON *swt_config_json(const SwtSpace *space, const SwtChoice *config)
{
    cJSON *object = cJSON_CreateObject();
    for (size_t index = 0; index < swt_space_parameter_count(space); index++)
        add_value(object, &swt_space_parameters(space)[index], config[index]);
    return object;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp((*(const SwtParameter *const *)left)->name, (*(const SwtParameter *const *)right)->name);
}

char *swt_config_key(const SwtSpace *space, const SwtChoice *config)
{
    const SwtParameter *parameters = swt_space_parameters(space);
    size_t count = swt_space_parameter_count(space);
    g_autofree const SwtParameter **sorted = g_new(const SwtParameter *, count + 1);
    for (size_t index = 0; index < count; index++)
        sorted[index] = &parameters[index];
    qsort(sorted, count, sizeof *sorted, compare_names);
    g_autoptr(cJSON) object = cJSON_CreateObject();
    for (size_t index = 0; index < count; index++)
        add_value(object, sorted[index], config[sorted[index] - parameters]);
    return cJSON_PrintUnformatted(object);
}

/* Looks for the value that is written as `text`, if given, and then for one that equals `number`. */
static bool find_value(const SwtParameter *parameter, const char *text, double number, SwtChoice *choice)
{
    char buffer[SWT_NUMBER_TEXT_SIZE];
    for (SwtChoice index = 0; text && index < parameter->value_count; index++)
        if (g_str_equal(swt_value_text(parameter->values[index], buffer), text)) {
            *choice = index;
            return true;
        }
    for (SwtChoice index = 0; index < parameter->value_count; index++)
        if (swt_value_number(parameter->values[index]) == number) {
            *choice = index;
            return true;
        }
    return false;
}

static bool read_item(const SwtParameter *parameter, const cJSON *item, const char *key, SwtChoice *choice)
{
    if (!item && parameter->role == SWT_PARAMETER_DEVICE_FLAG)
        return find_value(parameter, "", NAN, choice);
    if (!item) {
        *choice = 0;
        return parameter->value_count == 1;
    }
    double number = cJSON_IsBool(item) ? cJSON_IsTrue(item) : cJSON_GetNumberValue(item);
    if (!(fabs(number) >= 0x1p53))
        return find_value(parameter, cJSON_GetStringValue(item), number, choice);
    /* cJSON has dropped digits, which the key still holds. */
    g_autofree char *label = g_strdup_printf("\"%s\":", parameter->name);
    const char *start = strstr(key, label);
    g_autofree char *digits =
        start ? g_strndup(start + strlen(label), strcspn(start + strlen(label), ",}")) : NULL;
    return find_value(parameter, digits, digits ? NAN : number, choice);
}

bool swt_config_from_key(const SwtSpace *space, const char *key, bool exact, SwtChoice *config)
{
    g_autoptr(cJSON) object = cJSON_Parse(key);
    if (!cJSON_IsObject(object))
        return false;
    for (size_t index = 0; index < swt_space_parameter_count(space); index++) {
        const SwtParameter *parameter = &swt_space_parameters(space)[index];
        if (!read_item(parameter, cJSON_GetObjectItemCaseSensitive(object, parameter->name), key,
                       &config[index]))
            return false;
    }
    g_autofree char *own_key = exact ? swt_config_key(space, config) : NULL;
    swt_space_settle(space, config);
    return !exact || g_str_equal(own_key, key);
}

static bool needs_quotes(const char *text)
{
    return text[0] &&
           (strpbrk(text, ",;") || strchr("'\" \t\r\n", text[0]) || g_ascii_isspace(text[strlen(text) - 1]));
}

char *swt_config_text(const SwtSpace *space, const SwtChoice *config)
{
    GString *text = g_string_new(NULL);
    for (size_t index = 0; index < swt_space_parameter_count(space); index++) {
        const SwtParameter *parameter = &swt_space_parameters(space)[index];
        if (is_left_out(parameter, config[index]) || !swt_space_is_active(space, config, index))
            continue;
        char buffer[SWT_NUMBER_TEXT_SIZE];
        g_autoptr(GString) value = g_string_new(swt_value_text(parameter->values[config[index]], buffer));
        const char *quote = needs_quotes(value->str) ? "\"" : "";
        if (quote[0])
            g_string_replace(value, quote, "\"\"", 0);
        g_string_append_printf(text, "%s%s=%s%s%s", text->len ? "," : "", parameter->name, quote, value->str,
                               quote);
    }
    return g_string_free(text, false);
}

static const char separators[] = ",; \t\r\n";

/* Whether a separator, a name and "=" come next. */
static bool at_next_setting(const char *text)
{
    const char *name = text + strspn(text, separators), *end = name;
    while (g_ascii_isalnum(*end) || *end == '_')
        end++;
    return name > text && end > name && end[strspn(end, " ")] == '=';
}

/* Reads a value, and moves `text` past it. Inside quotes, a doubled quote stands for one. */
static char *take_value(const char **text, const SwtParameter *parameter)
{
    const char *at = *text + strspn(*text, " \t");
    if (*at != '"' && *at != '\'') {
        SwtChoice choice = 0;
        size_t length = strcspn(at, ",;");
        g_autofree char *whole = g_strstrip(g_strndup(at, length));
        if (!find_value(parameter, whole, NAN, &choice))
            for (length = 0; at[length] && !strchr(",;", at[length]) && !at_next_setting(at + length);)
                length++;
        *text = at + length;
        return g_strstrip(g_strndup(at, length));
    }
    GString *value = g_string_new(NULL);
    for (char quote = *at++; *at; at++) {
        if (*at == quote && *++at != quote)
            break;
        g_string_append_c(value, *at);
    }
    *text = at;
    return g_string_free(value, false);
}

static double number_in(const char *text)
{
    if (g_ascii_strcasecmp(text, "true") == 0 || g_ascii_strcasecmp(text, "false") == 0)
        return g_ascii_tolower(text[0]) == 't';
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    return end > text && !*end ? number : NAN;
}

char *swt_parameter_values_text(const SwtParameter *parameter)
{
    enum { MOST_SHOWN = 12 };
    GString *text = g_string_new(NULL);
    for (size_t index = 0; index < parameter->value_count; index++) {
        if (index == MOST_SHOWN - 2 && parameter->value_count > MOST_SHOWN) {
            g_string_append(text, ", ...");
            index = parameter->value_count - 1;
        }
        char buffer[SWT_NUMBER_TEXT_SIZE];
        const char *quote = parameter->values[index].kind == SWT_VALUE_TEXT ? "'" : "";
        g_string_append_printf(text, "%s%s%s%s", index ? ", " : "", quote,
                               swt_value_text(parameter->values[index], buffer), quote);
    }
    return g_string_free(text, false);
}

static const SwtParameter *find_parameter(const SwtSpace *space, const char *name, GError **error)
{
    size_t count = swt_space_parameter_count(space);
    g_autofree const char **names = g_new(const char *, count + 1);
    for (size_t index = 0; index < count; index++) {
        names[index] = swt_space_parameters(space)[index].name;
        if (g_str_equal(names[index], name))
            return &swt_space_parameters(space)[index];
    }
    const char *nearest = swt_nearest_name(name, names, count);
    g_autofree char *advice = nearest ? g_strdup_printf("; did you mean '%s'?", nearest) : g_strdup("");
    g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "unknown parameter '%s'%s", name, advice);
    return NULL;
}

bool swt_config_parse(const SwtSpace *space, const char *text, SwtChoice *config, GError **error)
{
    g_autofree bool *is_set = g_new0(bool, swt_space_parameter_count(space));
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, "=,;");
        g_autofree char *name = g_strstrip(g_strndup(text, length));
        if (text[length] != '=')
            return swt_fail(error, SWT_ERROR_INPUT, "expected NAME=VALUE, not '%s'", name);
        const SwtParameter *parameter = find_parameter(space, name, error);
        if (!parameter)
            return false;
        size_t index = parameter - swt_space_parameters(space);
        if (is_set[index])
            return swt_fail(error, SWT_ERROR_INPUT, "%s is given twice", name);
        is_set[index] = true;
        text += length + 1;
        g_autofree char *value = take_value(&text, parameter);
        if (!find_value(parameter, value, number_in(value), &config[index])) {
            g_autofree char *values = swt_parameter_values_text(parameter);
            return swt_fail(error, SWT_ERROR_INPUT, "%s has no value '%s'; its values are %s", name, value,
                            values);
        }
    }
    return true;
}
