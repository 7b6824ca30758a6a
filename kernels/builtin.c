#include "kernels/builtin.h"

#define DECLARE(name) extern const SwtWorkload swt_##name##_workload;
#define LIST(name) &swt_##name##_workload,
SWT_BUILTIN_WORKLOADS(DECLARE)
const SwtWorkload *const swt_builtin_workloads[] = {SWT_BUILTIN_WORKLOADS(LIST) NULL};
