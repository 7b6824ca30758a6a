#include "predict/description.h"

#include "predict/lookup/recipe.h"
#include "problem/definition.h"

#include <math.h>

cJSON *swt_describe_value(SwtValue value)
{
    char buffer[SWT_NUMBER_TEXT_SIZE];
    const char *text = swt_value_text(value, buffer);
    if (!isfinite(swt_value_number(value)))
        return cJSON_CreateString(text);
    cJSON *number = cJSON_CreateRaw(text);
    number->valuedouble = swt_value_number(value);
    return number;
}

/* Takes over `argument`. */
static void add_step(cJSON *steps, SwtStepKind kind, const char *name, cJSON *argument)
{
    cJSON *step = cJSON_CreateStringArray((const char *[]){swt_step_kind_names[kind], name}, 2);
    cJSON_AddItemToArray(step, argument);
    cJSON_AddItemToArray(steps, step);
}

static G_GNUC_PRINTF(4, 5) void add_formula(cJSON *steps, SwtStepKind kind, const char *name,
                                            const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_step(steps, kind, name, cJSON_CreateString(text));
}

/* An expression that gives `value`, a scalar or a list of them. */
static char *literal(SwtValue value)
{
    g_autoptr(cJSON) json = value.kind == SWT_VALUE_LIST ? cJSON_CreateArray() : swt_describe_value(value);
    for (size_t index = 0; value.kind == SWT_VALUE_LIST && index < value.list.count; index++)
        cJSON_AddItemToArray(json, swt_describe_value(value.list.items[index]));
    return cJSON_PrintUnformatted(json);
}

static void add_literal(cJSON *steps, SwtStepKind kind, const char *name, SwtValue value)
{
    g_autofree char *text = literal(value);
    add_formula(steps, kind, name, "%s", text);
}

static SwtValue text_value(const char *text)
{
    return (SwtValue){.kind = SWT_VALUE_TEXT, .text = text};
}

/* The formula of a scalar or of a parameter's values, if it reads the input; else NULL. */
static const char *origin_of(const SwtDefinition *definition, const char *name)
{
    const SwtFormula *formula = g_hash_table_lookup(definition->origins, name);
    return formula && swt_formula_uses(formula, 0, SIZE_MAX) ? formula->text : NULL;
}

/* The ProblemSize as a list; empty where there is none, or it follows the parameters. */
static SwtValue sizes_of(const SwtFormulaScope *scope)
{
    int position = swt_scope_find(scope, "ProblemSize");
    const SwtValue *size = position < 0 ? NULL : &g_array_index(scope->values, SwtValue, position);
    return size && size->kind == SWT_VALUE_LIST
               ? *size
               : (SwtValue){.kind = SWT_VALUE_LIST, .list = {size, size != NULL}};
}

static bool is_device_constant(const char *name)
{
    return g_str_has_prefix(name, "device_");
}

cJSON *swt_describe_features(const SwtProblem *problem, const SwtPlan *plan)
{
    cJSON *features = cJSON_CreateObject();
    const char *name = NULL;
    for (size_t index = 0; plan && (name = swt_plan_constant_name(plan, index)); index++)
        if (!is_device_constant(name))
            cJSON_AddItemToObject(features, name, swt_describe_value(*swt_plan_value(plan, NULL, name)));
    if (plan)
        return features;
    const SwtDefinition *definition = swt_definition_of(problem);
    const SwtFormulaScope *scope = &definition->scope;
    SwtValue sizes = sizes_of(scope);
    for (size_t axis = 0; axis < sizes.list.count; axis++) {
        g_autofree char *feature = g_strdup_printf(SWT_SIZE_FEATURE "%zu", axis);
        cJSON_AddItemToObject(features, feature, swt_describe_value(sizes.list.items[axis]));
    }
    for (size_t position = scope->parameter_count + (sizes.list.count > 0); position < scope->names->len;
         position++)
        if (!origin_of(definition, scope->names->pdata[position]) &&
            isfinite(swt_value_number(swt_scope_value(scope, position))))
            cJSON_AddItemToObject(features, scope->names->pdata[position],
                                  swt_describe_value(swt_scope_value(scope, position)));
    return features;
}

static void add_parameters(cJSON *steps, const SwtSpace *space)
{
    const SwtParameter *parameters = swt_space_parameters(space);
    for (const SwtParameter *each = parameters; each < parameters + swt_space_parameter_count(space); each++)
        add_step(steps, SWT_STEP_PARAMETER, each->name,
                 each->role == SWT_PARAMETER_DEVICE_FLAG || each->value_count == 1
                     ? swt_describe_value(each->values[0])
                     : cJSON_CreateArray());
}

