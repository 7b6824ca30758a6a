#include "base/text_table.h"
#include "cli/command.h"
#include "measure/target.h"
#include "problem/launch.h"
#include "problem/space/config.h"

#include <math.h>

static const double counting_seconds = 2;

static void print_parameters(const SwtSpace *space)
{
    g_autoptr(SwtTextTable) table = swt_text_table_new();
    swt_text_table_row(table, "Parameter", "Count", "Values", NULL);
    for (size_t index = 0; index < swt_space_parameter_count(space); index++) {
        const SwtParameter *parameter = &swt_space_parameters(space)[index];
        g_autofree char *values = swt_parameter_values_text(parameter);
        swt_text_table_cell(table, "%s", parameter->name);
        swt_text_table_cell(table, "%zu", parameter->value_count);
        swt_text_table_cell(table, "[%s]", values);
        swt_text_table_end_row(table);
    }
    swt_text_table_print(table, stdout);
}

static void print_count(const char *label, SwtSpaceCount count)
{
    if (isinf(count.valid))
        printf("%-13s more than 1e+308\n", label);
    else if (count.exact && count.valid < 0x1p53)
        printf("%-13s %.0f\n", label, count.valid);
    else if (count.exact)
        printf("%-13s %.6g\n", label, count.valid);
    else
        printf("%-13s about %.3g (an estimate: counting them all would take too long)\n", label, count.valid);
}

static void print_sizes(const char *label, const size_t *sizes, unsigned dimensions)
{
    printf("%-13s %zu", label, sizes[0]);
    for (unsigned dimension = 1; dimension < dimensions; dimension++)
        printf("x%zu", sizes[dimension]);
    putchar('\n');
}

/* Shows what the launch rule makes of the default configuration, or else of the first valid one. */
static void try_launch(const SwtProblem *problem, bool prints)
{
    g_autofree SwtChoice *config = swt_config_copy(problem->space, problem->start);
    const char *broken = swt_space_broken_condition(problem->space, config);
    if (broken && problem->has_default)
        swt_command_note("warning: %s: the default configuration breaks the condition '%s'", problem->path,
                         broken);
    if (!problem->has_launch_sizes || (broken && !swt_space_first(problem->space, config)))
        return;
    g_autofree char *text = swt_config_text(problem->space, config);
    g_autoptr(GError) fault = NULL;
    SwtLaunch sizes = {0};
    if (!swt_launch_plan_sizes(problem, config, &sizes, &fault)) {
        swt_command_note("warning: %s: with %s: %s", problem->path, text, fault->message);
    } else if (prints) {
        printf("\nWith %s, by the %s rule:\n", *text ? text : "no parameters",
               problem->divides_problem_size ? "ProblemSize" : "GlobalSize");
        print_sizes("Global size:", sizes.global, sizes.dimensions);
        if (sizes.local[0])
            print_sizes("Local size:", sizes.local, sizes.dimensions);
    }
}

static bool check_is_file(const char *name, GError **error)
{
    if (swt_target_is_workload(name))
        return swt_fail(
            error, SWT_ERROR_INPUT,
            "%s is a workload, whose space follows from a device and an input; give a problem file", name);
    return !swt_target_is_folder(name) ||
           swt_fail(error, SWT_ERROR_INPUT, "%s is a folder; give one of the problem files in it", name);
}

static void add_json(cJSON *json, const SwtProblem *problem, SwtSpaceCount count, const GError *emptiness)
{
    swt_json_add_number(json, "combinations", swt_space_combinations(problem->space));
    swt_json_add_number(json, "valid", count.valid);
    cJSON_AddBoolToObject(json, "exact", count.exact);
    if (emptiness)
        swt_json_add_text(json, "why_empty", emptiness->message);
    cJSON *parameters = cJSON_AddArrayToObject(json, "parameters");
    for (size_t index = 0; index < swt_space_parameter_count(problem->space); index++) {
        const SwtParameter *parameter = &swt_space_parameters(problem->space)[index];
        cJSON *entry = swt_json_append_object(parameters);
        swt_json_add_text(entry, "name", parameter->name);
        swt_json_add_number(entry, "count", (double)parameter->value_count);
    }
}

static bool run(SwtInvocation *invocation, GError **error)
{
    g_autofree char *size = NULL;
    const GOptionEntry options[] = {
        {"size", 0, 0, G_OPTION_ARG_FILENAME, &size, "Replace ProblemSize, as in 4096x4096", "SIZE"},
        G_OPTION_ENTRY_NULL,
    };
    if (!swt_command_parse(invocation, options, error) || !check_is_file(invocation->operands[0], error))
        return false;
    g_autoptr(SwtProblem) problem = swt_problem_load(
        invocation->operands[0], &(SwtProblemOptions){.size = size, .space_only = true}, error);
    if (!problem)
        return false;
    for (const char *const *warning = problem->warnings; *warning; warning++)
        swt_command_note("warning: %s", *warning);

    SwtSpaceCount count = swt_space_count(problem->space, counting_seconds);
    g_autoptr(GError) fault = NULL;
    if (!swt_space_check(problem->space, &fault))
        g_prefix_error(&fault, "%s: ", problem->path);
    if (fault && fault->code != SWT_ERROR_NO_ANSWER) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    if (invocation->wants_json) {
        add_json(invocation->json, problem, count, fault);
    } else {
        print_parameters(problem->space);
        putchar('\n');
        print_count("Combinations:", (SwtSpaceCount){swt_space_combinations(problem->space), true});
        print_count("Valid:", count);
        fflush(stdout);
    }
    if (fault)
        swt_command_note("%s", fault->message);
    else
        try_launch(problem, !invocation->wants_json);
    return true;
}

const SwtCommand swt_space_command = {
    .name = "space",
    .operands = "PROBLEM",
    .summary = "Check a problem file and count its configurations",
    .example = "swarmtune space gemm.json --size 4096x4096",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
