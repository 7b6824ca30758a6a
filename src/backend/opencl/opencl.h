/* What the files of the OpenCL back end share. Its handles are OpenCL's own, which workloads rely on. */
#pragma once

#include "backend/backend.h"

#include <CL/cl.h>

extern const SwtBackend swt_opencl_backend;

/* Whether `status` is CL_SUCCESS. Otherwise sets an error such as "clFinish: CL_OUT_OF_RESOURCES (-5)". */
bool swt_opencl_succeeded(cl_int status, const char *call, GError **error);

/* Calls an OpenCL function that returns its status. */
#define SWT_OPENCL(error, function, ...) swt_opencl_succeeded(function(__VA_ARGS__), #function, error)

/* Adds to `failures` a text for each registered driver that cannot be loaded or gives no platform, of which
 * the ICD loader says nothing. It loads none if the loader's `platform_count` accounts for them all. */
void swt_drivers_find_failures(unsigned platform_count, GPtrArray *failures);

/* A sub-buffer, or NULL. `offset` must be a multiple of the device's alignment, as one of 4096 is. */
cl_mem swt_opencl_region(cl_mem buffer, size_t offset, size_t bytes, GError **error);

/* The operations that lie in other files than their table. */
#define SWT_OPERATION(name) typeof(*swt_opencl_backend.name) swt_opencl_##name
SWT_OPERATION(list);
SWT_OPERATION(open);
SWT_OPERATION(inspect);
SWT_OPERATION(create_object);
SWT_OPERATION(release_object);
SWT_OPERATION(synchronise);
SWT_OPERATION(admit);
#undef SWT_OPERATION
