/* Transposes a matrix with the settings that swarmtune has measured or predicts for its size.
 *
 *   swarmtune sweep ../transpose/transpose.json --from 256x256 --to 4096x4096
 *   cc transpose.c $(pkg-config --cflags --libs swarmtune OpenCL) -o transpose
 *   ./transpose ../transpose/transpose.cl 1536 768
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <swarmtune/swarmtune.h>

#include <stdio.h>
#include <stdlib.h>

enum { GROUP_SIDE = 16, MOST_SIDE = 16384, MOST_SOURCE = 1 << 16 };

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "transpose: cannot %s\n", what);
    exit(EXIT_FAILURE);
}

static void choose_settings(cl_device_id device, const char *source, const size_t size[2],
                            SwtSettings *settings)
{
    char name[256] = "", driver[256] = "";
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof driver, driver, NULL);

    /* An application that asks more than once keeps this open. */
    SwtTuning *tuning = swt_tuning_open(NULL, &(SwtTunedKernel){"transpose", name, driver, &source, 1});
    if (swt_tuning_for_size(tuning, size, 2, settings) == SWT_DEFAULT) {
        printf("default settings: %s\n", settings->reason);
        snprintf(settings->options, sizeof settings->options,
                 "-Dblock_size_x=%d -Dblock_size_y=%d -Dtile_size_x=1 -Dtile_size_y=1 -Dvector_width=1 "
                 "-Duse_local=0 -Dlocal_pad=0",
                 GROUP_SIDE, GROUP_SIDE);
        settings->dimensions = 2;
        for (int axis = 0; axis < 2; axis++) {
            settings->global[axis] = size[axis];
            settings->local[axis] = GROUP_SIDE;
        }
    } else {
        printf("%s settings, confidence %.2f: %s\n", swt_settings_source_name(settings), settings->confidence,
               settings->options);
    }
    swt_tuning_close(tuning);
}

/* Replaces the matrix by its transpose. */
static void transpose(cl_device_id device, const char *source, const SwtSettings *settings, float *matrix,
                      size_t bytes)
{
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    require(clBuildProgram(program, 1, &device, settings->options, NULL, NULL) == CL_SUCCESS,
            "build the kernel");
    cl_kernel kernel = clCreateKernel(program, "transpose", NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, bytes, NULL, NULL);
    cl_mem in = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes, matrix, NULL);
    require(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out) == CL_SUCCESS &&
                clSetKernelArg(kernel, 1, sizeof(cl_mem), &in) == CL_SUCCESS &&
                clEnqueueNDRangeKernel(queue, kernel, settings->dimensions, NULL, settings->global,
                                       settings->local, 0, NULL, NULL) == CL_SUCCESS &&
                clEnqueueReadBuffer(queue, out, CL_TRUE, 0, bytes, matrix, 0, NULL, NULL) == CL_SUCCESS,
            "run the kernel");
    clReleaseMemObject(in);
    clReleaseMemObject(out);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

int main(int count, char **words)
{
    require(count == 4, "start without KERNEL.cl WIDTH HEIGHT");
    size_t size[2] = {strtoul(words[2], NULL, 10), strtoul(words[3], NULL, 10)}, width = size[0],
           height = size[1];
    for (int axis = 0; axis < 2; axis++)
        require(size[axis] > 0 && size[axis] <= MOST_SIDE && size[axis] % GROUP_SIDE == 0,
                "take sides but multiples of 16, up to 16384");
    static char source[MOST_SOURCE];
    FILE *file = fopen(words[1], "rb");
    require(file && fread(source, 1, sizeof source - 1, file) > 0 && fclose(file) == 0, "read the kernel");
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    require(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
                clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS,
            "find a device");

    SwtSettings settings;
    choose_settings(device, source, size, &settings);

    float *matrix = malloc(width * height * sizeof *matrix);
    require(matrix, "allocate the matrix");
    for (size_t cell = 0; cell < width * height; cell++)
        matrix[cell] = (float)cell;
    transpose(device, source, &settings, matrix, width * height * sizeof *matrix);
    for (size_t cell = 0; cell < width * height; cell++)
        require(matrix[cell % width * height + cell / width] == (float)cell, "confirm the result");
    free(matrix);
    puts("the result is right");
    return EXIT_SUCCESS;
}