static void add_workload(cJSON *steps, const SwtPlan *plan)
{
    const SwtWorkload *workload = swt_plan_workload(plan);
    const char *name = NULL;
    for (size_t index = 0; (name = swt_plan_constant_name(plan, index)); index++)
        if (is_device_constant(name))
            add_literal(steps, SWT_STEP_CONSTANT, name, *swt_plan_value(plan, NULL, name));
    for (const SwtWorkloadParameter *parameter = workload->parameters; parameter->name; parameter++) {
        g_autofree char *constant = g_strconcat(SWT_DEFAULT_CONSTANT, parameter->name, NULL);
        add_formula(steps, SWT_STEP_CONSTANT, constant, "%s", parameter->default_value);
    }
    add_parameters(steps, swt_plan_space(plan));
    for (const SwtWorkloadParameter *parameter = workload->parameters; parameter->name; parameter++)
        add_formula(steps, SWT_STEP_CONDITION, "", "not (%s) or %s in (%s)", parameter->when ?: "True",
                    parameter->name, parameter->values);
    for (const char *const *condition = workload->conditions; condition && *condition; condition++)
        add_formula(steps, SWT_STEP_CONDITION, "", "%s", *condition);
}

static void add_constants(cJSON *steps, const SwtDefinition *definition, const cJSON *features)
{
    const SwtFormulaScope *scope = &definition->scope;
    for (size_t position = scope->parameter_count; position < scope->names->len; position++) {
        const char *name = scope->names->pdata[position], *origin = origin_of(definition, name);
        SwtValue value = swt_scope_value(scope, position);
        if (g_str_equal(name, "ProblemSize")) {
            g_autoptr(GString) sizes = g_string_new(NULL);
            for (size_t axis = 0; axis < sizes_of(scope).list.count; axis++)
                g_string_append_printf(sizes, "%s" SWT_SIZE_FEATURE "%zu", axis ? ", " : "", axis);
            add_formula(steps, SWT_STEP_CONSTANT, name, value.kind == SWT_VALUE_LIST ? "[%s]" : "%s",
                        sizes->str);
        } else if (origin) {
            add_formula(steps, SWT_STEP_CONSTANT, name, value.kind == SWT_VALUE_INTEGER ? "int(%s)" : "%s",
                        origin);
        } else if (!cJSON_GetObjectItemCaseSensitive(features, name)) {
            add_literal(steps, SWT_STEP_CONSTANT, name, value);
        }
    }
}

/* Adds the count `_WHAT_AXIS`. */
static void add_count(cJSON *steps, SwtStepKind kind, const char *what, unsigned axis, const char *text)
{
    g_autofree char *name = g_strdup_printf("_%s_%u", what, axis);
    add_formula(steps, kind, name, "%s", text);
}

/* Returns the expression of the axis's global size. */
static char *add_axis(cJSON *steps, const SwtDefinition *definition, unsigned axis)
{
    const SwtGeometry *geometry = &definition->kernel.geometry;
    const SwtLaunchAxis *rule = &geometry->axes[axis];
    g_autofree char *size = g_strdup_printf(SWT_SIZE_FEATURE "%u", axis);
    bool is_size =
        geometry->extent_kind == SWT_EXTENT_PROBLEM && axis < sizes_of(&definition->scope).list.count;
    add_count(steps, SWT_STEP_COUNT, "extent", axis, is_size ? size : rule->extent->text);
    add_count(steps, SWT_STEP_COUNT, "items", axis, rule->local->text);
    GString *global = g_string_new(NULL);
    g_string_printf(global, "-(-_extent_%u", axis);
    if (geometry->extent_kind == SWT_EXTENT_ITEMS)
        g_string_append_printf(global, " // _items_%u", axis);
    for (size_t index = 0; rule->divisors && rule->divisors[index]; index++) {
        g_autofree char *what = g_strdup_printf("divisor_%zu", index);
        add_count(steps, SWT_STEP_COUNT, what, axis, rule->divisors[index]->text);
        g_string_append_printf(global, " // _%s_%u", what, axis);
    }
    g_string_append_printf(global, ") * _items_%u", axis);
    return g_string_free(global, false);
}

