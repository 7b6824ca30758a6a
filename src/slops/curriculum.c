#include "slops/curriculum.h"

#include "features/extract.h"
#include "slops/shape.h"
#include "space/config.h"
#include "tune/measure.h"

#include <math.h>

/* A processor compiles each shape, which takes far longer than timing it. */
enum { PROCESSOR_SHAPES = 18, GPU_SHAPES = 56, LEAST_GPU_ITEMS = 8, ROUNDS = 3, BIGGEST_SIDE = 4096 };

static const char *const size_names[] = {"width", "height", "depth"};

static const char problem_format[] =
    "{\"General\": {\"BenchmarkName\": \"train_%1$s\"},\n"
    " \"ConfigurationSpace\": {\"TuningParameters\": [%2$s], \"Conditions\": [\n"
    "  {\"Expression\": \"%3$s <= %4$u\"}, {\"Expression\": \"%3$s > 0 or %5$s == 0\"}]},\n"
    " \"KernelSpecification\": {\"Language\": \"OpenCL\", \"KernelName\": \"train_%1$s\",\n"
    "  \"KernelFile\": \"%1$s.cl\", \"ProblemSize\": [%6$s], \"GlobalSize\": {%7$s}, \"LocalSize\": {%8$s},\n"
    "  \"Arguments\": [%9$s]}}\n";

static void append(GString *list, const char *separator, const char *format, ...) G_GNUC_PRINTF(3, 4);
static void append(GString *list, const char *separator, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append(list, list->len ? separator : "");
    g_string_append_vprintf(list, format, arguments);
    va_end(arguments);
}

static char *arguments_text(const SwtTrainingLaunch *launch, const SwtTrainingSizes *sizes)
{
    GString *text = g_string_new(NULL);
    g_auto(GStrv) buffers = g_strsplit(launch->buffers, ", ", -1);
    for (char **buffer = buffers; *buffer; buffer++) {
        g_auto(GStrv) words = g_strsplit(*buffer, " ", 2);
        append(text, ",\n", "{\"AccessType\": \"%s\", \"FillType\": \"Random\", ",
               buffer == buffers ? "ReadWrite" : "ReadOnly");
        if (!words[1]) {
            g_string_append_printf(text,
                                   "\"MemoryType\": \"Image\", \"Type\": \"uint8\", \"Image\": {\"Type\": "
                                   "\"CL_MEM_OBJECT_IMAGE2D\", \"ChannelOrder\": \"CL_R\", \"ChannelType\": "
                                   "\"CL_UNORM_INT8\", \"Width\": %u, \"Height\": %u}}",
                                   sizes->global[0], sizes->global[1]);
            continue;
        }
        g_autoptr(GString) count = g_string_new(words[1]);
        g_string_replace(count, "items", "width*height*depth", 0);
        unsigned bound = g_str_equal(words[0], "int") ? sizes->global[0] : *words[0] == 'u' ? UINT8_MAX : 1;
        g_string_append_printf(
            text, "\"MemoryType\": \"Vector\", \"Type\": \"%s\", \"Size\": \"%s\", \"FillValue\": %u}",
            words[0], count->str, bound);
    }
    for (size_t axis = 0; axis <= 3; axis++)
        append(text, ",\n",
               "{\"Name\": \"%s\", \"MemoryType\": \"Scalar\", \"Type\": \"int\", \"FillValue\": %u}",
               axis < 3 ? size_names[axis] : "length",
               axis < 3 ? MAX(sizes->global[axis], 1) : sizes->length);
    return g_string_free(text, false);
}

