/* The HTML report: one page that holds its data, style and script, and loads nothing. */
#pragma once

#include "results/dataset.h"

/* `runs` are rows of swt_database_runs, one for each subject to show. Unless `refresh_s` is 0, a browser
 * reads the file again after so many seconds. */
GString *swt_page_write(SwtDatabase *database, const SwtFilter *filter, const GPtrArray *runs, int refresh_s,
                        GError **error);
