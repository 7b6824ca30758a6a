#include "kernels/swarm/task.h"

#include "base/file.h"
#include "kernels/setting.h"

#include <math.h>

enum {
    MAX_DIMENSIONS = 1000000,
    MAX_PARTICLES = 1 << 24,
    MAX_GENERATIONS = 1000000000,
    MAX_SOURCE_BYTES = 16 << 20,
    DEFAULT_DIMENSIONS = 50,
    DEFAULT_PARTICLES = 256,
    DEFAULT_GENERATIONS = 1000,
    DEFAULT_BOUND = 10,
};
#define MAX_BOUND 1e15

static void read_source(SwtSwarmTask *task, SwtHost *host, const char *path)
{
    g_autoptr(GError) error = NULL;
    size_t length = 0;
    g_autofree char *text = swt_file_read_all(path, MAX_SOURCE_BYTES, &length, &error);
    if (!text || strlen(text) < length) {
        host->fail(host, SWT_FAULT_INPUT, "%s%s", text ? path : error->message,
                   text ? ": this is no text in UTF-8" : "");
        return;
    }
    task->path = g_strdup(path);
    task->source = g_strdup(text + (g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0));
    g_autoptr(GRegex) comments = g_regex_new("/\\*.*?\\*/|//[^\r\n]*", G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    g_autofree char *code = g_regex_replace_literal(comments, text, -1, 0, " ", 0, NULL);
    task->has_gradient = g_regex_match_simple("\\bvoid\\s+gradient\\s*\\(", code ?: text, G_REGEX_RAW, 0);
    if (!g_regex_match_simple("\\bobjective\\s*\\(", code ?: text, G_REGEX_RAW, 0))
        host->fail(host, SWT_FAULT_INPUT,
                   "%s: it must define real objective(__global const real *x, int dimensions)", path);
}

static void choose_function(SwtSwarmTask *task, SwtHost *host, const char *input)
{
    task->function = swt_swarm_function_named(input);
    task->has_gradient = true;
    if (task->function)
        return;
    if (g_str_has_suffix(input, ".cl") || g_file_test(input, G_FILE_TEST_EXISTS)) {
        read_source(task, host, input);
        return;
    }
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t number = 0; number < SWT_SWARM_FUNCTION_COUNT; number++) {
        const char *names = swt_swarm_functions[number].names;
        g_string_append_printf(list, "%.*s, ", (int)strcspn(names, "|"), names);
    }
    host->fail(host, SWT_FAULT_INPUT, "there is no function '%s'; take %sor a .cl file", input, list->str);
}

/* Reads up to `capacity` numbers between commas, and returns their count: 0 for any other text. */
static size_t parse_list(const char *text, double *numbers, size_t capacity)
{
    for (size_t count = 0; count < capacity; text++) {
        char *end = NULL;
        numbers[count] = g_ascii_strtod(text, &end);
        if (end == text || !(fabs(numbers[count++]) <= MAX_BOUND))
            return 0;
        text = end + strspn(end, " ");
        if (*text != ',')
            return *text ? 0 : count;
    }
    return 0;
}

static double *read_bound(const SwtSwarmTask *task, SwtHost *host, const char *name, double standard)
{
    double *bounds = g_new0(double, task->dimensions);
    const char *text = host->setting(host, name);
    bounds[0] = standard;
    size_t count = text ? parse_list(text, bounds, task->dimensions) : 1;
    if (count != 1 && count != task->dimensions)
        host->fail(host, SWT_FAULT_INPUT,
                   "%s takes one number, or one for each of the %zu variables with commas between, within "
                   "+-%g, not '%.60s'",
                   name, task->dimensions, MAX_BOUND, text);
    for (size_t index = 1; count == 1 && index < task->dimensions; index++)
        bounds[index] = bounds[0];
    return bounds;
}