static void add_geometry(cJSON *steps, const SwtDefinition *definition, const SwtDeviceInfo *device)
{
    const SwtGeometry *geometry = &definition->kernel.geometry;
    g_autoptr(GPtrArray) globals = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) items = g_string_new("1");
    for (unsigned axis = 0; axis < geometry->dimensions; axis++)
        g_ptr_array_add(globals, add_axis(steps, definition, axis));
    for (unsigned axis = 0; axis < geometry->dimensions; axis++)
        add_count(steps, SWT_STEP_GLOBAL, "global", axis, globals->pdata[axis]);
    for (unsigned axis = 0; axis < geometry->dimensions; axis++) {
        g_autofree char *name = g_strdup_printf("_items_%u", axis);
        add_count(steps, SWT_STEP_LOCAL, "local", axis, name);
        g_string_append_printf(items, " * %s", name);
    }
    add_formula(steps, SWT_STEP_CONDITION, "", "%s <= %" G_GUINT64_FORMAT, items->str,
                device->max_group_size);
    for (unsigned axis = 0;
         geometry->extent_kind == SWT_EXTENT_ITEMS && !geometry->rounds_up && axis < geometry->dimensions;
         axis++)
        add_formula(steps, SWT_STEP_CONDITION, "", "_global_%u == _extent_%u", axis, axis);
}

static void add_conditions(cJSON *steps, const SwtDefinition *definition)
{
    for (guint index = 0; index < definition->conditions->len; index += 2)
        add_formula(steps, SWT_STEP_CONDITION, "", "%s", (char *)definition->conditions->pdata[index]);
    for (size_t index = 0; index < definition->scope.parameter_count; index++) {
        const char *name = definition->scope.names->pdata[index];
        const SwtFormula *formula = g_hash_table_lookup(definition->origins, name);
        g_autofree char *values =
            formula ? g_strdup(formula->text) : literal(swt_scope_value(&definition->scope, index));
        add_formula(steps, SWT_STEP_CONDITION, "", "%s in (%s)", name, values);
    }
}

static void add_code(cJSON *steps, const SwtDefinition *definition)
{
    const SwtKernel *kernel = &definition->kernel;
    add_literal(steps, SWT_STEP_FLAG, "", text_value(kernel->written_options));
    for (guint index = 0; index < definition->parameters->len; index++)
        if (swt_definition_parameter(definition, index)->role != SWT_PARAMETER_MACRO)
            add_formula(steps, SWT_STEP_FLAG, "", "%s", swt_definition_parameter(definition, index)->name);
    for (const SwtMacro *macro = kernel->macros; macro < kernel->macros + kernel->macro_count; macro++) {
        if (macro->kind == SWT_MACRO_PARAMETER)
            add_formula(steps, SWT_STEP_MACRO, macro->name, "%s", macro->name);
        else if (macro->kind == SWT_MACRO_ONE || macro->index >= kernel->geometry.dimensions)
            add_formula(steps, SWT_STEP_MACRO, macro->name, "1");
        else if (macro->kind == SWT_MACRO_GROUP_SIZE)
            add_formula(steps, SWT_STEP_MACRO, macro->name, "_local_%zu", macro->index);
        else
            add_formula(steps, SWT_STEP_MACRO, macro->name, "_global_%zu // _local_%zu", macro->index,
                        macro->index);
    }
    if (definition->shared_bytes)
        add_formula(steps, SWT_STEP_SHARED, "", "%s", definition->shared_bytes->text);
    for (char **part = kernel->name_parts; *part; part++) {
        bool is_tuned = (size_t)swt_scope_find(&definition->scope, *part) < definition->scope.parameter_count;
        add_formula(steps, SWT_STEP_KERNEL, "", is_tuned ? "%s" : "'%s'", *part);
    }
    for (const char *const *path = kernel->files; *path; path++) {
        int64_t fingerprint = swt_source_fingerprint(swt_snapshot_text(definition->snapshot, *path, NULL));
        add_step(steps, SWT_STEP_FILE, *path,
                 swt_describe_value((SwtValue){.kind = SWT_VALUE_INTEGER, .integer = fingerprint}));
    }
}

cJSON *swt_describe_recipe(const SwtProblem *problem, const SwtPlan *plan, const SwtDeviceInfo *device)
{
    cJSON *steps = cJSON_CreateArray();
    g_autoptr(cJSON) features = swt_describe_features(problem, plan);
    for (const cJSON *feature = features->child; feature; feature = feature->next)
        add_step(steps, SWT_STEP_INPUT, feature->string, cJSON_Duplicate(feature, false));
    if (plan) {
        add_workload(steps, plan);
        return steps;
    }
    const SwtDefinition *definition = swt_definition_of(problem);
    add_constants(steps, definition, features);
    add_parameters(steps, problem->space);
    add_geometry(steps, definition, device);
    add_conditions(steps, definition);
    add_code(steps, definition);
    return steps;
}
