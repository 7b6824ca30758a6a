/* Gives each thread of a processor's driver a core of its own while it is timed. Just after other workers
 * have kept all cores busy, Linux often wakes two of them on one core, which doubles a short kernel's time.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The ids of this process's other threads, if there is one for every core and none is pinned; else an empty
 * array. */
GArray *swt_cores_find_threads(void);

/* Pins the threads to the cores in turn, or lets them go: they also compile, beside other workers' threads.
 */
void swt_cores_pin(const GArray *threads, bool pinned);
