/* Which rank drives which device, and which devices share a search. */
#pragma once

#include "measure/cluster/ranked_device.h"

/* Adds a rank's choice among `all` devices to the `chosen` ones. Each rank times a processor on its own
 * cores, but any other device has one driver: where it is taken, the rank gets an identical free one if it
 * `may_swap`, or relieves a rank that has more to do. */
void swt_ranked_devices_assign(GArray *chosen, const GArray *all, const SwtRankedDevice *ranked,
                               bool may_swap);

/* The devices in groups, each an array of SwtRankedDevice: the identical ones together, or each alone. */
GPtrArray *swt_ranked_devices_group(const GArray *ranked_devices, bool joins_alike);
