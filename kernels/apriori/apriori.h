/* The Apriori workload: frequent itemsets, counted by intersecting sets of transactions on the device. */
#pragma once

#include "kernels/apriori/miner.h"

/* The workload's state. */
typedef struct {
    SwtAprioriTask task;
    SwtLayout layout;
    SwtMined mined;
    SwtItemsets reference; /* zero until the first check */
} SwtApriori;

extern const SwtWorkload swt_apriori_workload;
