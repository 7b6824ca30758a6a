/* Hands a plan to the layer. */
#pragma once

#include "application/plan.h"
#include "intercept/run.h"
#include "layer/orders.h"

/* Prepares the run, with the SwtOrders of an array of SwtPlannedKernel as its shared memory. */
SwtOrders *swt_orders_share(SwtRun *run, const GPtrArray *plan, GError **error);
