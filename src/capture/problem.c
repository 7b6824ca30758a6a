#include "capture/problem.h"

#include "base/premises.h"
#include "capture/plan.h"

#include <math.h>

/* Smaller groups waste lanes, unless the launch then has too few groups to fill the device. A large GPU has
 * over 500 schedulers. */
enum { LEAST_GPU_GROUP = 16, FEW_GPU_GROUPS = 1024, LEAST_PROCESSOR_GROUP = 4, FEW_PROCESSOR_GROUPS = 64 };

static int compare_sizes(gconstpointer left, gconstpointer right)
{
    return (*(const size_t *)left > *(const size_t *)right) -
           (*(const size_t *)left < *(const size_t *)right);
}

/* Of the divisors above `low` and up to `high`, the one that most powers of two divide, or 0. */
static size_t roundest_divisor(size_t global, double low, double high)
{
    size_t best = 0;
    for (size_t size = (size_t)low + 1; (double)size <= high; size++)
        if (global % size == 0 && (size & -size) >= (best & -best))
            best = size;
    return best;
}

/* About one for each power of two; twice as many along a single axis, and fewer along the outer two of three.
 */
static GArray *axis_values(const SwtLedgerKernel *kernel, const SwtNDRange *range, unsigned axis)
{
    GArray *values = g_array_new(false, false, sizeof(size_t));
    g_array_append_val(values, range->local[axis]);
    size_t global = range->global[axis];
    double limit = (double)MIN(global, MIN(kernel->limits.extents[axis], kernel->limits.size));
    bool is_outer = range->dimensions == 3 && axis > 0;
    unsigned steps = range->dimensions == 1 ? 2 : 1;
    g_array_append_vals(values, &(size_t){0}, 1);
    for (unsigned step = 0; exp2((step - 0.5) / steps) < limit; step++) {
        if (is_outer && !((axis == 1 ? 0x17 : 0xb) >> step & 1)) /* 1, 2, 4, 16 and 1, 2, 8 */
            continue;
        size_t size =
            roundest_divisor(global, exp2((step - 0.5) / steps), fmin(exp2((step + 0.5) / steps), limit));
        g_array_append_val(values, size);
    }
    if (axis == 0 && (double)global == limit) /* a whole row */
        g_array_append_val(values, global);
    g_array_sort(values, compare_sizes);
    return values;
}

/* `values` lacks its closing bracket. */
static void add_listed(cJSON *parameters, const char *name, GString *values, double own)
{
    cJSON *parameter = swt_json_append_object(parameters);
    swt_json_add_text(parameter, "Name", name);
    swt_json_add_text(parameter, "Type", "int");
    swt_json_add_text(parameter, "Values", g_string_append_c(values, ']')->str);
    swt_json_add_number(parameter, "Default", own);
}

static void add_parameter(cJSON *parameters, const SwtLedgerKernel *kernel, const SwtNDRange *range,
                          unsigned axis)
{
    g_autofree char *name = g_strdup_printf(SWT_GROUP_PARAMETER "%c", 'X' + axis);
    g_autoptr(GString) list = g_string_new("[");
    g_autoptr(GArray) values = axis_values(kernel, range, axis);
    const size_t *sizes = (const size_t *)values->data;
    for (guint index = 0; index < values->len; index++)
        if (index == 0 || sizes[index] != sizes[index - 1])
            g_string_append_printf(list, "%s%zu", index ? ", " : "", sizes[index]);
    add_listed(parameters, name, list, (double)range->local[axis]);
}

static G_GNUC_PRINTF(3, 4) void add_condition(cJSON *conditions, const cJSON *parameters, const char *format,
                                              ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *expression = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    cJSON *condition = swt_json_append_object(conditions);
    swt_json_add_text(condition, "Expression", expression);
    cJSON *names = cJSON_AddArrayToObject(condition, "Parameters");
    for (const cJSON *parameter = parameters->child; parameter; parameter = parameter->next) {
        const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(parameter, "Name"));
        if (strstr(expression, name))
            cJSON_AddItemToArray(names, cJSON_CreateString(name));
    }
}

