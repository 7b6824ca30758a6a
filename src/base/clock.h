/* The times of OpenCL's profiling events. */
#pragma once

#include <stdint.h>

/* The ms between an event's start and end, or 0 where no launch can be so short: some clocks are coarse, and
 * some drivers give constants, as rusticl did 2 and 3 ns. The host must then time the launch. */
static inline double swt_event_ms(uint64_t start_ns, uint64_t end_ns)
{
    enum { SHORTEST_LAUNCH_NS = 10 };
    return end_ns >= start_ns && end_ns - start_ns >= SHORTEST_LAUNCH_NS ? (double)(end_ns - start_ns) / 1e6
                                                                         : 0;
}
