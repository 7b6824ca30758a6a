/* The application that the tests capture and apply to: application SCENARIO [WORD...]. It prints its results.
 */
#include "tests/layer/host.h"

#include <signal.h>

enum { COUNT = 1024, GROUP = 16, THREADS = 4 };

static void add_once(const Host *host, cl_program program, const char *name)
{
    cl_mem out = host_buffer(host, COUNT, 0), in = host_buffer(host, COUNT, 0);
    cl_kernel kernel = host_kernel(program, name, out, in, 5);
    host_launch(host, kernel, COUNT, GROUP);
    host_print_sum(host, out);
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseMemObject(in));
}

static void run_churn(const Host *host, cl_program program, size_t count)
{
    cl_kernel churn = clCreateKernel(program, "churn", NULL);
    cl_mem values = host_buffer(host, count, 0);
    int rounds = 4000000;
    SET(churn, 0, values);
    SET(churn, 1, rounds);
    host_launch(host, churn, GROUP, GROUP);
    host_print_sum(host, values);
}

/* A light kernel on a large buffer at many sizes, and then a heavy one. */
static void sizes(G_GNUC_UNUSED char **words)
{
    Host host = host_open(0);
    cl_program program = host_build(&host, NULL, NULL);
    cl_mem out = host_buffer(&host, 100 * COUNT, 0);
    cl_kernel add = host_kernel(program, "add", out, host_buffer(&host, 100 * COUNT, 0), 1);
    for (int step = 1; step <= 100; step++) {
        SET(add, 2, step);
        host_launch(&host, add, (size_t)step * GROUP, GROUP);
    }
    host_print_sum(&host, out);
    run_churn(&host, program, 100 * COUNT);
}

