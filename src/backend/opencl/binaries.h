/* Built programs in files. Nothing here fails: a program that cannot be saved or loaded is built again. */
#pragma once

#include "backend/opencl/device.h"

/* NULL where the file is missing or damaged, or the driver refuses it. */
cl_program swt_binary_load(const SwtDevice *device, const char *path, const char *options);
void swt_binary_save(cl_program program, const char *path);

/* The folder in the user's cache that keeps the programs of this device and driver from one run to the next.
 */
char *swt_binaries_folder(const SwtDeviceInfo *device);
