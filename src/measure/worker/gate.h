/* Makes a processor's work-groups run in step. Left alone, one thread often finishes a short launch before
 * the next has woken, or they take turns on a busy machine, and a race between groups never shows. Behind the
 * closed gate, a group waits at its start until it sees another that is running at that very moment.
 *
 * The gate lies in this process's memory, so it is only for devices that run kernels there. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The program with the gate in front of its work-item functions. */
char *swt_gate_source(const char *source);

/* What the launches of one kernel have had so far. It starts zeroed. */
typedef struct {
    size_t meetings;
    size_t spins;
    unsigned vain_launches; /* without a meeting; each doubles the patience */
} SwtGateTally;

/* Call these before and after a launch. The gate starts open. */
void swt_gate_close(const SwtGateTally *tally);
void swt_gate_open(SwtGateTally *tally);

/* Whether groups have met often enough for a race to show, or have waited for too long. */
bool swt_gate_has_sufficed(const SwtGateTally *tally);
