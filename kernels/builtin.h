/* The workloads that swarmtune ships. */
#pragma once

#include "swarmtune/workload_declaration.h"

/* X(name) stands for swt_name_workload, and for the command swt_run_name_command. */
// clang-format off
#define SWT_BUILTIN_WORKLOADS(X) \
    /* Sparse matrices */ \
    X(spgemm) \
    /* Frequent itemsets */ \
    X(apriori) \
    /* Regression */ \
    X(logreg) \
    /* Optimisation */ \
    X(swarm)

// clang-format on

/* NULL-terminated. */
extern const SwtWorkload *const swt_builtin_workloads[];