/* The work-groups to tune over, whose default is the application's own choice. */
static cJSON *group_space(const SwtLedgerKernel *kernel, const SwtNDRange *range)
{
    cJSON *space = cJSON_CreateObject(), *parameters = cJSON_AddArrayToObject(space, "TuningParameters");
    cJSON *conditions = cJSON_AddArrayToObject(space, "Conditions");
    g_autoptr(GString) product = g_string_new(NULL), is_own = g_string_new(NULL);
    for (unsigned axis = 0; axis < range->dimensions; axis++) {
        add_parameter(parameters, kernel, range, axis);
        g_string_append_printf(product, "%s" SWT_GROUP_PARAMETER "%c", axis ? " * " : "", 'X' + axis);
        g_string_append_printf(is_own, "%s" SWT_GROUP_PARAMETER "%c == %zu", axis ? " and " : "", 'X' + axis,
                               range->local[axis]);
        if (axis > 0)
            add_condition(conditions, parameters,
                          "(" SWT_GROUP_PARAMETER "X == 0) == (" SWT_GROUP_PARAMETER "%c == 0)", 'X' + axis);
    }
    double items = swt_range_items(range);
    double least = kernel->is_processor ? fmin(LEAST_PROCESSOR_GROUP, ceil(items / FEW_PROCESSOR_GROUPS))
                                        : fmin(LEAST_GPU_GROUP, ceil(items / FEW_GPU_GROUPS));
    add_condition(conditions, parameters, "%.0f <= %s <= %zu or " SWT_GROUP_PARAMETER "X == 0 or (%s)", least,
                  product->str, kernel->limits.size, is_own->str);
    return space;
}

static void add_sizes(cJSON *specification, const char *key, const size_t *sizes, unsigned count)
{
    cJSON *list = cJSON_AddArrayToObject(specification, key);
    for (unsigned axis = 0; axis < count; axis++)
        cJSON_AddItemToArray(list, swt_json_number((double)sizes[axis]));
}

static void add_range(cJSON *specification, const SwtNDRange *range)
{
    add_sizes(specification, "ProblemSize", range->global, range->dimensions);
    if (range->offset[0] || range->offset[1] || range->offset[2])
        add_sizes(specification, "GlobalOffset", range->offset, range->dimensions);
    cJSON *global = cJSON_AddObjectToObject(specification, "GlobalSize");
    cJSON *local = cJSON_AddObjectToObject(specification, "LocalSize");
    for (unsigned axis = 0; axis < range->dimensions; axis++) {
        const char key[] = {(char)('X' + axis), '\0'};
        g_autofree char *extent = g_strdup_printf("ProblemSize[%u]", axis);
        g_autofree char *parameter = g_strconcat(SWT_GROUP_PARAMETER, key, NULL);
        swt_json_add_text(global, key, extent);
        swt_json_add_text(local, key, parameter);
    }
}

cJSON *swt_launch_problem(cJSON *problem, const SwtLedgerKernel *kernel, const SwtNDRange *range,
                          const char *file)
{
    swt_json_add_text(cJSON_AddObjectToObject(problem, "General"), "BenchmarkName", kernel->name);
    cJSON_AddItemToObject(problem, "ConfigurationSpace", group_space(kernel, range));
    cJSON *specification = cJSON_AddObjectToObject(problem, "KernelSpecification");
    swt_json_add_text(specification, "Language", "OpenCL");
    swt_json_add_text(specification, "KernelName", kernel->name);
    swt_json_add_text(specification, "KernelFile", file);
    swt_json_add_text(cJSON_AddObjectToObject(specification, "Captured"), "Program", kernel->program);
    add_range(specification, range);
    return specification;
}

/* Where an integer argument may be the size before the application padded it, a smaller work-group may launch
 * fewer items. */
