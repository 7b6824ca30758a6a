#include "problem/launch.h"

#include "problem/definition.h"
#include "problem/source/options.h"

static const char *parameter_text(const SwtDefinition *definition, const SwtChoice *config, size_t index,
                                  char buffer[SWT_NUMBER_TEXT_SIZE])
{
    return swt_value_text(swt_definition_parameter(definition, index)->values[config[index]], buffer);
}

static GString *options_with_flags(const SwtDefinition *definition, const char *fixed,
                                   const SwtChoice *config, const SwtLaunch *sizes)
{
    GString *options = g_string_new(fixed);
    for (size_t i = 0; i < definition->parameters->len; i++) {
        const SwtParameter *parameter = swt_definition_parameter(definition, i);
        if (parameter->role != SWT_PARAMETER_MACRO)
            swt_options_append(options, parameter->values[config[i]].text);
    }
    char threads[SWT_NUMBER_TEXT_SIZE];
    g_snprintf(threads, sizeof threads, "%zu", sizes->local[0] * sizes->local[1] * sizes->local[2]);
    g_string_replace(options, SWT_THREADS_MARK, threads, 0);
    return options;
}

static char *macro_text(const SwtDefinition *definition, const SwtMacro *macro, const SwtChoice *config,
                        const SwtLaunch *launch)
{
    char buffer[SWT_NUMBER_TEXT_SIZE];
    if (macro->kind == SWT_MACRO_PARAMETER)
        return g_strdelimit(g_strdup(parameter_text(definition, config, macro->index, buffer)), "\r\n", ' ');
    if (macro->kind == SWT_MACRO_ONE)
        return g_strdup("1");
    size_t local = MAX(launch->local[macro->index], 1);
    return g_strdup_printf("%zu", macro->kind == SWT_MACRO_GROUP_SIZE ? local
                                                                      : launch->global[macro->index] / local);
}

static bool plan_value(const SwtArgument *argument, const SwtContents *contents, const SwtValue *variables,
                       SwtLaunchValue *value, GError **error)
{
    size_t bytes = swt_type_bytes(argument->type), count = 0;
    if (argument->role == SWT_ARGUMENT_LOCAL) {
        if (!swt_formula_count(contents->formula, variables, &count, error))
            return false;
        value->bytes = MIN(count, G_MAXSSIZE / bytes) * bytes;
    }
    if (argument->role != SWT_ARGUMENT_SCALAR)
        return true;
    *value = (SwtLaunchValue){bytes, contents->formula ? g_malloc0(bytes)
                                                       : g_memdup2(contents->initial.element, bytes)};
    if (!contents->formula)
        return true;
    SwtArena arena = {0};
    SwtValue result;
    bool evaluated = swt_formula_evaluate(contents->formula, variables, &arena, &result, error);
    bool stored = evaluated && swt_element_store(argument->type, result, value->data, error);
    if (evaluated && !stored)
        g_prefix_error(error, "%s: ", contents->formula->place);
    swt_arena_clear(&arena);
    return stored;
}

static char *kernel_name(const SwtDefinition *definition, const SwtKernel *kernel, const SwtChoice *config)
{
    GString *name = g_string_new("");
    for (char **part = kernel->name_parts; *part; part++) {
        char buffer[SWT_NUMBER_TEXT_SIZE];
        size_t index = swt_scope_find(&definition->scope, *part);
        g_string_append(name, index < definition->scope.parameter_count
                                  ? parameter_text(definition, config, index, buffer)
                                  : *part);
    }
    return g_strdelimit(g_string_free(name, false), "\r\n", ' ');
}

