/* "Did you mean": the known name that a misspelt one stands for. Uses libc only. */
#pragma once

#include <stddef.h>

/* The one of `names` that is fewest edits from `word`, ignoring the case of ASCII letters; the first of
 * equals. NULL when none is close. */
const char *swt_nearest_name(const char *word, const char *const *names, size_t count);
