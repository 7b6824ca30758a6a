#include "capture/forecast/training_kernels.h"

#include "capture/forecast/choices.h"
#include "capture/forecast/shape.h"
#include "capture/groups.h"
#include "capture/problem.h"
#include "features/extract.h"
#include "problem/space/config.h"
#include "tune/measure.h"

#include <math.h>

/* A processor compiles each shape, which takes far longer than timing it. */
enum { PROCESSOR_SHAPES = 18, GPU_SHAPES = 56, ROUNDS = 3 };

#define LEAST_GAP 0.7 /* doublings between two shapes that are both measured */

static cJSON *add_argument(cJSON *arguments, const char *memory, const char *type, double value)
{
    cJSON *argument = swt_json_append_object(arguments);
    swt_json_add_text(argument, "MemoryType", memory);
    swt_json_add_text(argument, "Type", type);
    swt_json_add_number(argument, "FillValue", value);
    return argument;
}

static cJSON *add_image(cJSON *arguments, const SwtTrainingSizes *sizes)
{
    cJSON *argument = add_argument(arguments, "Image", "uchar", UINT8_MAX);
    cJSON *image = cJSON_AddObjectToObject(argument, "Image");
    swt_json_add_text(image, "Type", "CL_MEM_OBJECT_IMAGE2D");
    swt_json_add_text(image, "ChannelOrder", "CL_R");
    swt_json_add_text(image, "ChannelType", "CL_UNORM_INT8");
    swt_json_add_number(image, "Width", sizes->global[0]);
    swt_json_add_number(image, "Height", sizes->global[1]);
    return argument;
}

static cJSON *add_buffer(cJSON *arguments, const char *type, const char *count, const SwtTrainingSizes *sizes)
{
    unsigned bound = g_str_equal(type, "int")          ? sizes->global[0]
                     : g_str_has_prefix(type, "uchar") ? UINT8_MAX
                                                       : 1;
    cJSON *argument = add_argument(arguments, "Vector", type, bound);
    g_autoptr(GString) size = g_string_new(count);
    g_string_replace(size, "items", "width*height*depth", 0);
    swt_json_add_text(argument, "Size", size->str);
    return argument;
}

static void add_arguments(cJSON *arguments, const SwtTrainingLaunch *launch, const SwtTrainingSizes *sizes)
{
    static const char *const names[] = {"width", "height", "depth", "length"};
    g_auto(GStrv) buffers = g_strsplit(launch->buffers, ", ", -1);
    for (char **buffer = buffers; *buffer; buffer++) {
        g_auto(GStrv) words = g_strsplit(*buffer, " ", 2);
        cJSON *argument =
            words[1] ? add_buffer(arguments, words[0], words[1], sizes) : add_image(arguments, sizes);
        swt_json_add_text(argument, "AccessType", buffer == buffers ? "ReadWrite" : "ReadOnly");
        swt_json_add_text(argument, "FillType", "Random");
    }
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++) {
        unsigned value = index < 3 ? MAX(sizes->global[index], 1) : sizes->length;
        swt_json_add_text(add_argument(arguments, "Scalar", "int", value), "Name", names[index]);
    }
}

/* As if an application had left the work-group to the driver. */
static char *problem_text(const SwtTrainingLaunch *launch, const SwtDeviceInfo *device)
{
    const SwtTrainingSizes *sizes = device->is_processor ? &launch->on_processor : &launch->on_gpu;
    SwtLedgerKernel record = {.is_processor = device->is_processor, .limits.size = device->max_group_size};
    SwtNDRange range = {0};
    for (size_t axis = 0; axis < 3; axis++) {
        record.limits.extents[axis] = device->max_group_extent[axis];
        range.global[axis] = MAX(sizes->global[axis], 1);
        range.dimensions += sizes->global[axis] > 0;
    }
    g_autoptr(cJSON) problem = cJSON_CreateObject();
    g_autofree char *name = g_strconcat("train_", launch->kernel, NULL);
    g_autofree char *file = g_strconcat(launch->kernel, ".cl", NULL);
    swt_json_add_text(cJSON_AddObjectToObject(problem, "General"), "BenchmarkName", name);
    cJSON_AddItemToObject(problem, "ConfigurationSpace", swt_group_space(&record, &range));
    cJSON *kernel = cJSON_AddObjectToObject(problem, "KernelSpecification");
    swt_json_add_text(kernel, "Language", "OpenCL");
    swt_json_add_text(kernel, "KernelName", name);
    swt_json_add_text(kernel, "KernelFile", file);
    swt_captured_add_range(kernel, &range);
    swt_json_add_text(cJSON_AddObjectToObject(kernel, "Captured"), "Program", SWT_TRAINING_PROGRAM);
    add_arguments(cJSON_AddArrayToObject(kernel, "Arguments"), launch, sizes);
    return cJSON_Print(problem);
}

char *swt_training_launch_write(const SwtTrainingLaunch *launch, const SwtDeviceInfo *device,
                                const char *folder, GError **error)
{
    g_autofree char *source = swt_training_source(launch), *problem = problem_text(launch, device);
    g_autofree char *source_path = g_strdup_printf("%s/%s.cl", folder, launch->kernel);
    g_autofree char *path = g_strdup_printf("%s/%s.json", folder, launch->kernel);
    return g_file_set_contents(source_path, source, -1, error) &&
                   g_file_set_contents(path, problem, -1, error)
               ? g_steal_pointer(&path)
               : NULL;
}

/* Starts near a usual shape, and then always adds the one that is furthest from those so far. */
static void add_shapes(const SwtSession *session, GPtrArray *configs)
{
    SwtSpace *space = session->problem->space;
    g_auto(SwtChoices) all = swt_choices_list(space);
    guint total = all.configs->len;
    g_autofree double *gaps = g_new(double, total);
    SwtShape last = swt_shape_of((size_t[]){128, 2, 1});
    for (size_t count = 0; count < (session->device.is_processor ? PROCESSOR_SHAPES : GPU_SHAPES); count++) {
        guint best = total;
        for (guint index = 0; index < total; index++) {
            const SwtTried *choice = &g_array_index(all.settings, SwtTried, index);
            if (swt_shape_items(choice->local) == 0 || *choice->options)
                continue;
            double gap = swt_shape_distance(swt_shape_of(choice->local), last);
            gaps[index] = count == 0 ? 1 / (1 + gap) : count == 1 ? gap : fmin(gaps[index], gap);
            if (gaps[index] > (best < total ? gaps[best] : count ? LEAST_GAP : 0))
                best = index;
        }
        if (best == total)
            return;
        last = swt_shape_of(g_array_index(all.settings, SwtTried, best).local);
        g_ptr_array_add(configs, swt_config_copy(space, all.configs->pdata[best]));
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

bool swt_training_launch_measure(SwtSession *session, GError **error)
{
    const SwtProblem *problem = session->problem;
    g_autoptr(GPtrArray) configs = g_ptr_array_new_with_free_func(g_free);
    add_shapes(session, configs);
    add_flags(problem->space, configs->pdata[0], configs);
    g_ptr_array_insert(configs, 0, swt_config_copy(problem->space, problem->start));
    SwtProber prober = swt_session_prober(session);
    SwtFeatures features;
    if (!swt_extract_remember(&prober, &features, error) || !swt_session_recall(session, NULL, error))
        return false;
    for (guint index = 0; index < configs->len; index++)
        if (!swt_session_known(session, configs->pdata[index]))
            return swt_measure(session, configs, ROUNDS, error);
    return true;
}
