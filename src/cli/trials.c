#include "cli/trials.h"

#include "base/text_table.h"
#include "problem/launch.h"
#include "problem/space/config.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 100 }; /* where the output is no terminal */

static long terminal_width(void)
{
    struct winsize window = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    return g_ascii_strtoll(g_getenv("COLUMNS") ?: "", NULL, 10) ?: window.ws_col ?: USUAL_WIDTH;
}

/* Whether the parameter has an effect in any of the entries. */
static bool counts(const SwtSpace *space, const GPtrArray *entries, size_t index)
{
    const SwtParameter *parameter = &swt_space_parameters(space)[index];
    for (guint place = 0; parameter->value_count > 1 && place < entries->len; place++) {
        const SwtChoice *config = ((const SwtEntry *)entries->pdata[place])->config;
        if (parameter->role == SWT_PARAMETER_DEVICE_FLAG ? config[index] > 0
                                                         : swt_space_is_active(space, config, index))
            return true;
    }
    return false;
}

/* The heading, where `entry` is NULL. */
static void add_row(SwtTextTable *table, const SwtSession *session, const bool *is_shown,
                    const SwtEntry *entry, guint number)
{
    const SwtSpace *space = session->problem->space;
    const SwtTrial *trial = entry ? &entry->trial : NULL;
    swt_text_table_cell(table, trial ? "#%u" : " ", number);
    static const char *const headings[] = {"time ms", "95% low", "95% high"};
    const double times[] = {trial ? trial->metrics[SWT_METRIC_TIME] : NAN, trial ? trial->low_ms : NAN,
                            trial ? trial->high_ms : NAN};
    for (size_t index = 0; index < G_N_ELEMENTS(times); index++) {
        if (!trial)
            swt_text_table_cell(table, "%s", headings[index]);
        else if (trial->status != SWT_STATUS_OK)
            swt_text_table_cell(table, "%s", index ? "-" : swt_status_names[trial->status]);
        else
            swt_text_table_cell(table, isfinite(times[index]) ? "%s" : "-", swt_time_text(times[index]).text);
    }
    for (size_t objective = 0; objective < swt_goal_objective_count(session->goal); objective++) {
        if (objective == swt_goal_time_objective(session->goal))
            continue;
        if (entry)
            swt_text_table_cell(table, entry->outcome.failed ? "-" : "%.6g",
                                swt_goal_shown_value(session->goal, &entry->outcome, objective));
        else
            swt_text_table_cell(table, "%s", swt_goal_objectives(session->goal)[objective]);
    }
    for (size_t index = 0; index < session->problem->metric_count; index++) {
        const char *name = session->problem->metrics[index].name;
        if (swt_goal_has_objective(session->goal, name))
            continue;
        if (entry)
            swt_text_table_cell(table, isfinite(entry->metrics[index]) ? "%.6g" : "-", entry->metrics[index]);
        else
            swt_text_table_cell(table, "%s", name);
    }
    for (size_t index = 0; index < swt_space_parameter_count(space); index++) {
        const SwtParameter *parameter = &swt_space_parameters(space)[index];
        char buffer[SWT_NUMBER_TEXT_SIZE];
        if (!is_shown[index])
            continue;
        if (entry && !swt_space_is_active(space, entry->config, index))
            swt_text_table_cell(table, "-");
        else
            swt_text_table_cell(table, "%s",
                                entry ? swt_value_text(parameter->values[entry->config[index]], buffer)
                                      : parameter->name);
    }
    swt_text_table_end_row(table);
}

void swt_entries_print(const SwtSession *session, const GPtrArray *entries)
{
    g_autoptr(SwtTextTable) table = swt_text_table_new();
    const SwtSpace *space = session->problem->space;
    g_autofree bool *is_shown = g_new0(bool, swt_config_width(space));
    for (size_t index = 0; index < swt_space_parameter_count(space); index++)
        is_shown[index] = counts(space, entries, index);
    add_row(table, session, is_shown, NULL, 0);
    for (guint index = 0; index < entries->len; index++)
        add_row(table, session, is_shown, entries->pdata[index], index + 1);
    swt_text_table_print_within(table, terminal_width(), stdout);
}

static void print_sizes(const char *name, const size_t *sizes, unsigned dimensions)
{
    printf("  size_t %s[] = {", name);
    for (unsigned dimension = 0; dimension < dimensions; dimension++)
        printf("%s%zu", dimension ? ", " : "", sizes[dimension]);
    printf("};\n");
}

void swt_launch_print(const SwtSession *session, const SwtChoice *config)
{
    if (!session->problem->has_launch_sizes)
        return;
    const SwtProblem *problem = session->problem;
    g_autoptr(SwtLaunch) launch = swt_launch_new(problem, config, NULL);
    g_autofree char *options = swt_launch_user_options(problem, config);
    g_autofree char *escaped = g_strescape(options, NULL);
    if (problem->overridden)
        printf("\n  /* First remove the source's own #define of %s, which would override these options. */",
               problem->overridden);
    printf("\n  /* Sizes from %s. */\n  const char *options = \"%s\";\n",
           problem->divides_problem_size ? "ProblemSize and GridDiv" : "GlobalSize and LocalSize", escaped);
    if (swt_problem_is_cuda(problem)) {
        const size_t *global = launch->global, *block = launch->local;
        g_autofree char *name = g_strescape(launch->kernel_name, NULL);
        printf("  const char *name = \"%s\";\n  dim3 grid(%zu, %zu, %zu), block(%zu, %zu, %zu);\n"
               "  size_t shared_bytes = %zu;\n",
               name, global[0] / block[0], global[1] / block[1], global[2] / block[2], block[0], block[1],
               block[2], launch->shared_bytes);
        return;
    }
    print_sizes("global", launch->global, launch->dimensions);
    if (launch->local[0])
        print_sizes("local", launch->local, launch->dimensions);
    else
        printf("  size_t *local = NULL;\n");
}
