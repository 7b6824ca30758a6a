/* launcher SOURCE OPTIONS LAUNCHES: an application that prints a digest of the output of each Launch in a
 * file. */
#include "tests/layer/launcher.h"
#include "tests/layer/host.h"

#include <stdlib.h>

/* Seed 0 gives ones, which hide most faults. */
static cl_mem make_buffer(const Host *host, unsigned seed, unsigned stream)
{
    g_autofree float *values = g_new(float, BUFFER_FLOATS);
    guint32 state = seed * 2 + stream;
    for (size_t index = 0; index < BUFFER_FLOATS; index++) {
        state = state * 1664525 + 1013904223;
        values[index] = seed ? 0.5F + (float)(state >> 8) / 0x1p24F : 1;
    }
    return clCreateBuffer(host->context, CL_MEM_COPY_HOST_PTR, BUFFER_FLOATS * sizeof *values, values, NULL);
}

static void run(const Host *host, cl_program program, const Launch *launch)
{
    g_autofree char *name = g_strdup_printf("k%d", launch->kernel);
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    cl_mem out = make_buffer(host, launch->seed, 0), in = make_buffer(host, launch->seed, 1);
    float factor = launch->seed ? 1.2345678F : 1;
    SET(kernel, 0, out);
    CHECK(clSetKernelArg(kernel, 1, sizeof in, launch->is_aliased ? &out : &in));
    SET(kernel, 2, launch->width);
    SET(kernel, 3, launch->shift);
    SET(kernel, 4, launch->limit);
    SET(kernel, 5, factor);
    size_t offset[] = {launch->offset, 0}, global[] = {launch->columns, launch->rows},
           local[] = {launch->group, 1};
    CHECK(clEnqueueNDRangeKernel(host->queue, kernel, launch->dimensions, offset, global, local, 0, NULL,
                                 NULL));
    g_autofree guchar *bytes = g_malloc(BUFFER_FLOATS * sizeof(float));
    CHECK(clEnqueueReadBuffer(host->queue, out, CL_TRUE, 0, BUFFER_FLOATS * sizeof(float), bytes, 0, NULL,
                              NULL));
    guint64 digest = 0;
    for (size_t index = 0; index < BUFFER_FLOATS; index++)
        digest = (digest ^ ((guint32 *)bytes)[index]) * 0x9e3779b97f4a7c15 + (digest >> 32);
    printf("%s %016" G_GINT64_MODIFIER "x\n", name, digest);
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseMemObject(in));
    CHECK(clReleaseKernel(kernel));
}

const char *__asan_default_options(void); // NOLINT(bugprone-reserved-identifier)
const char *__asan_default_options(void)  // NOLINT(bugprone-reserved-identifier)
{
    return "detect_leaks=0";
}

int main(int count, char **words)
{
    g_autofree char *source = NULL, *launches = NULL;
    size_t bytes = 0;
    if (count != 4 || !g_file_get_contents(words[1], &source, NULL, NULL) ||
        !g_file_get_contents(words[3], &launches, &bytes, NULL))
        return EXIT_FAILURE;
    Host host = host_open(0);
    cl_program program = host_build(&host, source, words[2]);
    for (size_t index = 0; index < bytes / sizeof(Launch); index++)
        run(&host, program, (const Launch *)launches + index);
    return EXIT_SUCCESS;
}
