/* An OpenCL application that knows nothing of swarmtune. It blurs an image 200 times, and prints a checksum.
 *
 *     cc blur.c -o blur -lOpenCL && ./blur [SIDE] */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static const char *source =
    "kernel void blur(global float *out, global const float *in, int side) {\n"
    "    int i = (get_global_id(1) + 1) * (side + 2) + get_global_id(0) + 1;\n"
    "    out[i] = (in[i - 1] + in[i + 1] + in[i - side - 2] + in[i + side + 2]) / 4;\n"
    "}\n";

static void check(cl_int status)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", status);
        exit(EXIT_FAILURE);
    }
}

int main(int count, char **words)
{
    int side = count > 1 ? (int)strtol(words[1], NULL, 10) : 1024;
    size_t pixels = (size_t)(side + 2) * (side + 2), global[] = {side, side}, local[] = {2, 32};
    float *image = malloc(pixels * sizeof *image);
    check(image ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
    for (size_t index = 0; index < pixels; index++)
        image[index] = (float)(index % 251);

    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "blur", NULL);
    cl_mem buffers[2];
    for (int index = 0; index < 2; index++)
        buffers[index] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, pixels * sizeof *image, image, NULL);

    check(clSetKernelArg(kernel, 2, sizeof side, &side));
    for (int round = 0; round < 200; round++) {
        check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[1 - round % 2]));
        check(clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[round % 2]));
        check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL));
    }
    check(clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, pixels * sizeof *image, image, 0, NULL, NULL));
    double sum = 0;
    for (size_t index = 0; index < pixels; index++)
        sum += image[index];
    printf("checksum %.6f\n", sum);
    free(image);
    return EXIT_SUCCESS;
}
