/* A second build may show the compiler more than the first did, such as that a load gives what was stored
 * before, or which round of a loop this is. The compiler may then fuse a product with a sum that it did not
 * see, or work out an operation on constants itself. Both change the rounding. */
#pragma once

#include "features/ir/ir.h"

/* Whether neither can happen to a kernel, with its helpers inlined, whose arguments do not overlap. A product
 * and a sum in one expression count as one operation, since compilers join them before they optimise. */
bool swt_arithmetic_is_settled(LLVMValueRef kernel, bool is_relaxed, bool is_for_processor);
