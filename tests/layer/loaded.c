/* An application whose words are pairs LOADER KERNEL: it launches each kernel 4 times through that loader.
 * "system" is libOpenCL.so.1, and "copy" a second one, as in a Python wheel. "current" plays a loader of
 * cl_loader_layers 1.0.1, and "clockless" the same over a driver whose events hold constants. */
#include "capture/layer/layer.h"

#include <dlfcn.h>
#include <glib.h>
#include <stdio.h>

#define CHECK(call) g_assert_cmpint(call, ==, CL_SUCCESS)
#define FIND(library, function) ((__typeof__(&(function)))dlsym(library, #function))
// clang-format off
#define CALLS(X) \
    X(clGetDeviceIDs) X(clCreateContext) X(clCreateCommandQueue) X(clCreateProgramWithSource) X(clBuildProgram) \
    X(clCreateKernel) X(clCreateBuffer) X(clSetKernelArg) X(clEnqueueNDRangeKernel) X(clEnqueueMapBuffer)
// clang-format on

cl_int clInitLayerWithProperties(cl_uint, const cl_icd_dispatch *, cl_uint *, const cl_icd_dispatch **,
                                 const cl_properties *);
cl_int clDeinitLayer(void);

static const char *source = "kernel void light(global uint *a) { a[get_global_id(0)] = 1; }"
                            "kernel void heavy(global uint *a) { uint x = get_global_id(0) + 1;"
                            "  for (int i = 0; i < 20000; i++) x = x * 1664525u + (x >> 7);"
                            "  a[get_global_id(0)] = x; }";

static cl_icd_dispatch calls;
static cl_platform_id platform;
static void *layer;

static cl_int give_constant(G_GNUC_UNUSED cl_event event, cl_profiling_info name, G_GNUC_UNUSED size_t size,
                            void *value, G_GNUC_UNUSED size_t *given)
{
    *(cl_ulong *)value = name - CL_PROFILING_COMMAND_QUEUED;
    return CL_SUCCESS;
}

static void open_loader(const char *path)
{
    void *loader = dlopen(path, RTLD_NOW);
    CHECK(FIND(loader, clGetPlatformIDs)(1, &platform, NULL));
#define TAKE(function) calls.function = FIND(loader, function);
    CALLS(TAKE)
}

static void open_copy(void)
{
    Dl_info system;
    g_autofree char *contents = NULL;
    size_t size = 0;
    g_assert_true(dladdr(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clFinish"), &system));
    g_assert_true(g_file_get_contents(system.dli_fname, &contents, &size, NULL));
    g_assert_true(g_file_set_contents("copy.so", contents, (gssize)size, NULL));
    open_loader("./copy.so");
}

static void play_loader(bool has_clock)
{
    layer = dlopen(g_getenv("OPENCL_LAYERS"), RTLD_NOW);
    g_unsetenv("OPENCL_LAYERS");
    open_loader("libOpenCL.so.1");
    cl_icd_dispatch driver = **(cl_icd_dispatch **)platform;
    if (!has_clock)
        driver.clGetEventProfilingInfo = give_constant;
    const cl_icd_dispatch *hooks = NULL;
    cl_uint count = 0;
    CHECK(FIND(layer, clInitLayerWithProperties)(sizeof driver / sizeof(void *), &driver, &count, &hooks,
                                                 NULL));
#define HOOK(function) calls.function = hooks->function ?: calls.function;
    CALLS(HOOK)
}

/* It waits by mapping the buffer, which the layer does not see. */
static void launch(const char *name)
{
    cl_device_id device;
    CHECK(calls.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = calls.clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = calls.clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = calls.clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CHECK(calls.clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel kernel = calls.clCreateKernel(program, name, NULL);
    size_t items = 4096, group = 1;
    cl_mem buffer = calls.clCreateBuffer(context, 0, items * sizeof(cl_uint), NULL, NULL);
    CHECK(calls.clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    for (int round = 0; round < 4; round++)
        CHECK(calls.clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL));
    const cl_uint *first =
        calls.clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, sizeof *first, 0, NULL, NULL, NULL);
    printf("%u\n", *first);
}

/* OpenCL objects are left to the end of the process. */
const char *__asan_default_options(void); // NOLINT(bugprone-reserved-identifier)
const char *__asan_default_options(void)  // NOLINT(bugprone-reserved-identifier)
{
    return "detect_leaks=0";
}

int main(int count, char **words)
{
    for (int index = 1; index + 1 < count; index += 2) {
        if (g_str_equal(words[index], "system"))
            open_loader("libOpenCL.so.1");
        else if (g_str_equal(words[index], "copy"))
            open_copy();
        else if (!layer)
            play_loader(g_str_equal(words[index], "current"));
        launch(words[index + 1]);
    }
    return layer ? FIND(layer, clDeinitLayer)() : EXIT_SUCCESS;
}
