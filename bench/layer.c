/* What `apply` adds to a launch: layer LAYER.so. The same calls go to the first device's driver, directly and
 * through the layer in turn. To see nanoseconds, all but the last row leave out the driver's own enqueue. */
#include "capture/layer/layer.h"

#include "capture/layer/source.h"
#include "capture/orders.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <stdio.h>

enum {
    BUFFERS = 6,
    ARGUMENTS = 10,
    ROUNDS = 31,
    CALLS = 2000,
    SETTINGS = 30,
    OTHER_KERNELS = 100,
    GROUP = 16
};

#define PARAMETERS                                                                                \
    "(global int *a, global int *b, global int *c, global int *d, global int *e, global int *f, " \
    "int g, int h, int i, int j) {}\n"
static const char source[] =
    "kernel void untuned" PARAMETERS "kernel void shaped" PARAMETERS "kernel void flagged" PARAMETERS;

typedef struct {
    const char *title, *kernel;
    size_t side;
    bool sets_arguments, makes_kernel, reaches_device;
} Case;

typedef struct {
    const cl_icd_dispatch *table;
    cl_program program;
    cl_mem buffers[BUFFERS];
} Route;

static __typeof__(clEnqueueNDRangeKernel) *real_enqueue;
static bool reaches_device;
static size_t last_group;

static cl_int enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                      const size_t *global, const size_t *local, cl_uint count, const cl_event *waits,
                      cl_event *event)
{
    last_group = local[0];
    return reaches_device
               ? real_enqueue(queue, kernel, dimensions, offset, global, local, count, waits, event)
               : 0;
}

/* Three known sizes. At a new one, only the last of the settings divides. */
static GArray *plan_launches(const char *flags)
{
    GArray *launches = g_array_new(false, false, sizeof(SwtPlannedLaunch));
    for (size_t side = 256; side >= 64; side /= 2) {
        SwtPlannedLaunch launch = {2,   {side, side}, {GROUP, 1},
                                   1e6, false,        g_array_new(false, false, sizeof(SwtPlannedSetting))};
        for (int index = 1; index <= SETTINGS; index++)
            g_array_append_vals(launch.settings,
                                &(SwtPlannedSetting){{32, index < SETTINGS ? 2 : 1}, (char *)flags, 2}, 1);
        g_array_append_val(launches, launch);
    }
    return launches;
}

static void share_plan(cl_device_id device)
{
    static char hash[SWT_HASH_SIZE], name[SWT_NAME_SIZE], driver[SWT_NAME_SIZE];
    static SwtApplication run;
    swt_source_hash(&(SwtSource){(char *)source, "", NULL}, hash);
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof driver, driver, NULL);
    /* No race unless the first size exceeds the second by over 2^14. */
    static const int64_t proof[] = {0, 0, 2, 2, 1, 0, 1, 1 << 28, 1, 1, 1 << 28, 1, -(1 << 14), 1, -1};
    GArray *proofs =
        g_array_append_vals(g_array_new(false, false, sizeof *proof), proof, G_N_ELEMENTS(proof));
    GPtrArray *plan = g_ptr_array_new();
    for (int index = OTHER_KERNELS + 1; index >= 0; index--) {
        SwtPlannedKernel kernel = {hash,
                                   index == 0 ? "shaped" : index == 1 ? "flagged" : "other",
                                   g_strstrip(name),
                                   g_strstrip(driver),
                                   proofs,
                                   .launches = plan_launches(index == 1 ? "-cl-mad-enable" : "")};
        g_ptr_array_add(plan, g_memdup2(&kernel, sizeof kernel));
    }
    g_autoptr(GBytes) packed = swt_orders_pack(plan, 0);
    g_assert_true(swt_application_open(&run, NULL) && swt_orders_share(&run, packed, NULL));
    g_autofree char *address = swt_application_address(&run);
    g_setenv(SWT_SHARED_VARIABLE, address, true);
}

static Route open_route(const cl_icd_dispatch *table, cl_context context)
{
    Route route = {
        table, table->clCreateProgramWithSource(context, 1, (const char *[]){source}, NULL, NULL), {0}};
    g_assert_cmpint(table->clBuildProgram(route.program, 0, NULL, NULL, NULL, NULL), ==, CL_SUCCESS);
    for (int index = 0; index < BUFFERS; index++)
        route.buffers[index] = table->clCreateBuffer(context, 0, 4096, NULL, NULL);
    return route;
}

