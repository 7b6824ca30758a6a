/* Finding and opening OpenCL devices. Only workers call this: the coordinator never initialises OpenCL. */
#pragma once

#include "backend/opencl/status.h"
#include "base/device.h"

typedef struct {
    SwtDeviceInfo info;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue; /* in order, with profiling */
} SwtDevice;

/* Every device of every platform, as an array of SwtDeviceInfo. A platform that fails has none. */
GArray *swt_device_list(void);

/* The same, with each one's `failed_drivers`. It fails, saying why, if there are drivers but no device. */
GArray *swt_device_survey(GError **error);

/* Opens a device that swt_device_list gave in any process. It stays open until the process ends, since some
 * drivers crash on release. */
bool swt_device_open(SwtDevice *device, const SwtDeviceInfo *info, GError **error);

/* A buffer of `bytes` with undefined contents, or NULL. */
cl_mem swt_device_buffer(const SwtDevice *device, size_t bytes, GError **error);

/* A sub-buffer, or NULL. `offset` must be a multiple of the device's alignment, as one of 4096 is. */
cl_mem swt_buffer_region(cl_mem buffer, size_t offset, size_t bytes, GError **error);

/* Queues filling a range with one byte. */
bool swt_device_fill(const SwtDevice *device, cl_mem buffer, size_t offset, size_t bytes, cl_uchar byte,
                     GError **error);

/* Queues copying all of `source`. */
bool swt_device_copy(const SwtDevice *device, cl_mem source, cl_mem target, GError **error);

/* Reads a range once all that is queued has finished. */
bool swt_device_read(const SwtDevice *device, cl_mem buffer, size_t offset, size_t bytes, void *target,
                     GError **error);

size_t swt_buffer_bytes(cl_mem buffer);