static void read_bounds(SwtSwarmTask *task, SwtHost *host)
{
    task->lower = read_bound(task, host, "lower", task->function ? task->function->lower : -DEFAULT_BOUND);
    task->upper = read_bound(task, host, "upper", task->function ? task->function->upper : DEFAULT_BOUND);
    for (size_t index = 0; index < task->dimensions; index++)
        if (task->lower[index] > task->upper[index])
            host->fail(host, SWT_FAULT_INPUT, "variable %zu: the lower bound %g is above the upper bound %g",
                       index + 1, task->lower[index], task->upper[index]);
}

static void read_probabilities(SwtSwarmTask *task, SwtHost *host)
{
    double redraw = MIN(1.0 / task->dimensions, 0.5);
    double shares[4] = {0.3 * (1 - redraw), 0.65 * (1 - redraw), 0.05 * (1 - redraw), redraw};
    const char *text = host->setting(host, "probabilities");
    bool is_valid = !text || parse_list(text, shares, 4) == 4;
    double total = shares[0] + shares[1] + shares[2] + shares[3], sum = 0;
    if (!is_valid || fabs(total - 1) > 1e-6 || MIN(MIN(shares[0], shares[1]), MIN(shares[2], shares[3])) < 0)
        host->fail(host, SWT_FAULT_INPUT,
                   "probabilities takes four that add up to 1, such as 0.3,0.3,0.2,0.2, not '%s'", text);
    if (text && task->method == SWT_SWARM_GSOA)
        host->fail(host, SWT_FAULT_INPUT, "probabilities are for the methods psso and sso, not for gsoa");
    for (size_t index = 0; index < 3 && !host->failed; index++) {
        sum += shares[index];
        task->thresholds[index] = MIN(sum / total * 0x1p31, G_MAXINT32);
    }
}

static void identify(const SwtSwarmTask *task, SwtHost *host)
{
    g_autoptr(GChecksum) bounds = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(bounds, (const guchar *)task->lower, task->dimensions * sizeof *task->lower);
    g_checksum_update(bounds, (const guchar *)task->upper, task->dimensions * sizeof *task->upper);
    host->identify(host, "%d %d %zu %zu %" G_GUINT64_FORMAT " %u %u %u %s %s", task->method, task->is_double,
                   task->particles, task->generations, task->seed, task->thresholds[0], task->thresholds[1],
                   task->thresholds[2], g_checksum_get_string(bounds),
                   task->function ? task->function->names : task->source);
}

void swt_swarm_task_load(SwtSwarmTask *task, SwtHost *host, const char *input)
{
    choose_function(task, host, input);
    if (task->source && !host->setting(host, "dimensions"))
        host->fail(host, SWT_FAULT_INPUT,
                   "give the number of variables: --dimensions D for run, --set dimensions=D for tune");
    size_t least = task->function ? task->function->least_dimensions : 1;
    task->dimensions = swt_setting_integer(host, "dimensions", least, MAX_DIMENSIONS, DEFAULT_DIMENSIONS);
    task->particles = swt_setting_integer(host, "particles", 1, MAX_PARTICLES, DEFAULT_PARTICLES);
    task->generations = swt_setting_integer(host, "generations", 0, MAX_GENERATIONS, DEFAULT_GENERATIONS);
    task->seed = swt_setting_integer(host, "seed", 0, G_MAXUINT64, 0);
    task->method = swt_setting_choice(host, "method", "psso|gsoa|sso");
    task->refinement = swt_setting_integer(host, "refinement", 0, MAX_GENERATIONS,
                                           task->method == SWT_SWARM_GSOA ? task->generations : 0);
    task->is_double = swt_setting_is_double(host, false);
    read_bounds(task, host);
    read_probabilities(task, host);
    if (!host->failed)
        identify(task, host);
}

void swt_swarm_task_clear(SwtSwarmTask *task)
{
    g_free(task->path);
    g_free(task->source);
    g_free(task->lower);
    g_free(task->upper);
}
