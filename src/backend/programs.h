/* Built programs, found again by their source and options: the latest in memory, and all in a folder that the
 * processes of one run share. */
#pragma once

#include "backend/backend.h"

/* Without a `folder`, only the driver's own cache outlasts the process. */
SwtPrograms *swt_programs_new(const SwtDevice *device, const char *folder);

/* With a folder in the user's cache, which later processes read. Save the programs once their kernels have
 * run, so that PoCL's binaries hold the machine code that it made for them. */
SwtPrograms *swt_programs_new_lasting(const SwtDevice *device);
void swt_programs_save(SwtPrograms *programs);

void swt_programs_free(SwtPrograms *programs);

/* The program, built only if no process has done so. The cache owns it; a kernel made from it keeps it alive.
 * When the compiler refuses it, the error gives the first complaint, and `log` (if not NULL) all of them. */
void *swt_programs_obtain(SwtPrograms *programs, SwtProgramText text, char **log, GError **error);

/* What a GPU's compiler said when any process of the run built the program, as UTF-8. It needs a `folder`. */
char *swt_programs_log(const SwtPrograms *programs, SwtProgramText text);

/* What such an error means for a trial. */
SwtStatus swt_programs_failure(const GError *error);
