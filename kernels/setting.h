/* Reads a workload's settings, and fails through the host on a bad one. */
#pragma once

#include "swarmtune/workload.h"

#include <glib.h>

/* Each gives `standard` where the user set nothing, and after a failure. */
guint64 swt_setting_integer(SwtHost *host, const char *name, guint64 minimum, guint64 maximum,
                            guint64 standard);
double swt_setting_number(SwtHost *host, const char *name, double standard);

/* The position of the setting among `words`, which bars separate, in any letter case. The first is the
 * default.
 */
unsigned swt_setting_choice(SwtHost *host, const char *name, const char *words);
