/* A plain serial miner. It searches depth first, and shares no logic with the device's. */
#pragma once

#include "kernels/apriori/task.h"

/* Fills zeroed `itemsets`. It stops soon after passing the task's limit. */
void swt_apriori_reference(const SwtAprioriTask *task, SwtItemsets *itemsets);
