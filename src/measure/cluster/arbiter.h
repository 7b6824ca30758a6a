/* Decides whose turn it is among pools that share cores; measure/turns.h is their side. It runs in a thread
 * of its own. A processor gets its turn once the others have stopped their workers, which a GPU does between
 * two attempts. Afterwards the GPUs get as long to themselves, so that slow kernels there cannot starve them.
 */
#pragma once

#include "measure/cluster/ranked_device.h"

typedef struct SwtArbiter SwtArbiter;

SwtArbiter *swt_arbiter_new(GError **error);

/* Hangs up on the pools that are left. */
void swt_arbiter_free(SwtArbiter *arbiter);

/* Takes over the socket of the device's pool. Any thread may call it. */
void swt_arbiter_admit(SwtArbiter *arbiter, const SwtRankedDevice *ranked, int socket);
