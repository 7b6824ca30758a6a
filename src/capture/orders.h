/* Hands a plan to the layer. */
#pragma once

#include "capture/layer/orders.h"
#include "capture/plan.h"
#include "capture/run.h"

/* The SwtOrders of an array of SwtPlannedKernel. */
GBytes *swt_orders_pack(const GPtrArray *plan, unsigned unjudged);

/* Makes them the shared memory of an open run. */
SwtOrders *swt_orders_share(SwtApplication *run, GBytes *packed, GError **error);
