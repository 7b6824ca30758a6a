/* A processor runs some items of a work-group as the lanes of vectors and the rest one by one, so which code
 * an item gets follows from the work-group. Both give the same reals only where the rounding is prescribed.
 */
#pragma once

#include "features/ir/ir.h"

/* The first operation of a kernel, with its helpers inlined, whose result is left to the compiler; or NULL.
 * With `is_relaxed`, any arithmetic on reals is one. */
LLVMValueRef swt_rounds_freely(LLVMValueRef kernel, bool is_relaxed);

/* Whether a compiler that is told the work-group's sides might work out a real itself, and so round it in
 * another way than the device does. */
bool swt_group_folds_reals(LLVMValueRef kernel, const gint64 sides[3]);
