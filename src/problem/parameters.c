/* TuningParameters: names, values and defaults. */
#include "problem/reader.h"
#include "problem/source/options.h"
#include "problem/source/words.h"

#include <math.h>

enum { PARAMETER_LIMIT = 2000, VALUE_LIMIT = 4000000 };

bool swt_read_parameter_names(SwtReader *reader, const cJSON *parameters)
{
    SwtFormulaScope *scope = &reader->definition->scope;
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

static bool spells_number(SwtValue value)
{
    char *end = NULL;
    return value.kind == SWT_VALUE_TEXT && isfinite(g_ascii_strtod(value.text, &end)) && end > value.text &&
           !*end;
}

static bool apply_type(const SwtReader *reader, const cJSON *parameter, SwtValue *values, size_t count)
{
    const cJSON *json = swt_member(parameter, "Values");
    bool is_unsigned = swt_member_is(parameter, "Type", "uint"),
         is_flag = swt_member_is(parameter, "Type", "flag");
    bool is_integer = is_unsigned || swt_member_is(parameter, "Type", "int");
    bool is_real = swt_member_is(parameter, "Type", "float") || swt_member_is(parameter, "Type", "double");
    double whole_real = NAN;
    for (SwtValue *value = values; value < values + count; value++) {
        if (value->kind == SWT_VALUE_LIST || (value->kind == SWT_VALUE_REAL && !isfinite(value->real)))
            return swt_reader_fail(reader, json,
                                   "a value must be a finite number, a truth value or a string");
        if (is_unsigned && swt_value_number(*value) < 0)
            return swt_reader_fail(reader, json, "the type 'uint' has no negative values");
        if ((is_integer || is_real) && spells_number(*value))
            return swt_reader_fail(
                reader, json,
                "'%.40s' is a text, which equals no number; drop its quotes, or make the Type 'string'",
                value->text);
        if (is_flag && !check_flag(reader, json, *value))
            return false;
        if (is_real && value->kind == SWT_VALUE_INTEGER)
            *value = (SwtValue){.kind = SWT_VALUE_REAL, .real = (double)value->integer};
        if (is_integer && value->kind == SWT_VALUE_REAL && value->real == floor(value->real))
            whole_real = value->real;
    }
    if (!isnan(whole_real))
        swt_reader_warn(reader, json, "%.1f reaches the kernel as a real; write // or int() for an integer",
                        whole_real);
    return true;
}

/* A text that is the same for 1, 1.0, True and '1'. */
static char *identity(SwtValue value)
{
    if (value.kind == SWT_VALUE_REAL && value.real == floor(value.real) && fabs(value.real) < 0x1p63)
        value = (SwtValue){.kind = SWT_VALUE_INTEGER, .integer = (int64_t)value.real};
    char buffer[SWT_NUMBER_TEXT_SIZE];
    return g_strdup(swt_value_text(value, buffer));
}

static bool check_distinct(const SwtReader *reader, const cJSON *list, const SwtValue *values, size_t count)
{
    size_t rising = 1, falling = 1;
    for (size_t i = 1; i < count; i++) {
        rising += swt_value_number(values[i]) > swt_value_number(values[i - 1]);
        falling += swt_value_number(values[i]) < swt_value_number(values[i - 1]);
    }
    if (rising == count || falling == count)
        return true;
    g_autoptr(GHashTable) seen = swt_words_new();
    for (size_t i = 0; i < count; i++) {
        char *text = identity(values[i]);
        if (!g_hash_table_add(seen, text))
            return swt_reader_fail(reader, list, "the value '%.80s' is given twice", text);
    }
    return true;
}

/* The position of the Default among the values, or -1. */
static int find_default(const SwtReader *reader, const cJSON *json, const SwtParameter *parameter)
{
    g_autofree char *wanted = identity(value_of_json(reader, cJSON_IsArray(json) ? json->child : json));
    double number = g_ascii_strtod(wanted, NULL);
    for (size_t i = 0; i < parameter->value_count; i++) {
        SwtValue value = parameter->values[i];
        g_autofree char *text =
            value.kind == SWT_VALUE_TEXT || swt_value_number(value) == number ? identity(value) : NULL;
        if (g_strcmp0(text, wanted) == 0)
            return (int)i;
    }
    swt_reader_warn(reader, json, "'%s' is not among the Values, so there is no default configuration",
                    wanted);
    return -1;
}

/* Sets `choice` to the Default's position, if it has one. */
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
    if (!apply_type(reader, json, values, parameter->value_count) ||
        !check_distinct(reader, list, values, parameter->value_count))
        return false;
    parameter->values = values;
    if (fallback)
        *choice = find_default(reader, fallback, parameter);
    return true;
}

bool swt_definition_launch_reads(const SwtDefinition *definition, size_t index)
{
    const SwtKernel *kernel = &definition->kernel;
    const SwtParameter *parameter = swt_definition_parameter(definition, index);
    bool is_read = parameter->role != SWT_PARAMETER_MACRO ||
                   g_strv_contains((const char *const *)kernel->name_parts, parameter->name);
    for (guint i = 0; i < definition->formulas->len && !is_read; i++)
        is_read = swt_formula_uses(definition->formulas->pdata[i], index, index + 1);
    return is_read;
}

static bool has_effect(const SwtDefinition *definition, size_t index)
{
    const SwtKernel *kernel = &definition->kernel;
    for (size_t i = 0; i < kernel->macro_count; i++)
        if (kernel->macros[i].kind == SWT_MACRO_PARAMETER && kernel->macros[i].index == index)
            return true;
    return swt_definition_launch_reads(definition, index);
}

void swt_warn_of_idle_parameters(const SwtReader *reader, const cJSON *parameters)
{
    SWT_EACH_ITEM(json, parameters) {
        const char *name = swt_member_text(json, "Name", NULL);
        size_t index = swt_scope_find(&reader->definition->scope, name);
        if (swt_definition_parameter(reader->definition, index)->value_count > 1 &&
            !has_effect(reader->definition, index))
            swt_reader_warn(reader, json,
                            "neither the source nor the launch reads '%s', so its values change nothing",
                            name);
    }
}

bool swt_read_parameter_values(SwtReader *reader, const cJSON *parameters)
{
    SwtDefinition *definition = reader->definition;
    SwtFormulaScope *scope = &definition->scope;
    g_array_set_size(definition->parameters, scope->parameter_count);
    g_array_set_size(definition->start, scope->parameter_count);
    definition->default_given = swt_definition_keep(definition, g_new0(bool, scope->parameter_count));
    definition->activities =
        swt_definition_keep(definition, g_new0(SwtActivityTexts, scope->parameter_count));
    bool all_honoured = true;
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
        const cJSON *active = swt_member(json, "Active");
        definition->activities[index].declared =
            active ? swt_reader_keep_text(reader, active->valuestring) : NULL;
        definition->activities[index].place =
            active ? swt_reader_keep_text(reader, swt_reader_place(reader, active)) : NULL;
        all_honoured &= choice >= 0 || !swt_member(json, "Default");
    }
    definition->problem.has_default = all_honoured;
    return true;
}
