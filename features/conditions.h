/* What a program follows from, besides its text and options. */
#pragma once

#include <stdbool.h>

/* Whether a device's compiler may see other code than clang does: a conditional that tests a name which
 * compilers predefine guards more than pragmas, the code reads a version or an extension's macro, a header
 * is included, or an option is not one that OpenCL defines. */
bool swt_source_follows_device(const char *source, const char *options);

/* Whether an option or a pragma lets the compiler choose how reals are rounded. */
bool swt_source_relaxes_reals(const char *source, const char *options);