static void arguments(G_GNUC_UNUSED char **words)
{
    static _Alignas(4096) int own[COUNT] = {[64] = 7};
    struct {
        int a;
        char b[24];
    } record = {11, {[20] = 13}};
    Host host = host_open(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_kernel kernel = clCreateKernel(host_build(&host, NULL, NULL), "everything", NULL);
    cl_mem parent = host_buffer(&host, 4 * COUNT, 0), twice = host_buffer(&host, COUNT, 0);
    cl_mem hosts = clCreateBuffer(host.context, CL_MEM_USE_HOST_PTR, sizeof own, own, NULL);
    cl_mem buffers[] = {twice,
                        twice,
                        host_part(parent, COUNT, 512),
                        host_part(parent, COUNT + 384, 768),
                        host_buffer(&host, COUNT, CL_MEM_HOST_NO_ACCESS),
                        hosts,
                        NULL};
    CHECK(clReleaseMemObject(parent));
    for (cl_uint index = 0; index < G_N_ELEMENTS(buffers); index++)
        SET(kernel, index, buffers[index]);
    CHECK(clSetKernelArg(kernel, 7, GROUP * sizeof(int), NULL));
    SET(kernel, 8, record);
    SET(kernel, 9, (float){-0.0F});
    SET(kernel, 10, (cl_ulong){G_MAXUINT64 - 1});
    CHECK(clSetKernelArg(kernel, 11, sizeof(cl_float2), (float[]){1, 2}));
    clEnqueueMapBuffer(host.queue, hosts, CL_TRUE, CL_MAP_READ, 0, sizeof own, 0, NULL, NULL, NULL);
    CHECK(clEnqueueNDRangeKernel(host.queue, kernel, 1, &(size_t){64}, &(size_t){256}, &(size_t){GROUP}, 0,
                                 NULL, NULL));
    CHECK(clFinish(host.queue));
    host_print_sum(&host, twice);
    host_print_sum(&host, buffers[2]);
}

static cl_kernel find_kernel(cl_program program, const char *wanted)
{
    cl_kernel kernels[16];
    char name[32] = "";
    CHECK(clCreateKernelsInProgram(program, G_N_ELEMENTS(kernels), kernels, NULL));
    for (const cl_kernel *kernel = kernels;; kernel++) {
        CHECK(clGetKernelInfo(*kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL));
        if (g_str_equal(name, wanted))
            return *kernel;
    }
}

static void images(G_GNUC_UNUSED char **words)
{
    enum { WIDTH = 24, HEIGHT = 8, PITCH = 32 };
    static float pixels[HEIGHT][PITCH][4];
    for (int place = 0; place < HEIGHT * PITCH; place++)
        pixels[place / PITCH][place % PITCH][0] = (float)place;
    Host host = host_open(0);
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, WIDTH, HEIGHT, .image_row_pitch = 0};
    cl_mem out = clCreateImage(host.context, CL_MEM_WRITE_ONLY, &format, &shape, NULL, NULL);
    shape.image_row_pitch = sizeof *pixels;
    cl_mem in =
        clCreateImage(host.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, NULL);
    cl_sampler sampler =
        clCreateSampler(host.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
    cl_kernel kernel = find_kernel(host_build(&host, NULL, NULL), "resample");
    SET(kernel, 0, out);
    SET(kernel, 1, in);
    SET(kernel, 2, sampler);
    const size_t extent[] = {WIDTH, HEIGHT, 1}, origin[3] = {0};
    CHECK(clEnqueueNDRangeKernel(host.queue, kernel, 2, NULL, extent, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadImage(host.queue, out, CL_TRUE, origin, extent, sizeof *pixels, 0, pixels, 0, NULL,
                             NULL));
    printf("%g %g\n", pixels[1][0][0], pixels[HEIGHT - 1][WIDTH - 1][0]);
}

static gpointer launch_many(gpointer data)
{
    Host host = ((Host *)data)[0];
    cl_program program = host_build(&host, NULL, NULL);
    cl_mem out = host_buffer(&host, COUNT, 0), in = host_buffer(&host, COUNT, 0);
    for (int round = 0; round < 100; round++) {
        cl_kernel kernel = host_kernel(program, "add", out, in, round);
        host_launch(&host, kernel, COUNT, GROUP);
        CHECK(clReleaseKernel(kernel));
    }
    host_print_sum(&host, out);
    return NULL;
}

/* Two contexts with two queues each, and then a child process. */
static void threads(char **words)
{
    Host hosts[THREADS];
    GThread *started[THREADS];
    for (int index = 0; index < THREADS; index++) {
        hosts[index] = index < 2 ? host_open(0) : hosts[index - 2];
        hosts[index].queue = clCreateCommandQueue(hosts[index].context, hosts[index].device, 0, NULL);
    }
    for (int index = 0; index < THREADS; index++)
        started[index] = g_thread_new(NULL, launch_many, &hosts[index]);
    for (int index = 0; index < THREADS; index++)
        g_thread_join(started[index]);
    fflush(stdout);
    g_assert_true(g_spawn_sync(NULL, words, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL));
}

typedef struct {
    Host host;
    cl_kernel kernel;
    GAsyncQueue *done;
} Errand;

static void launch_from_callback(G_GNUC_UNUSED cl_event event, G_GNUC_UNUSED cl_int status, void *data)
{
    Errand *errand = data;
    host_launch(&errand->host, errand->kernel, COUNT, GROUP);
    g_async_queue_push(errand->done, errand);
}

/* A launch behind a write that waits for a user event, and one from the callback of that launch. */
static void gated(G_GNUC_UNUSED char **words)
{
    static const int nines[] = {9, 9};
    Host host = host_open(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_program program = host_build(&host, NULL, NULL);
    cl_mem out = host_buffer(&host, COUNT, 0), in = host_buffer(&host, COUNT, 0);
    cl_event gate = clCreateUserEvent(host.context, NULL), written, added;
    CHECK(clEnqueueWriteBuffer(host.queue, in, CL_FALSE, 0, sizeof nines, nines, 1, &gate, &written));
    CHECK(clEnqueueNDRangeKernel(host.queue, host_kernel(program, "add", out, in, 1), 1, NULL,
                                 &(size_t){COUNT}, &(size_t){GROUP}, 1, &written, &added));
    Errand errand = {host, host_kernel(program, "fragile", in, out, 1), g_async_queue_new()};
    CHECK(clSetEventCallback(added, CL_COMPLETE, launch_from_callback, &errand));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFlush(host.queue));
    g_async_queue_pop(errand.done);
    CHECK(clFinish(host.queue));
    host_print_sum(&host, in);
}

#define PRINT_INFO(function, object, name)                                                \
    do {                                                                                  \
        cl_ulong value[4] = {0};                                                          \
        size_t size = 0;                                                                  \
        cl_int status = function(object, name, sizeof value, value, &size);               \
        printf(#name " %d %zu %lx %lx\n", status, status ? 0 : size, value[0], value[1]); \
    } while (0)

/* All that the layer might let show. */
static void queries(G_GNUC_UNUSED char **words)
{
    Host host = host_open(0);
    cl_queue_properties profiled[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_queue_properties plain[] = {CL_QUEUE_PROPERTIES, 0, 0};
    cl_command_queue queues[] = {
        host.queue, clCreateCommandQueueWithProperties(host.context, host.device, NULL, NULL),
        clCreateCommandQueueWithProperties(host.context, host.device, plain, NULL),
        clCreateCommandQueueWithProperties(host.context, host.device, profiled, NULL)};
    cl_program program = host_build(&host, NULL, "-I. -DMARK=0");
    cl_mem out = host_buffer(&host, COUNT, 0);
    cl_kernel kernel = host_kernel(program, "probe", out, host_buffer(&host, COUNT, 0), 0);
    printf("%d\n", clEnqueueNDRangeKernel(host.queue, kernel, 1, NULL, &(size_t){1 << 20}, &(size_t){1 << 20},
                                          0, NULL, NULL));
    CHECK(clFinish(host.queue));
    for (size_t index = 0; index < G_N_ELEMENTS(queues); index++) {
        cl_event event;
        CHECK(clEnqueueNDRangeKernel(queues[index], kernel, 1, NULL, &(size_t){COUNT}, &(size_t){GROUP}, 0,
                                     NULL, &event));
        CHECK(clFinish(queues[index]));
        PRINT_INFO(clGetCommandQueueInfo, queues[index], CL_QUEUE_PROPERTIES);
        PRINT_INFO(clGetCommandQueueInfo, queues[index], CL_QUEUE_PROPERTIES_ARRAY);
        PRINT_INFO(clGetEventInfo, event, CL_EVENT_COMMAND_TYPE);
        printf("%d\n", clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(cl_ulong),
                                               &(cl_ulong){0}, NULL));
        CHECK(clReleaseEvent(event));
    }
    char options[64] = "";
    CHECK(
        clGetProgramBuildInfo(program, host.device, CL_PROGRAM_BUILD_OPTIONS, sizeof options, options, NULL));
    puts(options);
    g_usleep(G_USEC_PER_SEC / 5); /* drivers drop their own references in the background */
    PRINT_INFO(clGetKernelInfo, kernel, CL_KERNEL_REFERENCE_COUNT);
    PRINT_INFO(clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT);
    PRINT_INFO(clGetMemObjectInfo, out, CL_MEM_REFERENCE_COUNT);
    PRINT_INFO(clGetCommandQueueInfo, host.queue, CL_QUEUE_REFERENCE_COUNT);
}

/* Keeps a binary in the file `words[0]`, as OpenCV does, and builds from it once it is there. */
static cl_program build_cached(const Host *host, const char *path)
{
    g_autofree unsigned char *binary = NULL;
    size_t bytes = 0;
    if (g_file_get_contents(path, (char **)&binary, &bytes, NULL)) {
        cl_program program = clCreateProgramWithBinary(host->context, 1, &host->device, &bytes,
                                                       (const unsigned char **)&binary, NULL, NULL);
        CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
        return program;
    }
    cl_program program = host_build(host,
                                    "kernel void cached(global int *out, global int *in, int amount) {"
                                    "out[get_global_id(0)] = amount; }",
                                    NULL);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL));
    binary = g_malloc(bytes);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    g_assert_true(g_file_set_contents(path, (char *)binary, (gssize)bytes, NULL));
    return program;
}

static void cached(char **words)
{
    Host host = host_open(0);
    add_once(&host, build_cached(&host, words[0]), "cached");
    cl_kernel kernel =
        host_kernel(host_build(&host, NULL, NULL), "add", NULL, host_buffer(&host, COUNT, 0), 1);
    CHECK(clSetKernelArgSVMPointer(kernel, 0, clSVMAlloc(host.context, 0, COUNT * sizeof(int), 0)));
    host_launch(&host, kernel, COUNT, GROUP);
    CHECK(clFinish(host.queue));
}

/* Each unit has its own meaning for STEP. */
static void linked(G_GNUC_UNUSED char **words)
{
    Host host = host_open(0);
    cl_program header = host_source(&host, "int twice(int x);\n");
    cl_program units[] = {
        host_source(&host, "#include \"twice.h\"\n#define STEP 2\nint twice(int x) { return STEP * x; }"),
        host_source(&host, "#include \"twice.h\"\n#ifndef STEP\n#define STEP 7\n#endif\n"
                           "kernel void linked(global int *out, global int *in, int amount) {"
                           "out[get_global_id(0)] = twice(amount) + STEP; }")};
    for (size_t index = 0; index < G_N_ELEMENTS(units); index++)
        CHECK(clCompileProgram(units[index], 0, NULL, NULL, 1, &header, (const char *[]){"twice.h"}, NULL,
                               NULL));
    add_once(&host, clLinkProgram(host.context, 0, NULL, NULL, 2, units, NULL, NULL, NULL), "linked");
}

/* Programs and kernels that differ, and may get each other's handles; a clone; a task; and an end by a
 * signal. */
static void handles(G_GNUC_UNUSED char **words)
{
    Host host = host_open(0);
    for (int round = 0; round < 4; round++) {
        cl_program program = host_build(&host, NULL, round % 2 ? "-I. -DMARK=0" : NULL);
        add_once(&host, program, "probe");
        CHECK(clReleaseProgram(program));
    }
    cl_program program = host_build(&host, NULL, NULL);
    cl_mem out = host_buffer(&host, COUNT, 0);
    cl_kernel original = host_kernel(program, "add", out, host_buffer(&host, COUNT, 0), 42);
    CHECK(clReleaseProgram(program));
    cl_kernel clone = clCloneKernel(original, NULL);
    SET(original, 2, (int){1});
    CHECK(clEnqueueTask(host.queue, clone, 0, NULL, NULL));
    host_print_sum(&host, out);
    fflush(stdout);
    raise(SIGKILL);
}

/* Builds the file `words[0]` with the options `words[1]`, and launches its `probe`. */
static void file(char **words)
{
    Host host = host_open(0);
    g_autofree char *source = NULL;
    g_assert_true(g_file_get_contents(words[0], &source, NULL, NULL));
    cl_mem out = host_buffer(&host, COUNT, 0);
    host_launch(&host, host_kernel(host_build(&host, source, words[1]), "probe", out, NULL, 0), COUNT, GROUP);
    int told[2];
    CHECK(clEnqueueReadBuffer(host.queue, out, CL_TRUE, 0, sizeof told, told, 0, NULL, NULL));
    printf("%d:%d", told[0], told[1]);
}

/* Launches each word KERNEL/GLOBAL/LOCAL/MEMORY, and prints the work-group and the mark that it had. */
static void probes(char **words)
{
    static _Alignas(4096) int own[2 * COUNT];
    Host host = host_open(0);
    cl_program program = host_build(&host, NULL, NULL);
    cl_mem whole = host_buffer(&host, 2 * COUNT, 0);
    const struct {
        const char *name;
        cl_mem out, in;
    } memories[] = {
        {"", whole, host_buffer(&host, COUNT, 0)},
        {"same", whole, whole},
        {"inside", whole, host_part(whole, COUNT, COUNT)},
        {"apart", host_part(whole, 0, COUNT), host_part(whole, COUNT, COUNT)},
        {"host", clCreateBuffer(host.context, CL_MEM_USE_HOST_PTR, sizeof own, own, NULL),
         clCreateBuffer(host.context, CL_MEM_USE_HOST_PTR, sizeof own / 2, own + COUNT, NULL)},
    };
    cl_kernel kernels[] = {clCreateKernel(program, "probe", NULL),
                           clCreateKernel(program, "neighbour", NULL)};
    for (int amount = 0; words[amount]; amount++) {
        g_auto(GStrv) parts = g_strsplit(words[amount], "/", -1);
        size_t global = g_ascii_strtoull(parts[1], NULL, 10), local = g_ascii_strtoull(parts[2], NULL, 10),
               kind = 0;
        while (!g_str_equal(memories[kind].name, parts[3] ?: ""))
            kind++;
        if (g_str_equal(parts[0], "remade")) {
            CHECK(clReleaseKernel(kernels[0]));
            kernels[0] = clCreateKernel(program, "probe", NULL);
        }
        cl_kernel kernel = kernels[g_str_equal(parts[0], "neighbour")];
        SET(kernel, 0, memories[kind].out);
        SET(kernel, 1, memories[kind].in);
        SET(kernel, 2, amount);
        int told[2] = {0, amount};
        if (clEnqueueNDRangeKernel(host.queue, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL,
                                   NULL) == 0)
            CHECK(clEnqueueReadBuffer(host.queue, memories[kind].out, CL_TRUE, 0, sizeof told, told, 0, NULL,
                                      NULL));
        printf("%s%d:%d", amount ? " " : "", told[0], told[1] - amount);
    }
    CHECK(clReleaseKernel(kernels[0]));
    CHECK(clReleaseKernel(kernels[1]));
    CHECK(clReleaseProgram(program));
}

/* Two kernels in work-groups of one item, which any other shape beats. `words[0]` is the fragile one's
 * weight. */
static void slow(char **words)
{
    enum { ITEMS = 1 << 18 };
    Host host = host_open(0);
    cl_program program = host_build(&host, NULL, NULL);
    cl_mem out = host_buffer(&host, ITEMS, 0), in = host_buffer(&host, ITEMS, 0);
    host_launch(&host, host_kernel(program, "add", out, in, 1), ITEMS, 1);
    host_launch(&host, host_kernel(program, "fragile", in, out, (int)g_ascii_strtoll(words[0], NULL, 10)),
                ITEMS, 1);
    host_print_sum(&host, in);
}

/* OpenCL objects are left to the end of the process. */
const char *__asan_default_options(void); // NOLINT(bugprone-reserved-identifier)
const char *__asan_default_options(void)  // NOLINT(bugprone-reserved-identifier)
{
    return "detect_leaks=0";
}

int main(int count, char **words)
{
#define SCENARIO(name) \
    {                  \
#name, name    \
    }
    static const struct {
        const char *name;
        void (*run)(char **words);
    } scenarios[] = {SCENARIO(sizes),   SCENARIO(arguments), SCENARIO(images), SCENARIO(threads),
                     SCENARIO(gated),   SCENARIO(queries),   SCENARIO(cached), SCENARIO(linked),
                     SCENARIO(handles), SCENARIO(file),      SCENARIO(probes), SCENARIO(slow)};
    for (size_t index = 0; index < G_N_ELEMENTS(scenarios) && count > 1; index++) {
        if (g_str_equal(scenarios[index].name, words[1])) {
            scenarios[index].run(words + 2);
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
