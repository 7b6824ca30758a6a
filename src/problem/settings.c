/* What a T1 file says of the run rather than the kernel: its name, device, strategy and budget. */
#include "base/expression/suggest.h"
#include "problem/reader.h"

#include <math.h>

static const char *const STRATEGIES[][2] = {
    {"swarm", "swarm"},
    {"pso", "pso"},
    {"sso", "sso"},
    {"random", "random"},
    {"exhaustive", "exhaustive"},
    {"random_sample", "random"},
    {"brute_force", "exhaustive"},
    {"Deterministic", "exhaustive"},
};

/* The peers have many more strategies, and their users add their own. */
static bool read_strategy(const SwtReader *reader, const cJSON *name)
{
    const char *names[G_N_ELEMENTS(STRATEGIES)];
    for (size_t i = 0; i < G_N_ELEMENTS(STRATEGIES); i++) {
        names[i] = STRATEGIES[i][0];
        if (g_ascii_strcasecmp(names[i], name->valuestring) == 0) {
            reader->definition->problem.strategy = STRATEGIES[i][1];
            return true;
        }
    }
    if (swt_nearest_name(name->valuestring, names, G_N_ELEMENTS(names)))
        return swt_reader_unknown(reader, name, "strategy", names, G_N_ELEMENTS(names));
    swt_reader_warn(reader, name, "swarmtune has no '%s'; 'swarm' takes its place", name->valuestring);
    reader->definition->problem.strategy = "swarm";
    return true;
}

/* Of several limits, the lowest holds. */
static bool read_limit(const SwtReader *reader, const cJSON *item, double *limit)
{
    if (!item)
        return false;
    const SwtProblem *problem = &reader->definition->problem;
    char *end = NULL;
    double value = cJSON_IsString(item) ? g_ascii_strtod(item->valuestring, &end) : item->valuedouble;
    if (!(value > 0 && isfinite(value)) || (end && *end))
        return swt_reader_fail(reader, item, "must be a number above 0");
    if (limit == &problem->budget_count && value != floor(value))
        return swt_reader_fail(reader, item, "a count must be a whole number");
    if (limit == &problem->budget_fraction && value > 1)
        return swt_reader_fail(reader, item, "a fraction must be at most 1");
    *limit = fmin(*limit, value);
    return true;
}

static bool read_budgets(const SwtReader *reader, const cJSON *budgets, const cJSON *attributes)
{
    SwtProblem *problem = &reader->definition->problem;
    problem->budget_count = problem->budget_fraction = problem->budget_seconds = NAN;
    SWT_EACH_ITEM(budget, budgets) {
        double *limit = swt_member_is(budget, "Type", "TuningDuration")       ? &problem->budget_seconds
                        : swt_member_is(budget, "Type", "ConfigurationCount") ? &problem->budget_count
                                                                              : &problem->budget_fraction;
        if (!swt_reader_require(reader, budget, "Type") ||
            !read_limit(reader, swt_reader_require(reader, budget, "BudgetValue"), limit))
            return false;
    }
    SWT_EACH_ITEM(attribute, attributes) {
        double *limit = swt_member_is(attribute, "Name", "time_limit")   ? &problem->budget_seconds
                        : swt_member_is(attribute, "Name", "max_fevals") ? &problem->budget_count
                        : swt_member_is(attribute, "Name", "fraction")   ? &problem->budget_fraction
                                                                         : NULL;
        if (!limit)
            swt_reader_warn(reader, attribute, "'%s' has no effect", swt_member_text(attribute, "Name", ""));
        else if (!read_limit(reader, swt_reader_require(reader, attribute, "Value"), limit))
            return false;
    }
    return true;
}

static bool read_index(const SwtReader *reader, const cJSON *item, int *index)
{
    int64_t value = -1;
    if (item && (!swt_json_integer(item, &value) || value < 0 || value > G_MAXINT))
        return swt_reader_fail(reader, item, "must be an index, counted from 0");
    *index = (int)value;
    return true;
}

static const char *name_of_file(const SwtReader *reader)
{
    char *name =
        swt_definition_keep(reader->definition, g_path_get_basename(reader->definition->problem.path));
    if (g_str_has_suffix(name, ".gz") || g_str_has_suffix(name, ".xz"))
        name[strlen(name) - 3] = '\0';
    char *dot = strrchr(name, '.');
    if (dot && dot > name)
        *dot = '\0';
    return name;
}

bool swt_read_settings(SwtReader *reader, const cJSON *root)
{
    SwtProblem *problem = &reader->definition->problem;
    const char *name = swt_member_text(swt_member(root, "General"), "BenchmarkName", "");
    problem->name = *name ? swt_reader_keep_text(reader, name) : name_of_file(reader);

    const cJSON *simulation = swt_member(reader->specification, "SimulationInput");
    if (simulation)
        swt_reader_warn(reader, simulation, "has no effect; `swarmtune replay` searches recorded times");

    const cJSON *device = swt_member(reader->specification, "Device"), *search = swt_member(root, "Search");
    problem->device_name = swt_reader_keep_text(reader, swt_member_text(device, "Name", NULL));
    return read_index(reader, swt_member(device, "PlatformId"), &problem->platform_index) &&
           read_index(reader, swt_member(device, "DeviceId"), &problem->device_index) &&
           (!swt_member(search, "Name") || read_strategy(reader, swt_member(search, "Name"))) &&
           read_budgets(reader, swt_member(root, "Budget"), swt_member(search, "Attributes"));
}
