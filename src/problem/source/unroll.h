/* A flag that no compiler has: it asks for the innermost loops to be unrolled further than compilers do. */
#pragma once

/* Its spelling in stored configurations and in output. */
#define SWT_UNROLL_OPTION "-DSWT_UNROLL"

/* A copy of the source, to free(), with a pragma before each short `for` that holds no other loop and has no
 * such hint already. NULL without memory. */
char *swt_source_unroll(const char *source);
