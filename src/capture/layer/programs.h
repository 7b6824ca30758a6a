/* The application's programs. */
#pragma once

#include "capture/layer/build.h"

/* A reference to the program's latest build, which has an obstacle if the layer did not see its source. NULL
 * without memory. */
SwtBuild *swt_program_build(cl_program program);

/* A kernel keeps its program, which the application may release and later ask the kernel for. */
void swt_program_retain(cl_program program);
void swt_program_release(cl_program program);
