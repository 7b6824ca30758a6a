/* TuningParameters: names, values and defaults. */
#include "problem/lexeme.h"
#include "problem/options.h"
#include "problem/reader.h"

#include <math.h>

enum { PARAMETER_LIMIT = 1000, VALUE_LIMIT = 4000000 };

bool swt_read_parameter_names(SwtReader *reader, const cJSON *parameters)
{
    SwtScope *scope = &reader->definition->scope;
    if (swt_item_count(parameters) > PARAMETER_LIMIT)
        return swt_reader_fail(reader, parameters, "more than %d parameters", PARAMETER_LIMIT);
    SWT_EACH_ITEM(json, parameters) {
        const cJSON *name = swt_reader_require(reader, json, "Name");
        if (!name)
            return false;
        if (!swt_is_identifier(name->valuestring) || g_str_equal(name->valuestring, "ProblemSize"))
            return swt_reader_fail(reader, name, "'%s' cannot name a parameter", name->valuestring);
        if (swt_scope_find(scope, name->valuestring) >= 0)
            swt_reader_warn(reader, json, "replaces the earlier parameter '%s'", name->valuestring);
        else
            swt_scope_add(scope, swt_reader_keep_text(reader, name->valuestring),
                          (SwtValue){.kind = SWT_VALUE_LIST});
    }
    scope->parameter_count = scope->names->len;
    return true;
}

static SwtValue value_of_json(const SwtReader *reader, const cJSON *item)
{
    SwtValue value = {.kind = SWT_VALUE_INTEGER};
    if (cJSON_IsString(item))
        return (SwtValue){.kind = SWT_VALUE_TEXT, .text = swt_reader_keep_text(reader, item->valuestring)};
    if (cJSON_IsBool(item))
        return (SwtValue){.kind = SWT_VALUE_BOOLEAN, .integer = cJSON_IsTrue(item)};
    if (swt_json_is_integer(item) && swt_json_integer(item, &value.integer))
        return value;
    return (SwtValue){.kind = SWT_VALUE_REAL, .real = item->valuedouble};
}

/* A list that the problem owns and that may be changed. */
static SwtValue *read_list(const SwtReader *reader, const cJSON *json, const char *name, size_t *count)
{
    g_hash_table_remove(reader->definition->origins, name);
    if (!cJSON_IsString(json)) {
        SwtValue *values =
            swt_definition_keep(reader->definition, g_new0(SwtValue, swt_item_count(json) + 1));
        SWT_EACH_ITEM(item, json)
            values[(*count)++] = value_of_json(reader, item);
        return values;
    }
    const SwtFormula *formula = swt_reader_formula(reader, json);
    SwtValue list;
    if (formula && swt_reader_varies(reader, formula)) {
        swt_reader_error(reader, json, "cannot read parameters; relate them in Conditions");
        return NULL;
    }
    if (!swt_reader_evaluate(reader, formula, &list))
        return NULL;
    if (list.kind != SWT_VALUE_LIST) {
        swt_reader_error(reader, json, "must give a list, such as [1, 2, 4]");
        return NULL;
    }
    g_hash_table_insert(reader->definition->origins, g_strdup(name), (void *)formula);
    SwtValue *values = swt_definition_keep(reader->definition, g_new0(SwtValue, list.list.count + 1));
    for (; *count < list.list.count; ++*count)
        values[*count] = list.list.items[*count];
    return values;
}

static bool check_flag(const SwtReader *reader, const cJSON *json, SwtValue value)
{
    if (value.kind != SWT_VALUE_TEXT)
        return swt_reader_fail(reader, json, "a flag's values are strings, such as '' and '-cl-mad-enable'");
    g_auto(GStrv) words = swt_options_split(value.text);
    for (char **word = words; *word; word++)
        if (g_str_has_prefix(*word, "-I") || swt_option_reads_file(*word))
            return swt_reader_fail(reader, json, "'%s' cannot be tuned; choose among files with #if", *word);
    return true;
}