static char *problem_text(const SwtTrainingLaunch *launch, const SwtDeviceInfo *device)
{
    const SwtTrainingSizes *sizes = device->is_processor ? &launch->on_processor : &launch->on_gpu;
    g_autoptr(GString) parameters = g_string_new(NULL), product = g_string_new(NULL),
                       sum = g_string_new(NULL), size = g_string_new(NULL), global = g_string_new(NULL),
                       local = g_string_new(NULL);
    for (size_t axis = 0; axis < 3 && sizes->global[axis]; axis++) {
        const char *side = swt_side_names[axis];
        append(parameters, ", ",
               "{\"Name\": \"%s\", \"Type\": \"int\", \"Default\": 0, "
               "\"Values\": \"[0] + [n for n in range(1, %u) if %u %% n == 0]\"}",
               side, 1 + (unsigned)MIN(device->max_group_extent[axis], BIGGEST_SIDE), sizes->global[axis]);
        append(product, " * ", "%s", side);
        append(sum, " + ", "%s", side);
        append(size, ", ", "%u", sizes->global[axis]);
        append(global, ", ", "\"%c\": \"ProblemSize[%zu]\"", "XYZ"[axis], axis);
        append(local, ", ", "\"%c\": \"%s\"", "XYZ"[axis], side);
    }
    g_autofree char *arguments = arguments_text(launch, sizes);
    return g_strdup_printf(problem_format, launch->kernel, parameters->str, product->str,
                           (unsigned)MIN(device->max_group_size, BIGGEST_SIDE), sum->str, size->str,
                           global->str, local->str, arguments);
}

char *swt_curriculum_write(const SwtTrainingLaunch *launch, const SwtDeviceInfo *device, const char *folder,
                           GError **error)
{
    g_autofree char *source = swt_training_source(launch), *problem = problem_text(launch, device);
    g_autofree char *source_path = g_strdup_printf("%s/%s.cl", folder, launch->kernel);
    g_autofree char *path = g_strdup_printf("%s/%s.json", folder, launch->kernel);
    return g_file_set_contents(source_path, source, -1, error) &&
                   g_file_set_contents(path, problem, -1, error)
               ? g_steal_pointer(&path)
               : NULL;
}

/* A GPU runs its items in rows of 32 or 64, so that other groups are seldom worth their time. */
static bool is_promising(const SwtDeviceInfo *device, SwtShape shape)
{
    guint64 items = (guint64)swt_shape_items(shape);
    return items > 0 && (device->is_processor || items % LEAST_GPU_ITEMS == 0);
}

/* Starts near a usual shape, and then always adds the one that is furthest from those so far. */
static void add_shapes(const SwtSession *session, GPtrArray *configs)
{
    SwtSpace *space = session->problem->space;
    g_autoptr(GPtrArray) all = swt_space_shapes(space, session->problem->start);
    g_autofree double *gaps = g_new(double, all->len);
    SwtShape last = {{64, 2, 1}};
    for (size_t count = 0; count < (session->device.is_processor ? PROCESSOR_SHAPES : GPU_SHAPES); count++) {
        guint best = all->len;
        for (guint index = 0; index < all->len; index++) {
            SwtShape shape = swt_config_shape(space, all->pdata[index]);
            if (!is_promising(&session->device, shape))
                continue;
            double gap = swt_shape_distance(shape, last);
            gaps[index] = count == 0 ? 1 / (1 + gap) : count == 1 ? gap : fmin(gaps[index], gap);
            if (gaps[index] > (best < all->len ? gaps[best] : 0))
                best = index;
        }
        if (best == all->len)
            return;
        last = swt_config_shape(space, all->pdata[best]);
        g_ptr_array_add(configs, swt_config_copy(space, all->pdata[best]));
    }
}

static void add_flags(const SwtSpace *space, const SwtChoice *usual, GPtrArray *configs)
{
    for (size_t index = 0; index < swt_space_parameter_count(space); index++) {
        const SwtParameter *parameter = &swt_space_parameters(space)[index];
        for (SwtChoice choice = 1;
             parameter->role == SWT_PARAMETER_DEVICE_FLAG && choice < parameter->value_count; choice++) {
            SwtChoice *config = swt_config_copy(space, usual);
            config[index] = choice;
            g_ptr_array_add(configs, config);
        }
    }
}

bool swt_curriculum_measure(SwtSession *session, GError **error)
{
    const SwtProblem *problem = session->problem;
    g_autoptr(GPtrArray) configs = g_ptr_array_new_with_free_func(g_free);
    add_shapes(session, configs);
    add_flags(problem->space, configs->pdata[0], configs);
    g_ptr_array_insert(configs, 0, swt_config_copy(problem->space, problem->start));
    SwtFeatures features;
    if (!swt_extract_remember(session, &features, error) || !swt_session_recall(session, NULL, error))
        return false;
    for (guint index = 0; index < configs->len; index++)
        if (!swt_session_known(session, configs->pdata[index]))
            return swt_measure(session, configs, ROUNDS, error);
    return true;
}
