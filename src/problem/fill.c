#include "problem/fill.h"

#include "base/array.h"
#include "base/expression/arithmetic.h"
#include "base/parallel.h"
#include "problem/number_writer.h"
#include "problem/random.h"

enum { SLICE_BYTES = 2 << 20 /* a huge page */, PATTERN_BYTES = 1 << 14 };

bool swt_value_exact(SwtValue value, long double *number, GError **error)
{
    *number = value.kind == SWT_VALUE_INTEGER ? (long double)value.integer : swt_value_number(value);
    return (value.kind != SWT_VALUE_TEXT && value.kind != SWT_VALUE_LIST) ||
           swt_fail(error, SWT_ERROR_INPUT, "must give a number");
}

bool swt_lane_store(const SwtScalarType *scalar, long double number, void *lane, GError **error)
{
    return (swt_scalar_store(scalar, number, lane) &&
            (scalar->kind == SWT_NUMBER_REAL || number == truncl(number))) ||
           swt_fail(error, SWT_ERROR_INPUT, "%.*Lg does not fit the type %s",
                    number == truncl(number) ? 20 : 15, number, scalar->name);
}

bool swt_element_store(SwtType type, SwtValue value, void *element, GError **error)
{
    bool is_list = value.kind == SWT_VALUE_LIST && value.list.count == type.lanes;
    for (size_t lane = 0; lane < type.lanes; lane++) {
        long double number = 0;
        if (!swt_value_exact(is_list ? value.list.items[lane] : value, &number, error) ||
            !swt_lane_store(type.scalar, number, (char *)element + lane * type.scalar->bytes, error))
            return false;
    }
    return true;
}

bool swt_fill_generate(const SwtFormula *generator, SwtValue *variables, const SwtScalarType *scalar,
                       size_t index, void *lane, GError **error)
{
    variables[generator->name_count] = (SwtValue){.kind = SWT_VALUE_INTEGER, .integer = (int64_t)index};
    SwtArena arena = {0};
    SwtValue value;
    bool evaluated = swt_formula_evaluate(generator, variables, &arena, &value, error);
    swt_arena_clear(&arena);
    long double number = 0;
    /* The first store drops a fraction; the second only words the failure. */
    bool stored = evaluated && swt_value_exact(value, &number, error) &&
                  (swt_scalar_store(scalar, number, lane) || swt_lane_store(scalar, number, lane, error));
    if (evaluated && !stored)
        g_prefix_error(error, "%s: ", generator->place);
    if (!stored && error) {
        g_autofree char *cause = (*error)->message;
        (*error)->message = g_strdup_printf("%s, for i = %zu", cause, index);
    }
    return stored;
}

typedef struct {
    const SwtFill *fill;
    const SwtFormulaScope *scope;
    SwtType type;
    char *memory;
} Filling;

static bool load_generated(const void *data, size_t first, size_t count, double *numbers)
{
    const Filling *filling = data;
    const SwtFormula *generator = filling->fill->generator;
    g_autofree SwtValue *variables = swt_scope_bind(filling->scope, NULL);
    SwtValue *index = &variables[generator->name_count];
    index->kind = SWT_VALUE_INTEGER;
    SwtArena arena = {0};
    SwtExpressionError cause;
    SwtFrame frame;
    for (size_t i = 0; i < count; i++) {
        index->integer = (int64_t)(first + i);
        swt_frame_start(&frame, variables, &arena, &cause);
        SwtOperand result = swt_run(generator->expression->root, &frame);
        if (arena.blocks)
            swt_arena_clear(&arena);
        if (!swt_is_number(result) || !swt_fits_real(result))
            return false;
        numbers[i] = swt_as_real(result);
    }
    return true;
}

static bool store_generated(const void *data, size_t first, size_t count, const SwtScalarType *scalar,
                            char *lanes, GError **error)
{
    const Filling *filling = data;
    g_autofree SwtValue *variables = swt_scope_bind(filling->scope, NULL);
    for (size_t i = 0; i < count; i++)
        if (!swt_fill_generate(filling->fill->generator, variables, scalar, first + i,
                               lanes + i * scalar->bytes, error))
            return false;
    return true;
}

static void repeat_element(SwtSlice elements, void *data)
{
    const Filling *filling = data;
    size_t element = swt_type_bytes(filling->type), bytes = (elements.end - elements.begin) * element;
    char *start = memcpy(filling->memory + elements.begin * element, filling->fill->element, element);
    for (size_t done = element, pattern = element; done < bytes;) {
        memcpy(start + done, start, MIN(pattern, bytes - done));
        done += pattern;
        pattern = pattern < PATTERN_BYTES ? done : pattern;
    }
}

static void draw_elements(SwtSlice elements, void *data)
{
    const Filling *filling = data;
    size_t lanes = filling->type.stored_lanes;
    swt_random_fill(filling->type.scalar, filling->fill->seed, filling->fill->bound, elements.begin * lanes,
                    elements.end * lanes, filling->memory);
}

bool swt_fill_write(const SwtFill *fill, const SwtFormulaScope *scope, SwtType type, void *memory,
                    size_t bytes, GError **error)
{
    swt_advise_huge_pages(memory, bytes);
    if (fill->kind == SWT_FILL_FILE)
        return swt_data_file_read(&fill->file, type, memory, error);
    Filling filling = {fill, scope, type, memory};
    size_t elements = bytes / swt_type_bytes(type);
    if (fill->kind == SWT_FILL_GENERATOR)
        return swt_lanes_write(&(SwtLaneSource){load_generated, store_generated, &filling, true}, type,
                               elements * type.lanes, memory, error);
    swt_parallel(elements, SLICE_BYTES / swt_type_bytes(type),
                 fill->kind == SWT_FILL_CONSTANT ? repeat_element : draw_elements, &filling);
    return true;
}
