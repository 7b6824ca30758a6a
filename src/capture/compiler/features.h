/* What a function's machine code is like, for prediction. */
#pragma once

#include "base/json.h"

/* An object of numbers for the function that lies in `path` from `start` on, with addresses as preload.h has
 * them. Static features count its instructions, and dynamic ones the samples at them. Empty without objdump.
 */
cJSON *swt_function_features(const char *path, guint64 start, guint64 size, const guint64 *samples,
                             size_t count);
