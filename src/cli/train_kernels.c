#include "cli/train_kernels.h"

#include "capture/forecast/training_kernels.h"
#include "capture/forecast/validation.h"
#include "cli/prediction.h"
#include "measure/pool.h"
#include "measure/spare_workers.h"
#include "tune/device_choice.h"

enum { PASSES = 4 }; /* over the list, so that a run that is cut short has seen every kind of kernel */

enum { FOLDS = 5 };

typedef struct {
    const SwtInvocation *invocation;
    SwtRunSetup setup; /* with one device */
    const SwtDeviceInfo *device;
    const char *folder;
    size_t done, count;
    SwtFlagLevel flags; /* as the sessions read them */
} Course;

static bool measure_session(SwtSession *session, cJSON *json, const void *course, GError **error)
{
    ((Course *)course)->flags = session->settings.worker.flags;
    bool finished = swt_training_launch_measure(session, error);
    swt_json_add_number(json, "measured", (double)session->measured);
    swt_json_add_number(json, "failed", (double)session->failed);
    return finished;
}

static bool measure_launch(Course *course, const SwtTrainingLaunch *launch, cJSON *launches, GError **error)
{
    const SwtDeviceInfo *device = course->device;
    fprintf(stderr, "launch %zu of %zu: %s\n", ++course->done, course->count, launch->kernel);
    if ((strstr(launch->buffers, "double") && !device->has_double) ||
        (strstr(launch->buffers, "image") && !device->has_images))
        return true;
    cJSON *json = swt_json_append_object(launches);
    g_autofree char *path = swt_training_launch_write(launch, device, course->folder, error);
    swt_json_add_text(json, "kernel", launch->kernel);
    course->setup.target.name = path;
    return path && swt_sessions_run(&course->setup, measure_session, course, json, error);
}

static bool measure_all(Course *course, cJSON *json, GError **error)
{
    cJSON *launches = cJSON_AddArrayToObject(json, "launches");
    while (swt_training_launches[course->count].kernel)
        course->count++;
    for (size_t pass = 0; pass < PASSES; pass++)
        for (size_t index = pass; index < course->count; index += PASSES)
            if (!measure_launch(course, &swt_training_launches[index], launches, error))
                return false;
    return true;
}

static double mean_share(const GArray *verdicts, size_t way)
{
    double sum = 0;
    for (guint index = 0; index < verdicts->len; index++) {
        const double *times_ms = g_array_index(verdicts, SwtHeldOutLaunch, index).times_ms;
        sum += times_ms[SWT_WAY_BEST] / times_ms[way];
    }
    return sum / verdicts->len;
}

static bool report_quality(const Course *course, cJSON *json, GError **error)
{
    static const struct {
        size_t way;
        const char *title;
    } rows[] = {
        {SWT_WAY_PREDICTION, "prediction"},
        {SWT_EXPERT_NEAREST_5, "kNN alone"},
        {SWT_EXPERT_SOFTMAX, "softmax alone"},
        {SWT_EXPERT_FIXED, "the best fixed choice"},
        {SWT_WAY_OWN, "the application's or the driver's choice"},
    };
    g_autoptr(SwtDatabase) database =
        swt_database_open(course->invocation->database_path, SWT_DATABASE_READ, error);
    g_autoptr(GPtrArray) launches =
        database ? swt_forecast_launches(database, course->device->name, error) : NULL;
    if (!launches)
        return false;
    g_autoptr(GArray) verdicts =
        swt_forecasts_validate(launches, &(SwtValidationOptions){.folds = FOLDS, .flags = course->flags});
    bool prints = !course->invocation->wants_json;
    swt_json_add_number(json, "held_out", verdicts->len);
    if (prints)
        printf("%s: share of the best speed on %u launches, each predicted without its program\n",
               course->device->name, verdicts->len);
    cJSON *quality = cJSON_AddObjectToObject(json, "quality");
    for (size_t row = 0; row < G_N_ELEMENTS(rows) && verdicts->len; row++) {
        swt_json_add_share(quality, swt_way_name(rows[row].way), mean_share(verdicts, rows[row].way));
        if (prints)
            printf("  %.3f  %s\n", mean_share(verdicts, rows[row].way), rows[row].title);
    }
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

static bool train_devices(SwtInvocation *invocation, const SwtRunSetup *setup, const char *folder,
                          GError **error)
{
    g_autoptr(GArray) all = list_devices(error);
    g_autoptr(GArray) devices = all ? swt_devices_choose(all, setup->devices, NULL, error) : NULL;
    cJSON *reports = cJSON_AddArrayToObject(invocation->json, "devices");
    for (guint index = 0; devices && index < devices->len; index++) {
        Course course = {invocation, *setup, &g_array_index(devices, SwtDeviceInfo, index), .folder = folder};
        g_autofree char *place = g_strdup_printf("%u", place_of(all, course.device));
        course.setup.devices = (const char *[]){place, NULL};
        cJSON *json = swt_json_append_object(reports);
        swt_json_add_text(json, "device", course.device->name);
        if (!measure_all(&course, json, error) || !report_quality(&course, json, error))
            return false;
    }
    return devices;
}

bool swt_train_kernels(SwtInvocation *invocation, const SwtRunSetup *setup, GError **error)
{
    SwtSpares spares = {0};
    bool trained =
        swt_spares_open(&spares, error) && train_devices(invocation, setup, spares.scratch.path, error);
    swt_spares_close(&spares);
    return trained;
}
