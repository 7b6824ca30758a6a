/* The forms in which outputs of different layouts can be compared element by element. */
#pragma once

#include "problem/problem.h"

/* Rewrites an argument's data in its form: sorted; or as the sum of its elements, followed by zeros. Sums of
 * integers wrap. Doing it again changes nothing. Fails only for lack of memory. */
bool swt_form_take(const SwtArgument *argument, void *data, GError **error);