static bool apply_type(const SwtReader *reader, const cJSON *parameter, SwtValue *value)
{
    const cJSON *json = swt_member(parameter, "Values");
    if (value->kind == SWT_VALUE_LIST || (value->kind == SWT_VALUE_REAL && !isfinite(value->real)))
        return swt_reader_fail(reader, json, "a value must be a finite number, a truth value or a string");
    if (swt_member_is(parameter, "Type", "uint") && swt_value_number(*value) < 0)
        return swt_reader_fail(reader, json, "the type 'uint' has no negative values");
    if (value->kind == SWT_VALUE_INTEGER &&
        (swt_member_is(parameter, "Type", "float") || swt_member_is(parameter, "Type", "double")))
        *value = (SwtValue){.kind = SWT_VALUE_REAL, .real = (double)value->integer};
    return !swt_member_is(parameter, "Type", "flag") || check_flag(reader, json, *value);
}

/* A text that is the same for 1, 1.0, True and '1'. */
static char *identity(SwtValue value)
{
    if (value.kind == SWT_VALUE_REAL && value.real == floor(value.real) && fabs(value.real) < 0x1p63)
        value = (SwtValue){.kind = SWT_VALUE_INTEGER, .integer = (int64_t)value.real};
    char buffer[SWT_NUMBER_TEXT_SIZE];
    return g_strdup(swt_value_text(value, buffer));
}

/* Sets `choice` to the Default's position, or to -1 when the Default is absent or not among the values. */
static bool read_values(const SwtReader *reader, const cJSON *json, SwtParameter *parameter, int *choice)
{
    const cJSON *list = swt_reader_require(reader, json, "Values"), *fallback = swt_member(json, "Default");
    SwtValue *values = list ? read_list(reader, list, parameter->name, &parameter->value_count) : NULL;
    if (!values)
        return false;
    if (parameter->value_count == 0)
        return swt_reader_fail(reader, list, "the list is empty");
    if (fallback && swt_item_count(fallback) != 1)
        return swt_reader_fail(reader, fallback, "must be one value");
    g_autofree char *wanted = NULL;
    SWT_EACH_ITEM(item, fallback)
        wanted = identity(value_of_json(reader, item));
    g_autoptr(GHashTable) seen = swt_words_new();
    for (size_t i = 0; i < parameter->value_count; i++) {
        if (!apply_type(reader, json, &values[i]))
            return false;
        char *text = identity(values[i]);
        if (!g_hash_table_add(seen, text))
            return swt_reader_fail(reader, list, "the value '%.80s' is given twice", text);
        if (g_strcmp0(text, wanted) == 0)
            *choice = (int)i;
    }
    if (wanted && *choice < 0)
        swt_reader_warn(reader, fallback,
                        "'%s' is not among the Values, so there is no default configuration", wanted);
    parameter->values = values;
    return true;
}

bool swt_read_parameter_values(SwtReader *reader, const cJSON *parameters)
{
    SwtDefinition *definition = reader->definition;
    SwtScope *scope = &definition->scope;
    g_array_set_size(definition->parameters, scope->parameter_count);
    g_array_set_size(definition->start, scope->parameter_count);
    definition->default_given = swt_definition_keep(definition, g_new0(bool, scope->parameter_count));
    bool any_default = false, all_honoured = true;
    size_t value_count = 0;
    SWT_EACH_ITEM(json, parameters) {
        size_t index = swt_scope_find(scope, swt_member_text(json, "Name", NULL));
        SwtParameter *parameter = swt_definition_parameter(definition, index);
        *parameter = (SwtParameter){.name = scope->names->pdata[index],
                                    .role = swt_member_is(json, "Type", "flag") ? SWT_PARAMETER_FLAG
                                                                                : SWT_PARAMETER_MACRO};
        int choice = -1;
        if (!read_values(reader, json, parameter, &choice))
            return false;
        value_count += parameter->value_count;
        if (value_count > VALUE_LIMIT)
            return swt_reader_fail(reader, parameters, "more than %d values in all", VALUE_LIMIT);
        g_array_index(scope->values, SwtValue, index) =
            (SwtValue){.kind = SWT_VALUE_LIST, .list = {parameter->values, parameter->value_count}};
        g_array_index(definition->start, SwtChoice, index) = MAX(choice, 0);
        definition->default_given[index] = choice >= 0;
        any_default |= choice >= 0;
        all_honoured &= choice >= 0 || !swt_member(json, "Default");
    }
    definition->problem.has_default = any_default && all_honoured;
    return true;
}
