#include "problem/reader.h"

#include "base/expression/suggest.h"

const cJSON *swt_member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

const char *swt_member_text(const cJSON *object, const char *key, const char *otherwise)
{
    const char *text = cJSON_GetStringValue(swt_member(object, key));
    return text ? text : otherwise;
}

bool swt_member_is(const cJSON *object, const char *key, const char *word)
{
    return g_ascii_strcasecmp(swt_member_text(object, key, ""), word) == 0;
}

bool swt_member_truth(const cJSON *object, const char *key, bool otherwise)
{
    const cJSON *item = swt_member(object, key);
    return item ? cJSON_IsTrue(item) || item->valuedouble != 0 : otherwise;
}

size_t swt_item_count(const cJSON *list)
{
    return cJSON_IsArray(list) ? cJSON_GetArraySize(list) : list != NULL;
}

const char *swt_reader_place(const SwtReader *reader, const cJSON *item)
{
    const char *place = g_hash_table_lookup(reader->places, item);
    return place ? place : "top level";
}

bool swt_reader_blame(const SwtReader *reader, const cJSON *item)
{
    g_prefix_error(reader->error, "%s: ", swt_reader_place(reader, item));
    return false;
}

void swt_reader_error(const SwtReader *reader, const cJSON *item, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(reader->error, g_error_new_valist(SWT_ERROR, SWT_ERROR_INPUT, format, arguments));
    va_end(arguments);
    swt_reader_blame(reader, item);
}

void swt_reader_warn(const SwtReader *reader, const cJSON *item, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(reader->definition->warnings,
                    g_strdup_printf("%s: %s: %s", reader->definition->problem.path,
                                    swt_reader_place(reader, item), cause));
}

bool swt_reader_unknown(const SwtReader *reader, const cJSON *item, const char *what,
                        const char *const *names, size_t count)
{
    enum { MOST_LISTED = 8 };
    const char *nearest = swt_nearest_name(item->valuestring, names, count);
    g_autoptr(GString) hint = g_string_new("");
    if (nearest)
        g_string_printf(hint, "; did you mean '%s'?", nearest);
    for (size_t i = 0; !nearest && i < MIN(count, MOST_LISTED); i++)
        g_string_append_printf(hint, "%s%s", i ? ", " : "; known are ", names[i]);
    return swt_reader_fail(reader, item, "unknown %s '%s'%s%s", what, item->valuestring, hint->str,
                           !nearest && count > MOST_LISTED ? " and more" : "");
}

const cJSON *swt_reader_require(const SwtReader *reader, const cJSON *object, const char *key)
{
    const cJSON *member = swt_member(object, key);
    if (!member)
        swt_reader_error(reader, object, "'%s' is missing", key);
    return member;
}

char *swt_reader_path(const cJSON *item)
{
    return g_strdelimit(g_strdup(item->valuestring), "\\", '/');
}

bool swt_reader_lacks_file(const SwtReader *reader, const cJSON *item)
{
    if (strpbrk(item->valuestring, "\b\f\n\r\t"))
        return swt_reader_fail(reader, item,
                               "a backslash in the path has started an escape; write it twice, or use /");
    return swt_reader_fail(reader, item, "cannot find '%s' from %s", item->valuestring,
                           reader->definition->folder);
}

const char *swt_reader_keep_text(const SwtReader *reader, const char *text)
{
    return swt_definition_keep(reader->definition, g_strdup(text));
}

const SwtFormula *swt_reader_parse(const SwtReader *reader, const cJSON *item, const char *text,
                                   const char *extra_name)
{
    if (reader->definition->formula_bytes + reader->definition->arena.bytes > SWT_MOST_BYTES) {
        swt_reader_error(reader, item, "the file's expressions and their lists take more than %d MiB",
                         SWT_MOST_BYTES >> 20);
        return NULL;
    }
    SwtFormula *formula = swt_formula_new(&reader->definition->scope, text, swt_reader_place(reader, item),
                                          extra_name, reader->error);
    if (!formula)
        return NULL;
    g_ptr_array_add(reader->definition->formulas, formula);
    reader->definition->formula_bytes += swt_expression_bytes(formula->expression);
    return formula;
}

const SwtFormula *swt_reader_formula(const SwtReader *reader, const cJSON *item)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    const char *text = cJSON_IsBool(item)  ? (cJSON_IsTrue(item) ? "True" : "False")
                       : item->valuestring ? item->valuestring
                                           : g_ascii_dtostr(number, sizeof number, item->valuedouble);
    return swt_reader_parse(reader, item, text, NULL);
}

bool swt_reader_varies(const SwtReader *reader, const SwtFormula *formula)
{
    return swt_formula_uses(formula, 0, reader->definition->scope.parameter_count);
}

bool swt_reader_evaluate(const SwtReader *reader, const SwtFormula *formula, SwtValue *value)
{
    SwtDefinition *definition = reader->definition;
    return formula && swt_formula_evaluate(formula, (const SwtValue *)definition->scope.values->data,
                                           &definition->arena, value, reader->error);
}

const SwtFormula *swt_reader_count_formula(const SwtReader *reader, const cJSON *item)
{
    const SwtFormula *formula = swt_reader_formula(reader, item);
    const SwtValue *constants = (const SwtValue *)reader->definition->scope.values->data;
    size_t count = 0;
    bool usable = formula && (swt_reader_varies(reader, formula) ||
                              swt_formula_count(formula, constants, &count, reader->error));
    return usable ? formula : NULL;
}

bool swt_reader_count(const SwtReader *reader, const cJSON *item, size_t least, size_t *count)
{
    uint64_t number = *count;
    if (item && (!swt_json_unsigned(item, &number) || number < least || number > SWT_COUNT_LIMIT))
        return swt_reader_fail(reader, item, "must be a whole number from %zu to 2**48", least);
    *count = number;
    return true;
}

bool swt_reader_find_argument(const SwtReader *reader, const cJSON *name, size_t *index)
{
    const SwtProblem *problem = &reader->definition->problem;
    g_autofree const char **names = g_new(const char *, problem->argument_count + 1);
    size_t matches = 0;
    for (size_t i = 0; i < problem->argument_count; i++) {
        names[i] = problem->arguments[i].name;
        if (g_str_equal(names[i], name->valuestring)) {
            *index = i;
            matches++;
        }
    }
    if (matches == 0)
        return swt_reader_unknown(reader, name, "argument", names, problem->argument_count);
    return matches == 1 ||
           swt_reader_fail(reader, name, "several arguments are called '%s'", name->valuestring);
}
