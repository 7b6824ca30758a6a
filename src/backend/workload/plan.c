#include "backend/workload/plan.h"

#include "base/expression/expression.h"

#include <math.h>

typedef struct {
    GArray *reads; /* positions in `names` */
    SwtExpression *when;
} Program;

struct SwtPlan {
    const SwtWorkload *workload;
    GPtrArray *names;  /* the constants, then the parameters */
    GHashTable *index; /* a name's position, plus 1 */
    GArray *constants; /* SwtValue */
    GArray *parameters, *defaults, *programs;
    SwtSpace *space;
    SwtArena arena;
};

static void clear_program(gpointer data)
{
    Program *program = data;
    g_array_unref(program->reads);
    g_clear_pointer(&program->when, swt_expression_free);
}

void swt_plan_free(SwtPlan *plan)
{
    g_hash_table_unref(plan->index);
    g_ptr_array_unref(plan->names);
    g_array_unref(plan->constants);
    g_array_unref(plan->parameters);
    g_array_unref(plan->defaults);
    g_array_unref(plan->programs);
    g_clear_pointer(&plan->space, swt_space_free);
    swt_arena_clear(&plan->arena);
    g_free(plan);
}

static const char *add_name(SwtPlan *plan, const char *name)
{
    char *copy = g_strdup(name);
    g_ptr_array_add(plan->names, copy);
    g_hash_table_insert(plan->index, copy, GUINT_TO_POINTER(plan->names->len));
    return copy;
}

static void add_constant(SwtPlan *plan, const char *name, double number)
{
    SwtValue value = {.kind = SWT_VALUE_REAL, .real = number};
    if (number == trunc(number) && fabs(number) < 0x1p62)
        value = (SwtValue){.kind = SWT_VALUE_INTEGER, .integer = (int64_t)number};
    add_name(plan, name);
    g_array_append_val(plan->constants, value);
}

static SwtExpression *parse(const SwtPlan *plan, const char *text, guint name_count, const char *place,
                            GError **error)
{
    SwtExpressionError cause;
    SwtExpression *expression =
        swt_expression_parse(text ?: "", (const char *const *)plan->names->pdata, name_count, &cause);
    if (!expression)
        g_set_error(error, SWT_ERROR, SWT_ERROR_INPUT, "%s: column %zu: %s", place, cause.column,
                    cause.message);
    return expression;
}

static bool evaluate_constant(SwtPlan *plan, const char *text, const char *place, SwtValue *kept,
                              GError **error)
{
    SwtExpression *expression = parse(plan, text, plan->constants->len, place, error);
    if (!expression)
        return false;
    SwtExpressionError cause = {.message = "out of memory"};
    SwtValue value;
    bool done = swt_expression_evaluate(expression, (SwtValue *)plan->constants->data, &plan->arena, &value,
                                        &cause) &&
                swt_value_copy(value, &plan->arena, kept);
    swt_expression_free(expression);
    return done || swt_fail(error, SWT_ERROR_INPUT, "%s: %s", place, cause.message);
}

static bool add_parameter(SwtPlan *plan, const SwtWorkloadParameter *declared, GError **error)
{
    g_autofree char *place = g_strdup_printf("%s: parameter %s", plan->workload->name, declared->name);
    SwtValue values, standard;
    if (g_hash_table_contains(plan->index, declared->name))
        return swt_fail(error, SWT_ERROR_INPUT, "%s: the name is taken", place);
    if (!evaluate_constant(plan, declared->values, place, &values, error) ||
        !evaluate_constant(plan, declared->default_value, place, &standard, error))
        return false;
    size_t count = values.kind == SWT_VALUE_LIST ? values.list.count : 0;
    SwtChoice choice = 0;
    while (choice < count && !swt_value_equal(values.list.items[choice], standard))
        choice++;
    if (choice == count)
        return swt_fail(error, SWT_ERROR_INPUT, "%s: the values must be a list that holds the default",
                        place);
    for (size_t index = 0; index < count; index++)
        if (values.list.items[index].kind == SWT_VALUE_LIST)
            return swt_fail(error, SWT_ERROR_INPUT, "%s: a value cannot be a list", place);
    SwtParameter parameter = {add_name(plan, declared->name), values.list.items, count,
                              declared->is_flag ? SWT_PARAMETER_FLAG : SWT_PARAMETER_MACRO,
                              declared->sets_group_size};
    g_array_append_val(plan->parameters, parameter);
    g_array_append_val(plan->defaults, choice);
    return true;
}