static void offer_trims(cJSON *problem, const SwtSampledLaunch *launch, const GArray *parameters,
                        unsigned axis)
{
    const SwtNDRange *range = &launch->head->range;
    const char key[] = {(char)('X' + axis), '\0'};
    g_autofree char *name = g_strconcat(SWT_TRIM_PARAMETER, key, NULL),
                    *side = g_strconcat(SWT_GROUP_PARAMETER, key, NULL);
    g_autoptr(GString) fits = g_string_new(NULL), values = g_string_new("[-1"), size = g_string_new(NULL);
    const guint8 *data = launch->values;
    for (guint index = 0; index < MIN(parameters->len, SWT_TRIM_ARGUMENTS); index++) {
        size_t bytes =
            launch->arguments[index].kind == SWT_SAMPLED_VALUE ? launch->arguments[index].bytes : 0;
        int64_t value = 0;
        const SwtKernelParameter *parameter = &g_array_index(parameters, SwtKernelParameter, index);
        bool is_of_other_axis =
            range->dimensions > 1 && g_regex_match_simple(axis ? "width" : "height", parameter->name,
                                                          G_REGEX_CASELESS | G_REGEX_RAW, 0);
        if (g_regex_match_simple("^u?(short|int|long)$", parameter->type, 0, 0) && !is_of_other_axis &&
            swt_argument_value(data, bytes, &value) &&
            swt_is_padded((int64_t)range->global[axis], (int64_t)range->local[axis], value)) {
            g_string_append_printf(values, ", %u", index);
            /* One large group could cover the data by luck, whatever the argument means. */
            g_string_append_printf(fits, " or (%s == %u and 0 < %s <= %" G_GINT64_FORMAT ")", name, index,
                                   side, MIN(value, (int64_t)range->local[axis] - 1));
            g_string_append_printf(size, "-(-%" G_GINT64_FORMAT " // %s) * %s if %s == %u else ", value, side,
                                   side, name, index);
        }
        data += bytes;
    }
    if (size->len == 0 || range->offset[0] || range->offset[1] || range->offset[2])
        return;
    cJSON *space = cJSON_GetObjectItem(problem, "ConfigurationSpace"),
          *list = cJSON_GetObjectItem(space, "TuningParameters");
    add_listed(list, name, values, -1);
    add_condition(cJSON_GetObjectItem(space, "Conditions"), list, "%s < 0%s", name, fits->str);
    g_autofree char *extent = g_strdup_printf("ProblemSize[%u] if %s < 0 else %s0", axis, name, size->str);
    cJSON_ReplaceItemInObject(
        cJSON_GetObjectItem(cJSON_GetObjectItem(problem, "KernelSpecification"), "GlobalSize"), key,
        cJSON_CreateString(extent));
}

cJSON *swt_captured_problem(const SwtLedgerKernel *kernel, const SwtSampledLaunch *launch,
                            const GArray *parameters)
{
    g_autofree char *file = g_strdup_printf("../" SWT_PROGRAMS_FOLDER "/%s.cl", kernel->program);
    cJSON *problem = cJSON_CreateObject(),
          *specification = swt_launch_problem(problem, kernel, &launch->head->range, file);
    cJSON_AddItemToObject(specification, "CompilerOptions",
                          cJSON_CreateStringArray(&launch->options, *launch->options ? 1 : 0));
    swt_json_add_text(cJSON_AddObjectToObject(specification, "Device"), "Name", kernel->device);
    cJSON_AddBoolToObject(cJSON_GetObjectItem(specification, "Captured"), "AliasedArguments",
                          launch->head->is_aliased);
    cJSON_AddTrueToObject(cJSON_AddObjectToObject(specification, "Tolerance"), "Identical");
    swt_arguments_add(specification, launch, parameters);
    for (unsigned axis = 0; axis < launch->head->range.dimensions; axis++)
        offer_trims(problem, launch, parameters, axis);
    return problem;
}
