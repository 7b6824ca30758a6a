#include "problem/fill.h"

#include "problem/random.h"

#include <math.h>
#include <sched.h>

enum { ELEMENTS_PER_THREAD = 1 << 16, PATTERN_BYTES = 1 << 14 };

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

/* One thread's share of the elements. */
typedef struct {
    const SwtFill *fill;
    const SwtScope *scope;
    SwtType type;
    char *memory;
    size_t first, end;
    GThread *thread;
    GError *error;
} Share;

static void repeat_element(const Share *share)
{
    size_t element = swt_type_bytes(share->type), bytes = (share->end - share->first) * element;
    char *start = memcpy(share->memory + share->first * element, share->fill->element, element);
    for (size_t done = element, pattern = element; done < bytes;) {
        memcpy(start + done, start, MIN(pattern, bytes - done));
        done += pattern;
        pattern = pattern < PATTERN_BYTES ? done : pattern;
    }
}

static void generate(Share *share)
{
    SwtType type = share->type;
    g_autofree SwtValue *variables = swt_scope_bind(share->scope, NULL);
    for (size_t element = share->first; element < share->end; element++) {
        char *lanes = memset(share->memory + element * swt_type_bytes(type), 0, swt_type_bytes(type));
        for (size_t lane = 0; lane < type.lanes; lane++)
            if (!swt_fill_generate(share->fill->generator, variables, type.scalar,
                                   element * type.lanes + lane, lanes + lane * type.scalar->bytes,
                                   &share->error))
                return;
    }
}

static void *write_share(void *data)
{
    Share *share = data;
    size_t lanes = share->type.stored_lanes;
    if (share->fill->kind == SWT_FILL_CONSTANT)
        repeat_element(share);
    else if (share->fill->kind == SWT_FILL_GENERATOR)
        generate(share);
    else
        swt_random_fill(share->type.scalar, share->fill->seed, share->fill->bound, share->first * lanes,
                        share->end * lanes, share->memory);
    return NULL;
}

static size_t usable_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed)
                                                               : g_get_num_processors();
}

bool swt_fill_write(const SwtFill *fill, const SwtScope *scope, SwtType type, void *memory, size_t bytes,
                    GError **error)
{
    if (fill->kind == SWT_FILL_FILE)
        return swt_data_file_read(&fill->file, type, memory, error);
    size_t elements = bytes / swt_type_bytes(type);
    size_t count = MIN(elements / ELEMENTS_PER_THREAD + 1, usable_processors());
    g_autofree Share *shares = g_new(Share, count);
    for (size_t i = 0; i < count; i++) {
        shares[i] =
            (Share){fill, scope, type, memory, elements * i / count, elements * (i + 1) / count, NULL, NULL};
        GThread *thread = i + 1 < count ? g_thread_try_new("fill", write_share, &shares[i], NULL) : NULL;
        if (!thread)
            write_share(&shares[i]);
        shares[i].thread = thread;
    }
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        if (shares[i].thread)
            g_thread_join(shares[i].thread);
        if (shares[i].error)
            g_propagate_error(ok ? error : NULL, shares[i].error);
        ok &= !shares[i].error;
    }
    return ok;
}
