/* Which branches of a source's conditionals a driver takes. Its compiler has macros that clang lacks, so it
 * is asked: it builds the source's directives alone, as a program with a kernel for each branch that it took.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether the driver builds `program` with a kernel of that name. */
typedef bool (*SwtHasKernel)(const char *program, const char *kernel, void *data);

/* The source without conditionals, and without the lines that they hide from the driver; the others keep
 * their numbers. A source that has none is copied and the driver not asked. NULL where the driver does not
 * tell. */
char *swt_branches_resolve(const char *source, SwtHasKernel has_kernel, void *data);
