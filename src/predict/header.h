/* A problem's tuned settings as a C header that needs no database and no library. */
#pragma once

#include "db/query.h"

/* Appends the header for the one T1 problem that the filter's `problem`, `problem_key` and `device` choose.
 * Returns the number of tuned sizes in it, or 0 on failure. */
guint swt_header_write(GString *text, SwtDatabase *database, const SwtFilter *filter, GError **error);
