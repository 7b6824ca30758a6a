/* What the parts of the layer share. The layer lives in other people's programs: it uses libc alone, prints
 * nothing, and passes a call through whenever something of its own fails. No lock that a driver's callback
 * may need is held during a call of the driver. */
#pragma once

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>

#include "capture/layer/shared.h"

/* The next layer, or the driver. */
extern cl_icd_dispatch swt_driver;
extern SwtShared *swt_shared;

/* Each sets its own entries of the layer's table. */
void swt_hook_memory(cl_icd_dispatch *table);
void swt_hook_programs(cl_icd_dispatch *table);
void swt_hook_kernels(cl_icd_dispatch *table);
void swt_hook_queues(cl_icd_dispatch *table);
void swt_hook_events(cl_icd_dispatch *table);

/* A call of clEnqueueNDRangeKernel or clEnqueueTask. */
typedef struct {
    cl_command_queue queue;
    cl_kernel kernel;
    bool is_task;
    cl_uint dimensions;
    const size_t *offset, *global, *local;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
} SwtRequest;

cl_int swt_request_submit(const SwtRequest *request);

/* What each mode does with a request of these sizes on that device. */
cl_int swt_capture_launch(const SwtRequest *request, const SwtNDRange *range, cl_device_id device);
cl_int swt_apply_launch(const SwtRequest *request, const SwtNDRange *range, cl_device_id device);

/* Records the launches that have ended, as the process ends. Only the first call counts, since a loader may
 * close its drivers after it. */
void swt_capture_end(void);

/* A device's name or driver version as the database has it, without blanks around it. */
void swt_device_text(cl_device_id device, cl_device_info name, char text[SWT_NAME_SIZE]);

/* Since the layer was loaded. */
double swt_now_ms(void);