static void plan_code(const SwtDefinition *definition, const SwtKernel *kernel, const SwtChoice *config,
                      SwtLaunch *launch)
{
    launch->kernel_name = kernel_name(definition, kernel, config);
    launch->options = g_string_free(options_with_flags(definition, kernel->options, config, launch), false);
    GString *defines = g_string_new("");
    for (size_t i = 0; i < kernel->macro_count; i++) {
        g_autofree char *text = macro_text(definition, &kernel->macros[i], config, launch);
        g_autofree char *option = g_strconcat("-D", kernel->macros[i].name, NULL);
        if (strstr(kernel->options, kernel->macros[i].name) && swt_options_cover(kernel->options, option))
            g_string_append_printf(defines, "#undef %s\n", kernel->macros[i].name);
        g_string_append_printf(defines, "#define %s %s\n", kernel->macros[i].name, text);
    }
    if (swt_problem_is_cuda(&definition->problem)) /* the name decides which template is compiled */
        g_string_append_printf(defines, "// Builds %s.\n", launch->kernel_name);
    launch->defines = g_string_free(defines, false);
}

SwtLaunch *swt_launch_new(const SwtProblem *problem, const SwtChoice *config, GError **error)
{
    const SwtDefinition *definition = swt_definition_of(problem);
    const SwtKernel *kernel = config ? &definition->kernel : &definition->reference;
    g_return_val_if_fail(kernel->text != NULL, NULL);
    g_autoptr(SwtLaunch) launch = g_new0(SwtLaunch, 1);
    launch->is_reference = !config;
    launch->dimensions = kernel->geometry.dimensions;
    memcpy(launch->offset, problem->global_offset, sizeof launch->offset);
    launch->value_count = problem->argument_count;
    launch->values = g_new0(SwtLaunchValue, launch->value_count);
    config = config ? config : problem->start;
    g_autofree SwtValue *variables = swt_scope_bind(&definition->scope, config);
    if (!swt_geometry_evaluate(&kernel->geometry, variables, launch->global, launch->local, error))
        return NULL;
    for (size_t i = 0; i < launch->value_count; i++)
        if (!plan_value(&problem->arguments[i], &definition->contents[i], variables, &launch->values[i],
                        error))
            return NULL;
    const SwtFormula *shared = definition->shared_bytes;
    if (shared && !swt_formula_is_zero(shared, variables) &&
        !swt_formula_count(shared, variables, &launch->shared_bytes, error))
        return NULL;
    plan_code(definition, kernel, config, launch);
    return g_steal_pointer(&launch);
}

void swt_launch_free(SwtLaunch *launch)
{
    if (!launch)
        return;
    for (size_t i = 0; i < launch->value_count; i++)
        g_free(launch->values[i].data);
    g_free(launch->values);
    g_free(launch->kernel_name);
    g_free(launch->options);
    g_free(launch->defines);
    g_free(launch);
}

bool swt_launch_plan_sizes(const SwtProblem *problem, const SwtChoice *config, SwtLaunch *sizes,
                           GError **error)
{
    const SwtDefinition *definition = swt_definition_of(problem);
    g_autofree SwtValue *variables = swt_scope_bind(&definition->scope, config);
    sizes->dimensions = definition->kernel.geometry.dimensions;
    return swt_geometry_evaluate(&definition->kernel.geometry, variables, sizes->global, sizes->local, error);
}

char *swt_launch_user_options(const SwtProblem *problem, const SwtChoice *config)
{
    const SwtDefinition *definition = swt_definition_of(problem);
    const SwtKernel *kernel = &definition->kernel;
    SwtLaunch sizes = {0};
    swt_launch_plan_sizes(problem, config, &sizes, NULL);
    GString *options = options_with_flags(definition, kernel->written_options, config, &sizes);
    for (size_t i = 0; i < kernel->macro_count; i++) {
        g_autofree char *text = macro_text(definition, &kernel->macros[i], config, &sizes);
        const char *quote = strpbrk(text, " \t") && text[0] != '"' ? "\"" : "";
        g_autofree char *option = g_strconcat("-D", kernel->macros[i].name, "=", quote, text, quote, NULL);
        swt_options_append(options, option);
    }
    return g_string_free(options, false);
}
