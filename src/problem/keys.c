/* The hashes under which results are stored. What goes into them, and in which form, must never change
 * without need: stored results would no longer be found. */
#include "base/hash.h"
#include "problem/definition.h"
#include "problem/launch.h"

static void put_bytes(GString *record, const void *bytes, size_t length)
{
    g_string_append_printf(record, "%zu:", length);
    g_string_append_len(record, bytes, (gssize)length);
}

static void put_text(GString *record, const char *text)
{
    put_bytes(record, text, strlen(text));
}

static void put_count(GString *record, uint64_t count)
{
    g_string_append_printf(record, "%" G_GUINT64_FORMAT ";", count);
}

static void put_real(GString *record, double real)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    put_text(record, g_ascii_dtostr(text, sizeof text, real));
}

static void put_value(GString *record, SwtValue value)
{
    char buffer[SWT_NUMBER_TEXT_SIZE];
    if (value.kind != SWT_VALUE_LIST) {
        put_text(record, swt_value_text(value, buffer));
        return;
    }
    put_count(record, value.list.count);
    for (size_t i = 0; i < value.list.count; i++)
        put_value(record, value.list.items[i]);
}

static void put_formula(GString *record, const SwtFormula *formula)
{
    put_text(record, formula ? formula->text : "");
}

static void put_fill(GString *record, const SwtFill *fill, const SwtFormulaScope *scope, SwtType type)
{
    put_count(record, fill->kind);
    if (fill->kind == SWT_FILL_CONSTANT && fill->element) {
        put_bytes(record, fill->element, swt_type_bytes(type));
    } else if (fill->kind == SWT_FILL_RANDOM) {
        put_count(record, fill->seed);
        put_real(record, (double)fill->bound);
        put_real(record, (double)(fill->bound - (double)fill->bound));
    } else if (fill->kind == SWT_FILL_FILE) {
        put_count(record, fill->file.hash);
    } else if (fill->kind == SWT_FILL_GENERATOR) {
        put_formula(record, fill->generator);
        for (size_t i = 0; i < scope->parameter_count; i++)
            if (swt_formula_uses(fill->generator, i, i + 1))
                put_value(record, swt_scope_value(scope, i));
    }
}

static void put_kernel(GString *record, const SwtKernel *kernel)
{
    const SwtGeometry *geometry = &kernel->geometry;
    put_text(record, kernel->name);
    put_text(record, kernel->options);
    put_text(record, kernel->code);
    put_count(record, geometry->extent_kind);
    put_count(record, geometry->rounds_up);
    put_count(record, geometry->has_size_macros);
    put_count(record, geometry->dimensions);
    for (const SwtLaunchAxis *axis = geometry->axes; axis < geometry->axes + 3; axis++) {
        put_formula(record, geometry->extent_kind == SWT_EXTENT_PROBLEM ? NULL : axis->extent);
        put_formula(record, axis->local);
        for (const SwtFormula **divisor = axis->divisors; divisor && *divisor; divisor++)
            put_formula(record, *divisor);
        put_formula(record, NULL);
    }
}

static void put_problem(GString *record, const SwtDefinition *definition)
{
    put_kernel(record, &definition->kernel);
    for (size_t i = 0; i < definition->problem.argument_count; i++) {
        const SwtArgument *argument = &definition->problem.arguments[i];
        put_count(record, argument->role);
        put_text(record, argument->type.scalar->name);
        put_count(record, argument->type.lanes);
        put_formula(record, definition->contents[i].formula);
        if (argument->is_symbol)
            g_string_append_printf(record, "symbol %s;", argument->name);
    }
    if (swt_problem_is_cuda(&definition->problem)) {
        put_text(record, definition->problem.language);
        put_formula(record, definition->shared_bytes);
    }
}

/* Puts nothing for a scalar, local memory or a plain buffer. */
static void put_object(GString *record, const SwtArgument *argument)
{
    const SwtImage *image = &argument->image;
    const SwtSampler *sampler = &argument->sampler;
    const SwtView *view = &argument->view;
    if (image->type)
        g_string_append_printf(record, "image %u %u %u %zu %zu %zu;", image->type, image->channel_order,
                               image->channel_type, image->extent[0], image->extent[1], image->extent[2]);
    if (argument->role == SWT_ARGUMENT_SAMPLER)
        g_string_append_printf(record, "sampler %u %u %u;", sampler->is_normalized, sampler->addressing,
                               sampler->filter);
    if (argument->role == SWT_ARGUMENT_VIEW)
        g_string_append_printf(record, "view %zu %zu %zu;", view->argument, view->offset, view->bytes);
}

