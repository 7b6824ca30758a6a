/* The plain OpenCL of the tests' application, which ends at the first error. */
#pragma once

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#define CHECK(call) g_assert_cmpint(call, ==, CL_SUCCESS)
#define SET(kernel, index, value) CHECK(clSetKernelArg(kernel, index, sizeof(value), &(value)))

typedef struct {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} Host;

Host host_open(cl_command_queue_properties properties);

/* NULL is application.cl. */
cl_program host_source(const Host *host, const char *source);
cl_program host_build(const Host *host, const char *source, const char *options);

/* Of `count` integers that count from 0. */
cl_mem host_buffer(const Host *host, size_t count, cl_mem_flags flags);
cl_mem host_part(cl_mem buffer, size_t first, size_t count);

/* A kernel with the three arguments that most have. */
cl_kernel host_kernel(cl_program program, const char *name, cl_mem out, cl_mem in, int amount);

/* A `local` of 0 lets the driver choose. */
void host_launch(const Host *host, cl_kernel kernel, size_t global, size_t local);

void host_print_sum(const Host *host, cl_mem buffer);
