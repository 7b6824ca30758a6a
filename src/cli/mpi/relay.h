/* Carries agents' lines over MPI. On every rank a line is a pair of local sockets, so nothing else knows of
 * MPI. One thread makes all MPI calls. It never blocks in one, since they spin: it sleeps between tests, the
 * longer the less happens. */
#pragma once

#include "measure/cluster/cluster.h"

#include <signal.h>

typedef struct SwtRelay SwtRelay;

/* For MPI_COMM_WORLD. */
SwtRelay *swt_relay_new(GError **error);
void swt_relay_free(SwtRelay *relay);

/* Rank 0's way to the other ranks. */
SwtNetwork *swt_relay_network(SwtRelay *relay);

/* Relays until swt_relay_dismiss was called on rank 0, or until shortly after `is_terminated` is set. Then it
 * hangs up on this rank's agents. Returns false unless the ranks have taken leave of each other, without
 * which MPI cannot be finalised. */
bool swt_relay_run(SwtRelay *relay, const volatile sig_atomic_t *is_terminated);

/* From any thread of rank 0, once nothing more is dialled. */
void swt_relay_dismiss(SwtRelay *relay);

/* Waits until this rank's agents have removed their folders. */
void swt_relay_await(SwtRelay *relay);
