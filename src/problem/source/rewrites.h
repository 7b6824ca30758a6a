/* The flags that no compiler has. They are carried out on the source, alike by workers and by the layer, so
 * this needs only libc. */
#pragma once

#include "problem/source/own_group.h"
#include "problem/source/restrict.h"
#include "problem/source/unroll.h"

/* Whether they have a flag that lets the compiler see more of a kernel's arithmetic, and reorder its
 * accesses.
 */
bool swt_options_rearrange(const char *options);

/* A copy of the source, to free(), with those among the options carried out. NULL without memory. */
char *swt_source_with_flags(const char *source, const char *options);
