/* The numbers in options. */
#pragma once

#include "base/error.h"

/* Read an option's text, naming `option` when it is no number or is out of range. NULL leaves `result` alone.
 */
bool swt_option_integer(const char *option, const char *text, guint64 minimum, guint64 maximum,
                        guint64 *result, GError **error);
bool swt_option_positive(const char *option, const char *text, double *result, GError **error);
