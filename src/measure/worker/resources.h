/* What a driver tells of a built program. Only workers call this. */
#pragma once

#include "backend/opencl/programs.h"
#include "base/feature_list.h"

/* Builds a program and raises the driver's dynamic features to those of `kernel`, or of any kernel for NULL.
 * A program that does not build changes nothing. */
void swt_resources_inspect(const SwtDevice *device, SwtPrograms *programs, const char *source,
                           const char *options, const char *kernel, SwtFeatures *features);

/* The same for the registers and spills in a log of NVIDIA's -cl-nv-verbose. */
void swt_resources_read_log(const char *log, const char *kernel, SwtFeatures *features);
