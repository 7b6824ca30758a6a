/* Runs an application with the stored settings of its kernels. */
#pragma once

#include "base/json.h"
#include "capture/layer/orders.h"
#include "capture/plan.h"
#include "capture/run.h"

typedef struct {
    SwtApplicationCommand command;
    const char *database_path; /* as for swt_database_open */
    SwtPlanMode mode;
    gboolean always_builds;
    bool explains;
} SwtApplyRequest;

/* Tells the layer what the plan does not. */
void swt_apply_set_mode(const SwtApplyRequest *request, SwtOrders *orders);

/* Sets `status` as waitpid does, and adds the `exit_status` to `json`; if it `explains`, also what
 * swt_orders_explain adds. Sets `was_loaded` to whether any process loaded the layer. */
bool swt_apply(const SwtApplyRequest *request, int *status, bool *was_loaded, cJSON *json, GError **error);
