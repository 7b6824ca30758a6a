/* A campaign file: problems, each with the options of `tune`. */
#pragma once

#include "base/error.h"

/* For each problem the words of its command line: the problem, then "--option=value" for each of its own
 * options and of those for all. Paths lead from the file's folder. `options`, which ends with an empty one,
 * are those that may occur. Returns an array of GStrv. */
GPtrArray *swt_campaign_read(const char *path, const GOptionEntry *options, GError **error);
