#include "measure/worker/gate.h"

enum {
    /* The gate's words; each that changes often has a cache line of its own. */
    PATIENCE = 0, /* groups wait until SPINS reaches it */
    MEETINGS = 32,
    SPINS = 64,
    ARRIVED = 96, /* the numbers of groups that have been at the gate, hashed */
    ARRIVED_COUNT = 4096,

    FIRST_PATIENCE = 1 << 18, /* about a millisecond */
    MAX_DOUBLINGS = 5,
    ENOUGH_MEETINGS = 256,
    MAX_SPINS = 1 << 27,
};

static _Alignas(128) gint32 gate[ARRIVED + ARRIVED_COUNT];

/* Waiting groups count up one word. One that keeps finding it changed by another knows that both are running,
 * and lets all go. */
static const char prelude[] =
    "void swarmtune_gate(void) {\n"
    "    volatile __global int *gate = (volatile __global int *)%" G_GUINTPTR_FORMAT "UL;\n"
    "    volatile __global int *patience = gate + %d, *meetings = gate + %d, *spins = gate + %d;\n"
    "    if ((get_local_id(0) | get_local_id(1) | get_local_id(2)) || *spins >= *patience) return;\n"
    "    uint group = get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * "
    "get_group_id(2));\n"
    "    if (atomic_xchg(gate + %d + group %% %d, (int)group + 1) == (int)group + 1) return;\n"
    "    int meeting = *meetings, last = atomic_inc(spins), seen = 0;\n"
    "    while (*meetings == meeting && last < *patience) {\n"
    "        int now = atomic_inc(spins);\n"
    "        if (now != last + 1 && ++seen == 8) atomic_cmpxchg(meetings, meeting, meeting + 1);\n"
    "        last = now;\n"
    "    }\n"
    "}\n"
    "#define get_global_id(axis) (swarmtune_gate(), get_global_id(axis))\n"
    "#define get_group_id(axis) (swarmtune_gate(), get_group_id(axis))\n"
    "%s";

char *swt_gate_source(const char *source)
{
    return g_strdup_printf(prelude, (guintptr)gate, PATIENCE, MEETINGS, SPINS, ARRIVED, ARRIVED_COUNT,
                           source);
}

void swt_gate_close(const SwtGateTally *tally)
{
    gate[PATIENCE] = FIRST_PATIENCE << MIN(tally->vain_launches, MAX_DOUBLINGS);
}

void swt_gate_open(SwtGateTally *tally)
{
    tally->meetings += (size_t)gate[MEETINGS];
    tally->spins += (size_t)gate[SPINS];
    tally->vain_launches += gate[MEETINGS] == 0;
    memset(gate, 0, sizeof gate);
}

bool swt_gate_has_sufficed(const SwtGateTally *tally)
{
    return tally->meetings >= ENOUGH_MEETINGS || tally->spins >= MAX_SPINS;
}
