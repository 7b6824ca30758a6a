/* Build flags for one kernel. The application's program stays as it built it, and the launch goes to the same
 * kernel of a second build. */
#pragma once

#include "capture/layer/kernels.h"

/* The kernel as built with `flags`, which must last, and with the application's arguments. NULL if it cannot
 * be built, or as long as the build is not worth its time to launches that would each gain `saving_ms`. */
cl_kernel swt_kernel_rebuilt(SwtLayerKernel *kernel, const SwtRoutine *routine, const char *flags,
                             double saving_ms);

/* Makes the build that swt_kernel_rebuilt would, whatever it costs. */
void swt_kernel_build_ahead(const SwtLayerKernel *kernel, cl_device_id device, const char *flags);
