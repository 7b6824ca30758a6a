/* Arguments: types, roles, sizes and contents. */
#include "problem/reader.h"
#include "problem/source/words.h"

#include <math.h>

enum { ARGUMENT_LIMIT = 4096, TYPE_SIZE_LIMIT = 1 << 16 };

static SwtType byte_type(void)
{
    return (SwtType){swt_scalar_type(SWT_NUMBER_UNSIGNED, 1), 1, 1};
}

static bool read_type(const SwtReader *reader, const cJSON *json, SwtType *type)
{
    static const char *const COMMON[] = {"float",  "double", "half",  "int32", "uint32", "int64", "uint64",
                                         "float4", "int8",   "uint8", "int16", "uint16", "bool",  "custom"};
    const cJSON *name = swt_reader_require(reader, json, "Type"), *size = swt_member(json, "TypeSize");
    uint64_t bytes = 0;
    if (!name)
        return false;
    if (size && (!swt_json_unsigned(size, &bytes) || bytes > TYPE_SIZE_LIMIT))
        return swt_reader_fail(reader, size, "must be a count of at most %d bytes", TYPE_SIZE_LIMIT);
    if (swt_member_is(json, "Type", "custom")) {
        *type = (SwtType){swt_scalar_type(SWT_NUMBER_UNSIGNED, 1), bytes, bytes};
        return bytes > 0 || swt_reader_fail(reader, name, "'custom' needs a TypeSize");
    }
    if (!swt_type_parse(name->valuestring, type))
        return swt_reader_unknown(reader, name, "type", COMMON, G_N_ELEMENTS(COMMON));
    if (swt_problem_is_cuda(&reader->definition->problem))
        type->stored_lanes = type->lanes;
    return bytes == 0 || bytes == swt_type_bytes(*type) ||
           swt_reader_fail(reader, size, "the size of '%s' is %zu", name->valuestring, swt_type_bytes(*type));
}

/* T1's schema allows only a number as FillValue, so a generator may give a scalar's expression. */
static const char *scalar_key(const cJSON *json)
{
    return swt_member_is(json, "FillType", "Generator") && !swt_member(json, "FillValue") ? "DataSource"
                                                                                          : "FillValue";
}

/* A scalar that cannot be a constant is passed over here; swt_read_arguments reports its faults. */
bool swt_read_named_scalars(SwtReader *reader)
{
    const cJSON *arguments = swt_member(reader->specification, "Arguments");
    if (swt_item_count(arguments) > ARGUMENT_LIMIT)
        return swt_reader_fail(reader, arguments, "more than %d arguments", ARGUMENT_LIMIT);
    SwtFormulaScope *scope = &reader->definition->scope;
    SwtReader quiet = *reader;
    quiet.error = NULL;
    SWT_EACH_ITEM(json, arguments) {
        const char *name = swt_member_text(json, "Name", "");
        const cJSON *given = swt_member(json, scalar_key(json));
        SwtType type;
        if (!swt_member_is(json, "MemoryType", "Scalar") || !given || cJSON_IsArray(given) ||
            !swt_is_identifier(name) || swt_scope_find(scope, name) >= 0 || !read_type(&quiet, json, &type))
            continue;
        const SwtFormula *formula = swt_reader_formula(&quiet, given);
        SwtValue value;
        if (!formula || swt_reader_varies(reader, formula) || !swt_reader_evaluate(&quiet, formula, &value))
            continue;
        if (type.scalar->kind != SWT_NUMBER_REAL && value.kind == SWT_VALUE_REAL && fabs(value.real) < 0x1p63)
            value = (SwtValue){.kind = SWT_VALUE_INTEGER, .integer = (int64_t)value.real};
        swt_scope_add(scope, swt_reader_keep_text(reader, name), value);
        g_hash_table_insert(reader->definition->origins, g_strdup(name), (void *)formula);
    }
    return true;
}

