/* Compilers' messages. */
#pragma once

#include "base/feature_list.h"

/* NVIDIA's compiler ignores #line and reports "<kernel>:LINE:". This gives the user's files and lines
 * instead. */
char *swt_log_relocate(const char *log, const char *source);

/* Raises the registers, spills, stack and shared memory to those that ptxas reports for `kernel`, or for any
 * kernel for NULL. */
void swt_log_read_resources(const char *log, const char *kernel, SwtFeatures *features);
