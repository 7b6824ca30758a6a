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

/* yes, true or 1; no, false or 0. */
bool swt_setting_flag(SwtHost *host, const char *name, bool standard);

/* The setting `precision`: fp64 or double; fp32 or single. */
bool swt_setting_is_double(SwtHost *host, bool standard);

/* Reads a share from 0 to 1, written as 0.125 or 12.5%. */
bool swt_parse_share(const char *text, double *share);