static bool read_scalar_from_file(const SwtReader *reader, const cJSON *json, size_t index, SwtFill *fill)
{
    SwtType type = reader->definition->problem.arguments[index].type;
    fill->element = swt_definition_keep(reader->definition, g_malloc0(swt_type_bytes(type)));
    if (!swt_read_fill(reader, json, index, fill))
        return false;
    if (fill->kind != SWT_FILL_FILE)
        return true;
    if (fill->file.bytes != swt_type_bytes(type))
        return swt_reader_fail(reader, swt_member(json, "DataSource"), "must hold one element for a scalar");
    fill->kind = SWT_FILL_CONSTANT;
    return swt_data_file_read(&fill->file, type, fill->element, reader->error);
}

static bool read_scalar(const SwtReader *reader, const cJSON *json, size_t index)
{
    SwtContents *contents = &reader->definition->contents[index];
    if (swt_member_is(json, "FillType", "BinaryRaw"))
        return read_scalar_from_file(reader, json, index, &contents->initial);
    const cJSON *value = swt_reader_require(reader, json, scalar_key(json));
    if (!value)
        return false;
    if (cJSON_IsString(value)) {
        const SwtFormula *formula = swt_reader_formula(reader, value);
        if (!formula || swt_reader_varies(reader, formula))
            return (contents->formula = formula) != NULL;
    }
    return swt_read_element(reader, value, reader->definition->problem.arguments[index].type,
                            &contents->initial);
}

static bool read_buffer_size(const SwtReader *reader, const cJSON *size, SwtArgument *argument)
{
    const SwtFormula *formula = swt_reader_formula(reader, size);
    SwtValue value;
    if (!formula)
        return false;
    SwtReader quiet = *reader;
    quiet.error = swt_reader_varies(reader, formula) ? NULL : reader->error;
    double count = swt_reader_evaluate(&quiet, formula, &value) ? trunc(swt_value_number(value)) : NAN;
    if (quiet.error && *quiet.error)
        return false;
    if (isnan(count) && swt_reader_varies(reader, formula))
        return swt_reader_fail(
            reader, size,
            "a buffer has one size for all configurations, so here a parameter is the list "
            "of its values; write max(NAME)");
    if (!(count >= 1 && count * (double)swt_type_bytes(argument->type) <= SWT_COUNT_LIMIT))
        return swt_reader_fail(
            reader, size, "gives %g elements; a buffer has at least one, and at most 2**48 bytes", count);
    argument->bytes = (size_t)count * swt_type_bytes(argument->type);
    return true;
}

static bool read_access(const SwtReader *reader, const cJSON *json, SwtArgument *argument)
{
    if (swt_member_is(json, "AccessType", "ReadOnly")) {
        argument->role = SWT_ARGUMENT_INPUT;
        return !swt_member_truth(json, "Output", false) ||
               swt_reader_fail(reader, swt_member(json, "Output"), "a ReadOnly buffer cannot be an output");
    }
    argument->role = !swt_member_truth(json, "Output", true)          ? SWT_ARGUMENT_SCRATCH
                     : swt_member_is(json, "AccessType", "WriteOnly") ? SWT_ARGUMENT_OUTPUT
                                                                      : SWT_ARGUMENT_IN_PLACE;
    return true;
}

static bool read_buffer(const SwtReader *reader, const cJSON *json, size_t index, SwtArgument *argument)
{
    SwtFill *fill = &reader->definition->contents[index].initial;
    const cJSON *size = swt_member(json, "Size");
    if (!size && swt_member_is(json, "MemoryType", "Symbol"))
        argument->bytes = swt_type_bytes(argument->type);
    if (!read_access(reader, json, argument) ||
        (!argument->bytes && !swt_member_is(json, "FillType", "BinaryRaw") &&
         !swt_reader_require(reader, json, "Size")) ||
        (size && !read_buffer_size(reader, size, argument)) || !swt_read_fill(reader, json, index, fill))
        return false;
    if (fill->kind != SWT_FILL_FILE)
        return true;
    size_t element = swt_type_bytes(argument->type);
    size_t wanted = argument->bytes / element, found = fill->file.bytes / element;
    if (found < wanted)
        return swt_reader_fail(reader, size, "is %zu, but %s holds only %zu elements", wanted,
                               fill->file.path, found);
    if (size && found > wanted)
        swt_reader_warn(reader, size, "is %zu, but the buffer takes all %zu elements of its file", wanted,
                        found);
    argument->bytes = fill->file.bytes;
    return true;
}

