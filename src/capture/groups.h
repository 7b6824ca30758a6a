/* The work-groups that a captured launch is tuned over. */
#pragma once

#include "base/json.h"
#include "capture/layer/ledger.h"

/* A problem's ConfigurationSpace, whose default is the application's own choice. */
cJSON *swt_group_space(const SwtLedgerKernel *kernel, const SwtNDRange *range);