static void add_device_flag(SwtPlan *plan, const char *program, const SwtDeviceFlag *flag, GArray *reads)
{
    size_t count = g_strv_length((char **)flag->values), position = plan->names->len;
    g_autofree SwtValue *items = g_new(SwtValue, count);
    for (size_t index = 0; index < count; index++)
        items[index] = (SwtValue){.kind = SWT_VALUE_TEXT, .text = flag->values[index]};
    SwtValue values;
    if (!swt_value_copy((SwtValue){.kind = SWT_VALUE_LIST, .list = {items, count}}, &plan->arena, &values))
        return;
    g_autofree char *name = g_strdup_printf("%s_%s", program, flag->name);
    SwtParameter parameter = {add_name(plan, name), values.list.items, count, SWT_PARAMETER_DEVICE_FLAG,
                              false};
    g_array_append_val(plan->parameters, parameter);
    g_array_set_size(plan->defaults, plan->parameters->len);
    g_array_append_val(reads, position);
}

static bool add_program(SwtPlan *plan, const SwtWorkloadProgram *declared, const SwtDeviceFlag *const *flags,
                        GError **error)
{
    g_autofree char *place = g_strdup_printf("%s: program %s", plan->workload->name, declared->name);
    Program program = {g_array_new(false, false, sizeof(size_t)),
                       parse(plan, declared->when ?: "True", plan->names->len, place, error)};
    g_array_append_val(plan->programs, program);
    g_auto(GStrv) words = g_strsplit(declared->reads ?: "", " ", -1);
    for (char **word = words; program.when && *word; word++) {
        size_t position = GPOINTER_TO_SIZE(g_hash_table_lookup(plan->index, *word)) - 1;
        if (position != SIZE_MAX)
            g_array_append_val(program.reads, position);
        else if (**word)
            return swt_fail(error, SWT_ERROR_INPUT, "%s: it reads '%s', which is no parameter or constant",
                            place, *word);
    }
    for (; flags && *flags; flags++)
        add_device_flag(plan, declared->name, *flags, program.reads);
    return program.when;
}

static bool add_activity(SwtPlan *plan, const char *when, const char *name, GError **error)
{
    size_t parameter = GPOINTER_TO_SIZE(g_hash_table_lookup(plan->index, name)) - 1 - plan->constants->len;
    g_autofree char *place = g_strdup_printf("%s: %s", plan->workload->name, name);
    return swt_space_add_activity(plan->space, parameter, when, swt_plan_default(plan)[parameter], place,
                                  error);
}

static bool make_space(SwtPlan *plan, const SwtDeviceFlag *const *flags, GError **error)
{
    const SwtWorkload *workload = plan->workload;
    g_autofree SwtConstant *constants = g_new(SwtConstant, plan->constants->len);
    for (guint index = 0; index < plan->constants->len; index++)
        constants[index] =
            (SwtConstant){plan->names->pdata[index], g_array_index(plan->constants, SwtValue, index)};
    plan->space = swt_space_new((SwtParameter *)plan->parameters->data, plan->parameters->len, constants,
                                plan->constants->len);

    for (const SwtWorkloadParameter *parameter = workload->parameters; parameter->name; parameter++)
        if (parameter->when && !add_activity(plan, parameter->when, parameter->name, error))
            return false;
    for (const SwtWorkloadProgram *program = workload->programs; program->name; program++) {
        for (const SwtDeviceFlag *const *flag = flags; program->when && flag && *flag; flag++) {
            g_autofree char *name = g_strdup_printf("%s_%s", program->name, (*flag)->name);
            if (!add_activity(plan, program->when, name, error))
                return false;
        }
    }
    for (size_t index = 0; workload->conditions && workload->conditions[index]; index++) {
        g_autofree char *place = g_strdup_printf("%s: conditions[%zu]", workload->name, index);
        if (!swt_space_add_condition(plan->space, workload->conditions[index], place, error))
            return false;
    }
    return true;
}

SwtPlan *swt_plan_new(const SwtWorkload *workload, const GArray *features, const SwtDeviceInfo *device,
                      const SwtDeviceFlag *const *flags, GError **error)
{
    g_autoptr(SwtPlan) plan = g_new(SwtPlan, 1);
    *plan = (SwtPlan){
        .workload = workload,
        .names = g_ptr_array_new_with_free_func(g_free),
        .index = g_hash_table_new(g_str_hash, g_str_equal),
        .constants = g_array_new(false, false, sizeof(SwtValue)),
        .parameters = g_array_new(false, false, sizeof(SwtParameter)),
        .defaults = g_array_new(false, true, sizeof(SwtChoice)),
        .programs = g_array_new(false, false, sizeof(Program)),
    };
    g_array_set_clear_func(plan->programs, clear_program);
    add_constant(plan, "device_is_processor", device->is_processor);
    add_constant(plan, "device_is_nvidia", device->has_nvidia_options);
    add_constant(plan, "device_nvidia_major", device->nvidia_major);
    add_constant(plan, "device_has_double", device->has_double);
    add_constant(plan, "device_compute_units", device->compute_units);
    add_constant(plan, "device_max_group_size", (double)device->max_group_size);
    add_constant(plan, "device_local_memory_bytes", (double)device->local_memory_bytes);
    for (guint index = 0; index < features->len; index++)
        if (*g_array_index(features, SwtInputFeature, index).name != SWT_IDENTITY_MARK)
            add_constant(plan, g_array_index(features, SwtInputFeature, index).name,
                         g_array_index(features, SwtInputFeature, index).value);

    for (const SwtWorkloadParameter *parameter = workload->parameters; parameter->name; parameter++)
        if (!add_parameter(plan, parameter, error))
            return NULL;
    for (const SwtWorkloadProgram *program = workload->programs; program->name; program++)
        if (!add_program(plan, program, flags, error))
            return NULL;
    return make_space(plan, flags, error) ? g_steal_pointer(&plan) : NULL;
}