static bool read_symbol(const SwtReader *reader, const cJSON *json, size_t index, SwtArgument *argument)
{
    if (!swt_reader_require(reader, json, "Name") || !read_buffer(reader, json, index, argument))
        return false;
    argument->is_symbol = true;
    argument->role = SWT_ARGUMENT_INPUT;
    return !(swt_member_truth(json, "Output", false) || swt_member_is(json, "AccessType", "WriteOnly")) ||
           swt_reader_fail(reader, json, "a symbol cannot be an output");
}

static bool read_image(const SwtReader *reader, const cJSON *json, size_t index, SwtArgument *argument)
{
    SwtFill *fill = &reader->definition->contents[index].initial;
    if (!read_access(reader, json, argument) || !swt_read_image(reader, json, argument) ||
        !swt_read_fill(reader, json, index, fill))
        return false;
    return fill->kind != SWT_FILL_FILE || fill->file.bytes == argument->bytes ||
           swt_reader_fail(reader, swt_member(json, "DataSource"), "holds %zu bytes, but the image has %zu",
                           (size_t)fill->file.bytes, argument->bytes);
}

static bool read_local(const SwtReader *reader, const cJSON *size, size_t index, SwtArgument *argument)
{
    argument->role = SWT_ARGUMENT_LOCAL;
    reader->definition->contents[index].formula = size ? swt_reader_count_formula(reader, size) : NULL;
    return reader->definition->contents[index].formula != NULL;
}

static bool read_argument(const SwtReader *reader, const cJSON *json, size_t index, SwtArgument *argument)
{
    const char *name = swt_member_text(json, "Name", "");
    argument->name = swt_definition_keep(reader->definition,
                                         *name ? g_strdup(name) : g_strdup_printf("argument %zu", index));
    const cJSON *memory = swt_reader_require(reader, json, "MemoryType");
    if (!memory)
        return false;
    bool is_cuda = swt_problem_is_cuda(&reader->definition->problem);
    if (is_cuda && swt_member_is(json, "MemoryType", "Local"))
        return swt_reader_fail(reader, memory, "CUDA passes no local memory; give its bytes as SharedMemory");
    if (is_cuda &&
        (swt_member_is(json, "MemoryType", "Image") || swt_member_is(json, "MemoryType", "Sampler")))
        return swt_reader_fail(reader, memory, "CUDA's textures are not supported");
    argument->type = byte_type();
    if (swt_member_is(json, "MemoryType", "Sampler"))
        return swt_read_sampler(reader, json, argument);
    if (swt_member_is(json, "MemoryType", "Null") || swt_member(json, "View")) {
        argument->role = swt_member(json, "View") ? SWT_ARGUMENT_VIEW : SWT_ARGUMENT_NULL;
        return true;
    }
    if (!read_type(reader, json, &argument->type))
        return false;
    argument->is_custom = swt_member_is(json, "Type", "custom");
    argument->is_from_file = swt_member_is(json, "FillType", "BinaryRaw");
    argument->is_random = swt_member_is(json, "FillType", "Random");
    if (swt_member_is(json, "MemoryType", "Image"))
        return read_image(reader, json, index, argument);
    if (swt_member_is(json, "MemoryType", "Scalar"))
        return read_scalar(reader, json, index);
    if (is_cuda &&
        (swt_member_is(json, "MemoryType", "Symbol") || swt_member_is(json, "MemType", "Constant")))
        return read_symbol(reader, json, index, argument);
    if (swt_member_is(json, "MemoryType", "Vector"))
        return read_buffer(reader, json, index, argument);
    if (swt_member_is(json, "MemoryType", "Local"))
        return read_local(reader, swt_reader_require(reader, json, "Size"), index, argument);
    return swt_reader_fail(reader, memory, "OpenCL has no symbols; pass a Vector to a __constant pointer");
}