static void put_input(GString *record, const SwtDefinition *definition)
{
    const SwtFormulaScope *scope = &definition->scope;
    put_text(record, definition->problem.input_label);
    for (size_t i = scope->parameter_count; i < scope->names->len; i++) {
        put_text(record, scope->names->pdata[i]);
        put_value(record, swt_scope_value(scope, i));
    }
    for (size_t i = 0; i < definition->problem.argument_count; i++) {
        const SwtArgument *argument = &definition->problem.arguments[i];
        put_count(record, argument->bytes);
        put_fill(record, &definition->contents[i].initial, scope, argument->type);
        put_object(record, argument);
    }
    const size_t *offset = definition->problem.global_offset;
    if (offset[0] || offset[1] || offset[2])
        g_string_append_printf(record, "offset %zu %zu %zu;", offset[0], offset[1], offset[2]);
}

/* Sorted, so that the order of the parameters does not count. */
static void put_sorted(GString *record, GList *texts)
{
    texts = g_list_sort(texts, (GCompareFunc)strcmp);
    put_count(record, g_list_length(texts));
    for (GList *text = texts; text; text = text->next)
        put_text(record, text->data);
    g_list_free_full(texts, g_free);
}

static void put_baseline(GString *record, const SwtDefinition *definition)
{
    GList *defaults = NULL, *dividers = NULL;
    for (size_t i = 0; i < definition->scope.parameter_count; i++) {
        const SwtParameter *parameter = swt_definition_parameter(definition, i);
        char buffer[SWT_NUMBER_TEXT_SIZE];
        const char *value = swt_value_text(parameter->values[definition->problem.start[i]], buffer);
        if (definition->default_given[i])
            defaults = g_list_prepend(defaults, g_strconcat(parameter->name, "=", value, NULL));
    }
    for (const char *const *name = definition->problem.baseline_per; *name; name++)
        dividers = g_list_prepend(dividers, g_strdup(*name));
    put_sorted(record, defaults);
    put_sorted(record, dividers);
}

static bool put_reference_kernel(GString *record, const SwtDefinition *definition, GError **error)
{
    g_autoptr(SwtLaunch) launch = swt_launch_new(&definition->problem, NULL, error);
    if (!launch)
        return false;
    put_kernel(record, &definition->reference);
    put_text(record, launch->options);
    put_text(record, launch->defines);
    for (size_t axis = 0; axis < 3; axis++) {
        put_count(record, launch->global[axis]);
        put_count(record, launch->local[axis]);
    }
    for (const SwtLaunchValue *value = launch->values; value < launch->values + launch->value_count; value++)
        put_bytes(record, value->data ? value->data : "", value->data ? value->bytes : 0);
    return true;
}

static bool put_reference(GString *record, const SwtDefinition *definition, GError **error)
{
    bool needs_baseline = false;
    for (size_t i = 0; i < definition->problem.argument_count; i++) {
        const SwtArgument *argument = &definition->problem.arguments[i];
        if (argument->role != SWT_ARGUMENT_OUTPUT && argument->role != SWT_ARGUMENT_IN_PLACE)
            continue;
        put_count(record, argument->tolerance.comparison);
        put_real(record, argument->tolerance.relative);
        put_real(record, argument->tolerance.absolute);
        put_count(record, argument->tolerance.allow_nan);
        put_count(record, argument->has_reference);
        put_fill(record, &definition->contents[i].expected, &definition->scope, argument->type);
        if (argument->form != SWT_FORM_ELEMENTS)
            g_string_append_printf(record, "form %d;", argument->form);
        needs_baseline |= !argument->has_reference;
    }
    if (definition->problem.has_reference_kernel)
        return put_reference_kernel(record, definition, error);
    if (needs_baseline)
        put_baseline(record, definition);
    return true;
}

static const char *take_key(SwtDefinition *definition, GString *record)
{
    char hash[SWT_HASH_SIZE];
    swt_hash(record->str, record->len, hash);
    g_string_truncate(record, 0);
    return swt_definition_keep(definition, g_strdup(hash));
}

bool swt_definition_make_keys(SwtDefinition *definition, GError **error)
{
    g_autoptr(GString) record = g_string_new("");
    put_problem(record, definition);
    definition->problem.problem_key = take_key(definition, record);
    put_input(record, definition);
    definition->problem.input_key = take_key(definition, record);
    if (!put_reference(record, definition, error))
        return false;
    const SwtCaptured *captured = &definition->problem.captured;
    const char *key = take_key(definition, record);
    if (captured->program)
        key = swt_definition_keep(definition,
                                  g_strconcat(key, SWT_PROGRAM_MARK, captured->program,
                                              captured->has_aliases ? SWT_ALIASED_MARK : "",
                                              captured->is_loosened ? SWT_LOOSENED_MARK : "", NULL));
    definition->problem.reference_key = key;
    return true;
}
