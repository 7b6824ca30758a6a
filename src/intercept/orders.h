/* Hands a plan to the layer. */
#pragma once

#include "application/plan.h"
#include "intercept/run.h"
#include "layer/orders.h"

/* Makes the SwtOrders of an array of SwtPlannedKernel the shared memory of an open run. */
SwtOrders *swt_orders_share(SwtRun *run, const GPtrArray *plan, GError **error);