/* Reads those that have a Size, or the others. */
static bool read_some_arguments(const SwtReader *reader, const cJSON *list, bool sized,
                                SwtArgument *arguments)
{
    size_t index = 0;
    SWT_EACH_ITEM(json, list) {
        bool is_sized = swt_member(json, "Size") && !swt_member_is(json, "MemoryType", "Scalar");
        if (is_sized == sized && !read_argument(reader, json, index, &arguments[index]))
            return false;
        const char *path = reader->definition->contents[index].initial.file.path;
        arguments[index].is_callers_array = path && g_str_has_prefix(path, SWT_MEMORY_FOLDER);
        index++;
    }
    return true;
}

static bool is_passed(const cJSON *json)
{
    return swt_member_truth(json, "Passed", true) && !swt_member_is(json, "MemoryType", "Symbol");
}

/* Symbols may stand anywhere in the file, but the kernel takes the first arguments. */
static void move_symbols_last(cJSON *list)
{
    cJSON *next = cJSON_IsArray(list) ? list->child : NULL;
    for (int left = next ? cJSON_GetArraySize(list) : 0; left > 0; left--) {
        cJSON *json = next;
        next = json->next;
        if (swt_member_is(json, "MemoryType", "Symbol"))
            cJSON_AddItemToArray(list, cJSON_DetachItemViaPointer(list, json));
    }
}

/* Follows the views, which may name later arguments, and counts the arguments that the kernel takes. */
static bool link_arguments(const SwtReader *reader, const cJSON *list, SwtArgument *arguments)
{
    SwtProblem *problem = &reader->definition->problem;
    size_t index = 0, hidden = 0;
    SWT_EACH_ITEM(json, list) {
        SwtArgument *argument = &arguments[index++];
        if (argument->role == SWT_ARGUMENT_VIEW && !swt_read_view(reader, swt_member(json, "View"), argument))
            return false;
        if (!is_passed(json))
            hidden++;
        else if (hidden)
            return swt_reader_fail(reader, json, "must come before the arguments that are not Passed");
    }
    problem->passed_count = problem->argument_count - hidden;
    return !hidden || index == problem->argument_count ||
           swt_reader_fail(reader, swt_member(reader->specification, "SharedMemory"),
                           "cannot follow arguments that are not Passed; list a Local argument");
}

bool swt_read_arguments(SwtReader *reader)
{
    SwtDefinition *definition = reader->definition;
    const cJSON *list = swt_member(reader->specification, "Arguments");
    SwtArgument *arguments = swt_definition_keep(definition, g_new0(SwtArgument, swt_item_count(list) + 1));
    definition->contents = swt_definition_keep(definition, g_new0(SwtContents, swt_item_count(list) + 1));
    definition->problem.arguments = arguments;
    move_symbols_last((cJSON *)list);
    /* A faulty scalar comes first, or the Size that reads it would be blamed for an unknown name. */
    if (!read_some_arguments(reader, list, false, arguments) ||
        !read_some_arguments(reader, list, true, arguments))
        return false;
    size_t count = swt_item_count(list);
    const cJSON *shared = swt_member(reader->specification, "SharedMemory");
    bool has_shared = shared && (cJSON_IsString(shared) ? !g_str_equal(shared->valuestring, "0")
                                                        : shared->valuedouble != 0);
    if (has_shared && swt_problem_is_cuda(&definition->problem)) {
        definition->shared_bytes = swt_reader_formula(reader, shared);
        if (!definition->shared_bytes)
            return false;
    } else if (has_shared) {
        arguments[count] = (SwtArgument){.name = "SharedMemory", .type = byte_type()};
        if (!read_local(reader, shared, count, &arguments[count]))
            return false;
        count++;
    }
    definition->problem.argument_count = count;
    return link_arguments(reader, list, arguments);
}
