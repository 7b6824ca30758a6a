/* A flag that no compiler has. */
#pragma once

/* Promises that no memory which a kernel writes is reached through two of its arguments. This is its spelling
 * in stored configurations and in output. */
#define SWT_RESTRICT_OPTION "-DSWT_RESTRICT"

/* A copy of the source, to free(), in which the pointer parameters of kernels are `restrict`. Kernels and
 * pointers that a macro or a typedef hides are left as they are. NULL without memory. */
char *swt_source_restrict(const char *source);
