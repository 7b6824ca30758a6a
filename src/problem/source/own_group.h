/* A flag that no compiler has: the kernel sees the ids and sizes of the application's own work-group,
 * whatever group it runs in. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Its parameter, and its spelling in stored configurations and in output, as a format for three sides. */
#define SWT_OWN_GROUP_FLAG "cl_own_group"
#define SWT_OWN_GROUP_PREFIX "-DSWT_OWN_GROUP="
#define SWT_OWN_GROUP_OPTION SWT_OWN_GROUP_PREFIX "%zux%zux%zu"

/* Whether the options have the flag, and then its sides. */
bool swt_options_own_group(const char *options, size_t group[3]);

/* A work-group as one number, which is 0 only for the driver's choice. Unused sides may be 0 or 1. */
static inline int64_t swt_group_number(const size_t group[3])
{
    return group[0] ? (int64_t)(group[0] | (group[1] ?: 1) << 20 | (group[2] ?: 1) << 40) : 0;
}

/* Whether the text names a function or an attribute that the flag replaces. */
bool swt_source_reads_group(const char *source);

/* A copy of the source, to free(), that computes its local ids, group ids, local sizes and numbers of groups
 * from its global ids, for `group`, and requires no work-group. Names that "##" puts together are left as
 * they are. NULL without memory.
 */
char *swt_source_in_group(const char *source, const size_t group[3]);