static double time_case_ns(const Route *route, cl_command_queue queue, const Case *test)
{
    const cl_icd_dispatch *table = route->table;
    const size_t global[] = {test->side - test->side % 32, test->side};
    const size_t local[] = {test->reaches_device && table->clEnqueueNDRangeKernel == enqueue ? 32 : GROUP,
                            1}; /* so the device does the same */
    cl_kernel kernel = table->clCreateKernel(route->program, test->kernel, NULL);
    reaches_device = test->reaches_device;
    gint64 start = g_get_monotonic_time();
    for (int call = 0; call < CALLS; call++) {
        if (test->makes_kernel) {
            table->clReleaseKernel(kernel);
            kernel = table->clCreateKernel(route->program, test->kernel, NULL);
        }
        for (int index = 0; index < ARGUMENTS && (call == 0 || test->sets_arguments); index++)
            table->clSetKernelArg(kernel, index, index < BUFFERS ? sizeof(cl_mem) : sizeof call,
                                  index < BUFFERS ? (const void *)&route->buffers[index] : &call);
        g_assert_cmpint(table->clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL),
                        ==, 0);
    }
    table->clFinish(queue);
    double elapsed_us = (double)(g_get_monotonic_time() - start);
    table->clReleaseKernel(kernel);
    return 1e3 * elapsed_us / CALLS;
}

static int compare_times(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void report(const Route routes[2], cl_command_queue queue, const Case *test)
{
    double times[2][ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        for (int route = 0; route < 2; route++)
            times[route][round] = time_case_ns(&routes[route], queue, test);
    g_assert_cmpint(last_group, ==, g_str_equal(test->kernel, "untuned") ? GROUP : 32);
    for (int route = 0; route < 2; route++)
        qsort(times[route], ROUNDS, sizeof(double), compare_times);
    double direct = times[0][ROUNDS / 2], layered = times[1][ROUNDS / 2];
    printf("%-52s %8.0f %8.0f %8.0f\n", test->title, direct, layered, layered - direct);
}

int main(int count, char **words)
{
    static const Case cases[] = {
        {"a kernel that was not tuned", "untuned", .side = 64},
        {"a tuned size", "shaped", .side = 64},
        {"a new size, whose 30th shape is the first to fit", "shaped", .side = 1025},
        {"a tuned size with flags", "flagged", .side = 64},
        {"a tuned size, setting 10 arguments", "shaped", 64, .sets_arguments = true},
        {"the same with flags", "flagged", 64, .sets_arguments = true},
        {"a new cl_kernel and 10 arguments", "shaped", 64, true, .makes_kernel = true},
        {"the same with flags", "flagged", 64, true, .makes_kernel = true},
        {"a tuned size, run on the device", "shaped", 64, .reaches_device = true},
    };
    void *layer = count == 2 ? dlopen(words[1], RTLD_NOW) : NULL;
    cl_platform_id platform;
    cl_device_id device;
    if (!layer || clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return fputs("usage: layer .libs/swarmtune-layer.so, with an OpenCL device\n", stderr), EXIT_FAILURE;
    static cl_icd_dispatch driver, layered;
    const cl_uint entries =
        offsetof(cl_icd_dispatch, clCreateFromGLBuffer) / sizeof(void *); /* OpenCL 1.0's */
    memcpy(&driver, *(void **)device, offsetof(cl_icd_dispatch, clCreateSubDevicesEXT));
    real_enqueue = driver.clEnqueueNDRangeKernel;
    driver.clEnqueueNDRangeKernel = enqueue;
    share_plan(device);
    const cl_icd_dispatch *hooks;
    ((__typeof__(clInitLayer) *)dlsym(layer, "clInitLayer"))(sizeof driver / sizeof(void *), &driver,
                                                             &(cl_uint){0}, &hooks);
    for (cl_uint index = 0; index < entries; index++)
        ((void **)&layered)[index] = ((void *const *)hooks)[index] ?: ((void **)&driver)[index];

    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = driver.clCreateCommandQueue(context, device, 0, NULL);
    const Route routes[] = {open_route(&driver, context), open_route(&layered, context)};
    printf("%-52s %8s %8s %8s\n", "nanoseconds a launch", "direct", "layer", "added");
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        report(routes, queue, &cases[index]);
    return EXIT_SUCCESS;
}
