/* FillType and its companions, for arguments and for their references. */
#include "problem/reader.h"

#include <math.h>

enum { DEFAULT_INTEGER_BOUND = 100 };
#define DEFAULT_SEEDS UINT64_C(0xa5f1523c00000000) /* far from the seeds that people write */

/* A number as it is written, or the value of a formula. */
static bool read_number(const SwtReader *reader, const cJSON *json, long double *number)
{
    if (cJSON_IsNumber(json)) {
        *number = swt_json_exact(json);
        return true;
    }
    SwtValue value = {.kind = SWT_VALUE_LIST};
    if (!cJSON_IsArray(json) && !swt_reader_evaluate(reader, swt_reader_formula(reader, json), &value))
        return false;
    return swt_value_exact(value, number, reader->error) || swt_reader_blame(reader, json);
}

bool swt_read_element(const SwtReader *reader, const cJSON *value, SwtType type, SwtFill *fill)
{
    char *element = fill->element = swt_definition_keep(reader->definition, g_malloc0(swt_type_bytes(type)));
    SwtValue result;
    if (cJSON_IsString(value))
        return swt_reader_evaluate(reader, swt_reader_formula(reader, value), &result) &&
               (swt_element_store(type, result, element, reader->error) || swt_reader_blame(reader, value));
    bool is_list = cJSON_IsArray(value);
    if (is_list && swt_item_count(value) != type.lanes)
        return swt_reader_fail(reader, value, "needs one number, or a list of %zu", type.lanes);
    const cJSON *item = is_list ? value->child : value;
    for (size_t lane = 0; item && lane < type.lanes; lane++, item = is_list ? item->next : item) {
        long double number = 0;
        if (!read_number(reader, item, &number))
            return false;
        if (!swt_lane_store(type.scalar, number, element + lane * type.scalar->bytes, reader->error))
            return swt_reader_blame(reader, item);
    }
    return true;
}

static bool read_seed(const SwtReader *reader, const cJSON *json, uint64_t *seed)
{
    int64_t negative = 0;
    if (!json || swt_json_unsigned(json, seed))
        return true;
    if (!swt_json_integer(json, &negative))
        return swt_reader_fail(reader, json, "must be a whole number of at most 64 bits");
    *seed = (uint64_t)negative;
    return true;
}

static bool read_random(const SwtReader *reader, const cJSON *json, size_t argument, SwtFill *fill)
{
    const SwtScalarType *scalar = reader->definition->problem.arguments[argument].type.scalar;
    const cJSON *bound = swt_member(json, "FillValue");
    const SwtFill *initial = &reader->definition->contents[argument].initial;
    fill->seed =
        fill != initial && initial->kind == SWT_FILL_RANDOM ? initial->seed : DEFAULT_SEEDS + argument;
    fill->kind = SWT_FILL_RANDOM;
    if (!read_seed(reader, swt_member(json, "RandomSeed"), &fill->seed) ||
        (bound && !read_number(reader, bound, &fill->bound)))
        return false;
    long double largest = fill->bound;
    if (swt_member_is(json, "Type", "bool")) {
        largest = 1;
        fill->bound = 2;
    } else if (scalar->kind != SWT_NUMBER_REAL) {
        fill->bound = fill->bound == 0 ? DEFAULT_INTEGER_BOUND : fill->bound;
        largest = copysignl(ceill(fabsl(fill->bound)) - 1, fill->bound);
        if (largest == 0)
            swt_reader_warn(reader, bound, "random whole numbers stay below this bound, so all are 0");
    }
    char lane[sizeof(double)];
    return swt_lane_store(scalar, largest, lane, reader->error) || swt_reader_blame(reader, bound);
}

/* Tries the first and the last index, so that most mistakes show before a device is opened. */
static bool read_generator(const SwtReader *reader, const cJSON *source, const SwtArgument *argument,
                           SwtFill *fill)
{
    fill->kind = SWT_FILL_GENERATOR;
    fill->generator = swt_reader_parse(reader, source, source->valuestring, "i");
    g_autofree SwtValue *variables = swt_scope_bind(&reader->definition->scope, NULL);
    /* A buffer has no bytes where they follow from a file that is not being read. */
    size_t last = MAX(argument->bytes / swt_type_bytes(argument->type), 1) * argument->type.lanes - 1;
    char lane[sizeof(double)];
    return fill->generator &&
           swt_fill_generate(fill->generator, variables, argument->type.scalar, 0, lane, reader->error) &&
           swt_fill_generate(fill->generator, variables, argument->type.scalar, last, lane, reader->error);
}

static bool read_file(const SwtReader *reader, const cJSON *source, SwtType type, SwtFill *fill)
{
    const SwtDefinition *definition = reader->definition;
    if (definition->space_only)
        return true;
    fill->kind = SWT_FILL_FILE;
    g_autofree char *path = swt_reader_path(source);
    fill->file.path = swt_snapshot_find(definition->snapshot, definition->folder, path);
    if (!fill->file.path)
        return swt_reader_lacks_file(reader, source);
    return swt_data_file_examine(&fill->file, type, definition->snapshot, reader->error) ||
           swt_reader_blame(reader, source);
}

bool swt_read_fill(const SwtReader *reader, const cJSON *json, size_t index, SwtFill *fill)
{
    const SwtArgument *argument = &reader->definition->problem.arguments[index];
    const cJSON *kind = swt_member(json, "FillType"), *source = swt_member(json, "DataSource");
    if (swt_member_is(json, "FillType", "Script") || swt_member_is(json, "FillType", "BinaryHDF"))
        return swt_reader_fail(reader, kind, "not supported; save the data as .npy and use BinaryRaw");
    if (swt_member_is(json, "FillType", "Generator"))
        return swt_reader_require(reader, json, "DataSource") &&
               read_generator(reader, source, argument, fill);
    if (swt_member_is(json, "FillType", "BinaryRaw"))
        return swt_reader_require(reader, json, "DataSource") &&
               read_file(reader, source, argument->type, fill);
    if (source && *source->valuestring)
        return swt_reader_fail(reader, source, "needs the FillType Generator or BinaryRaw");
    if (swt_member_is(json, "FillType", "Random"))
        return read_random(reader, json, index, fill);
    return swt_read_element(reader, swt_member(json, "FillValue"), argument->type, fill);
}
