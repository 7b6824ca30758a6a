/* What became of a plan. */
#pragma once

#include "base/json.h"
#include "capture/layer/orders.h"

/* Adds "changed" and "unchanged" to `json`: lists of what happened to how many launches of the planned
 * kernels. */
void swt_orders_explain(SwtOrders *orders, cJSON *json);
