/* Man pages, from the commands' own descriptions and options. */
#pragma once

#include "cli/command.h"

#define SWT_PROGRAM_SUMMARY "Tunes OpenCL and CUDA kernels and compiler flags, and keeps the results"

/* Writes swarmtune.1, and swarmtune-NAME.1 for each of the NULL-terminated `commands`, into `folder`. */
bool swt_manual_write(const SwtCommand *const *commands, const char *folder, GError **error);
