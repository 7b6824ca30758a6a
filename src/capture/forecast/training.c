#include "capture/forecast/training.h"

#include "capture/forecast/choices.h"
#include "capture/forecast/shape.h"
#include "capture/forecast/validation.h"
#include "capture/problem.h"
#include "kernels/training/launches.h"
#include "measure/pool.h"
#include "measure/spare_workers.h"
#include "problem/space/config.h"
#include "tune/device_choice.h"
#include "tune/measure.h"
#include "tune/result.h"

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
    SwtLedgerKernel record = {SWT_TRAINING_PROGRAM, .is_processor = device->is_processor,
                              .limits.size = device->max_group_size};
    SwtNDRange range = {0};
    for (size_t axis = 0; axis < 3; axis++) {
        record.limits.extents[axis] = device->max_group_extent[axis];
        range.global[axis] = MAX(sizes->global[axis], 1);
        range.dimensions += sizes->global[axis] > 0;
    }
    g_autoptr(cJSON) problem = cJSON_CreateObject();
    g_snprintf(record.name, sizeof record.name, "train_%s", launch->kernel);
    g_autofree char *file = g_strconcat(launch->kernel, ".cl", NULL);
    cJSON *kernel = swt_launch_problem(problem, &record, &range, file);
    add_arguments(cJSON_AddArrayToObject(kernel, "Arguments"), launch, sizes);
    return cJSON_Print(problem);
}

static char *write_problem(const SwtTrainingLaunch *launch, const SwtDeviceInfo *device, const char *folder,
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

/* Stores the features, and the times of a spread of shapes and of each flag. */
static bool measure(SwtSession *session, GError **error)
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
            return swt_measure(session, configs, ROUNDS, false, error);
    return true;
}

enum { PASSES = 4 }; /* over the list, so that a run that is cut short has seen every kind of kernel */

enum { FOLDS = 5 };

typedef struct {
    SwtNotes progress;
    SwtRunSetup setup; /* with one device */
    const SwtDeviceInfo *device;
    const char *folder;
    size_t done, count;
} Training;

static bool measure_session(SwtSession *session, cJSON *json, G_GNUC_UNUSED const void *data, GError **error)
{
    bool finished = measure(session, error);
    swt_json_add_number(json, "measured", (double)session->measured);
    swt_json_add_number(json, "failed", (double)session->failed);
    return finished;
}

static bool measure_launch(Training *training, const SwtTrainingLaunch *launch, cJSON *launches,
                           GError **error)
{
    const SwtDeviceInfo *device = training->device;
    swt_note(training->progress, "launch %zu of %zu: %s", ++training->done, training->count, launch->kernel);
    if ((strstr(launch->buffers, "double") && !device->has_double) ||
        (strstr(launch->buffers, "image") && !device->has_images))
        return true;
    cJSON *json = swt_json_append_object(launches);
    g_autofree char *path = write_problem(launch, device, training->folder, error);
    swt_json_add_text(json, "kernel", launch->kernel);
    training->setup.target.name = path;
    return path && swt_sessions_run(&training->setup, measure_session, NULL, json, error);
}

static bool measure_all(Training *training, cJSON *json, GError **error)
{
    cJSON *launches = cJSON_AddArrayToObject(json, "launches");
    while (swt_training_launches[training->count].kernel)
        training->count++;
    for (size_t pass = 0; pass < PASSES; pass++)
        for (size_t index = pass; index < training->count; index += PASSES)
            if (!measure_launch(training, &swt_training_launches[index], launches, error))
                return false;
    return true;
}

static double mean_share(const GArray *held_out, size_t way)
{
    double sum = 0;
    for (guint index = 0; index < held_out->len; index++) {
        const double *times_ms = g_array_index(held_out, SwtHeldOutLaunch, index).times_ms;
        sum += times_ms[SWT_WAY_BEST] / times_ms[way];
    }
    return sum / held_out->len;
}

static bool report_quality(const Training *training, cJSON *json, GError **error)
{
    static const size_t ways[] = {SWT_WAY_PREDICTION, SWT_EXPERT_NEAREST_5, SWT_EXPERT_SOFTMAX,
                                  SWT_EXPERT_FIXED, SWT_WAY_OWN};
    g_autoptr(SwtDatabase) database =
        swt_database_open(training->setup.database_path, SWT_DATABASE_READ, error);
    g_autoptr(GPtrArray) launches =
        database ? swt_forecast_launches(database, training->device->name, error) : NULL;
    if (!launches)
        return false;
    g_autoptr(GArray) held_out = swt_forecasts_validate(
        launches, &(SwtValidationOptions){.folds = FOLDS, .flags = training->setup.options.flags});
    swt_json_add_number(json, "held_out", held_out->len);
    cJSON *quality = cJSON_AddObjectToObject(json, "quality");
    for (size_t row = 0; row < G_N_ELEMENTS(ways) && held_out->len; row++)
        swt_json_add_share(quality, swt_way_name(ways[row]), mean_share(held_out, ways[row]));
    return true;
}

/* The place that --device knows the device by. */
static guint place_of(const GArray *devices, const SwtDeviceInfo *device)
{
    guint place = 0;
    while (g_array_index(devices, SwtDeviceInfo, place).platform_index != device->platform_index)
        place++;
    return place + device->device_index;
}

static GArray *list_devices(GError **error)
{
    g_autoptr(SwtPool) pool = swt_pool_new(error);
    return pool ? g_array_copy((GArray *)swt_pool_devices(pool)) : NULL;
}

static bool train_devices(const SwtRunSetup *setup, SwtNotes progress, const char *folder, cJSON *results,
                          GError **error)
{
    g_autoptr(GArray) all = list_devices(error);
    g_autoptr(GArray) devices = all ? swt_devices_choose(all, setup->devices, NULL, error) : NULL;
    cJSON *reports = cJSON_AddArrayToObject(results, "devices");
    for (guint index = 0; devices && index < devices->len; index++) {
        Training training = {progress, *setup, &g_array_index(devices, SwtDeviceInfo, index),
                             .folder = folder};
        g_autofree char *place = g_strdup_printf("%u", place_of(all, training.device));
        training.setup.devices = (const char *[]){place, NULL};
        cJSON *json = swt_json_append_object(reports);
        swt_json_add_text(json, "device", training.device->name);
        if (!measure_all(&training, json, error) || !report_quality(&training, json, error))
            return false;
    }
    return devices;
}

bool swt_train_kernels(const SwtRunSetup *setup, SwtNotes progress, cJSON *json, GError **error)
{
    SwtSpares spares = {0};
    bool trained =
        swt_spares_open(&spares, error) && train_devices(setup, progress, spares.scratch.path, json, error);
    swt_spares_close(&spares);
    return trained;
}
