/* Runs a command's sessions. A lane is a group of devices that takes the inputs one after another; lanes
 * follow each other, or each has a thread. */
#pragma once

#include "cli/sessions.h"
#include "measure/pool.h"

typedef struct {
    SwtInvocation *invocation;
    const SwtSessionWords *words;
    SwtSessionOptions options;
    SwtSessionTask task;
    const void *data;
    gint64 start_us;
    guint input_count;
    SwtDatabase *database;
    SwtCluster *cluster;
    GArray *ranked_devices; /* those that take part */

    /* The first session takes these over where it can use them. */
    SwtTarget *first_target;
    SwtPool *first_pool;
} SwtLanes;

SwtTarget *swt_lanes_load(const SwtLanes *lanes, guint input, GError **error);
bool swt_lanes_run(SwtLanes *lanes, GError **error);