SwtSpace *swt_plan_space(const SwtPlan *plan)
{
    return plan->space;
}

const SwtChoice *swt_plan_default(const SwtPlan *plan)
{
    return (const SwtChoice *)plan->defaults->data;
}

/* NULL for a constant. */
static const SwtParameter *parameter_at(const SwtPlan *plan, size_t position)
{
    return position < plan->constants->len
               ? NULL
               : &g_array_index(plan->parameters, SwtParameter, position - plan->constants->len);
}

static const SwtValue *value_at(const SwtPlan *plan, const SwtChoice *config, size_t position)
{
    const SwtParameter *parameter = parameter_at(plan, position);
    return parameter ? &parameter->values[config[position - plan->constants->len]]
                     : &g_array_index(plan->constants, SwtValue, position);
}

const SwtValue *swt_plan_value(const SwtPlan *plan, const SwtChoice *config, const char *name)
{
    size_t position = GPOINTER_TO_SIZE(g_hash_table_lookup(plan->index, name));
    return position ? value_at(plan, config, position - 1) : NULL;
}

size_t swt_plan_program_count(const SwtPlan *plan)
{
    return plan->programs->len;
}

/* A condition that cannot be evaluated counts as holding. */
static bool holds(const SwtPlan *plan, const SwtChoice *config, const SwtExpression *when)
{
    g_autofree SwtValue *variables = g_new(SwtValue, plan->names->len);
    for (size_t position = 0; position < plan->names->len; position++)
        variables[position] = *value_at(plan, config, position);
    SwtArena arena = {0};
    SwtValue value;
    SwtExpressionError cause;
    bool is_true =
        !swt_expression_evaluate(when, variables, &arena, &value, &cause) || swt_value_truth(value);
    swt_arena_clear(&arena);
    return is_true;
}

bool swt_plan_uses_program(const SwtPlan *plan, const SwtChoice *config, size_t program)
{
    return holds(plan, config, g_array_index(plan->programs, Program, program).when);
}

const char *swt_plan_constant_name(const SwtPlan *plan, size_t index)
{
    return index < plan->constants->len ? plan->names->pdata[index] : NULL;
}

const SwtWorkload *swt_plan_workload(const SwtPlan *plan)
{
    return plan->workload;
}

static bool is_flag(const SwtPlan *plan, size_t position)
{
    return parameter_at(plan, position) && parameter_at(plan, position)->role != SWT_PARAMETER_MACRO;
}

char *swt_plan_source(const SwtPlan *plan, const SwtChoice *config, size_t program)
{
    const GArray *reads = g_array_index(plan->programs, Program, program).reads;
    GString *source = g_string_new(NULL);
    for (guint index = 0; index < reads->len; index++) {
        size_t position = g_array_index(reads, size_t, index);
        if (is_flag(plan, position))
            continue;
        char buffer[SWT_NUMBER_TEXT_SIZE];
        const SwtValue *value = value_at(plan, config, position);
        const char *name = plan->names->pdata[position], *text = swt_value_text(*value, buffer);
        g_string_append_printf(source, "#define %s %s\n", name, text);
        if (value->kind == SWT_VALUE_TEXT && g_regex_match_simple("^\\w+$", text, G_REGEX_RAW, 0))
            g_string_append_printf(source, "#define %s_%s 1\n", name, text);
    }
    for (const char *const *text = plan->workload->programs[program].sources; *text; text++)
        g_string_append_printf(source, "#line 1\n%s\n", *text);
    return g_string_free(source, false);
}

char *swt_plan_options(const SwtPlan *plan, const SwtChoice *config, size_t program)
{
    const GArray *reads = g_array_index(plan->programs, Program, program).reads;
    GString *options = g_string_new(plan->workload->programs[program].options);
    for (guint index = 0; index < reads->len; index++) {
        size_t position = g_array_index(reads, size_t, index);
        char buffer[SWT_NUMBER_TEXT_SIZE];
        const char *text = swt_value_text(*value_at(plan, config, position), buffer);
        if (is_flag(plan, position) && *text)
            g_string_append_printf(options, "%s%s", options->len ? " " : "", text);
    }
    return g_string_free(options, false);
}
