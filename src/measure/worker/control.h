/* A kernel that every working driver builds and runs. Where it fails, no configuration is to blame. */
#pragma once

#include "backend/programs.h"

/* Both fail with SWT_ERROR_MACHINE. The build is of a source that no cache holds. */
bool swt_control_build(const SwtDevice *device, SwtPrograms *programs, GError **error);
bool swt_control_launch(const SwtDevice *device, SwtPrograms *programs, GError **error);
