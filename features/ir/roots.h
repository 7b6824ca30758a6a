/* What a pointer or an image may be a part of. */
#pragma once

#include "features/ir/ir.h"

/* The parameters and variables that it may come from. NULL among them stands for any. */
GPtrArray *swt_roots_of(LLVMValueRef pointer);

/* The only one, or NULL. */
LLVMValueRef swt_root_of(LLVMValueRef pointer);
