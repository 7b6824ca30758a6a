/* OpenCL status codes as errors. */
#pragma once

#include "base/error.h"

#include <CL/cl.h>

/* The domain of failed OpenCL calls. An error's code is the call's status. */
#define SWT_OPENCL_ERROR (swt_opencl_error_quark())
GQuark swt_opencl_error_quark(void);

/* Whether `status` is CL_SUCCESS. Otherwise sets an error such as "clFinish: CL_OUT_OF_RESOURCES (-5)". */
bool swt_opencl_succeeded(cl_int status, const char *call, GError **error);

/* Calls an OpenCL function that returns its status. */
#define SWT_OPENCL(error, function, ...) swt_opencl_succeeded(function(__VA_ARGS__), #function, error)

/* Whether the driver turned the launch down before anything ran, so that the context is still sound. */
bool swt_opencl_refused_launch(const GError *error);
