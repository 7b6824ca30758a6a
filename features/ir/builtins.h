/* The functions that a kernel calls but does not define: OpenCL's built-in ones and LLVM's intrinsics. */
#pragma once

#include "features/ir/ir.h"

typedef enum {
    SWT_CALL_OPAQUE,  /* assembly, printf, and all that is not listed */
    SWT_CALL_DEFINED, /* the source has its body */
    SWT_CALL_FREE,    /* leaves no instruction */
    SWT_CALL_GLOBAL_GEOMETRY,
    SWT_CALL_GROUP_GEOMETRY,
    SWT_CALL_BARRIER,
    SWT_CALL_COOPERATION, /* fences, and functions of a whole group or sub-group */
    SWT_CALL_ATOMIC,
    SWT_CALL_LOAD,
    SWT_CALL_STORE,
    SWT_CALL_COPY,
    SWT_CALL_FILL,
    SWT_CALL_IMAGE_READ,
    SWT_CALL_IMAGE_WRITE,
    SWT_CALL_ARITHMETIC,
    SWT_CALL_MULTIPLY_ADD,
    SWT_CALL_DIVISION,
    SWT_CALL_MATH,
    SWT_CALL_CONVERSION,
    SWT_CALL_COMPARISON,
    SWT_CALL_OTHER, /* shuffles, prefetches and queries of images */
} SwtCallKind;

typedef struct {
    SwtCallKind kind;
    const char *name; /* without mangling, "llvm." or types; it lasts as long as the process */
} SwtCallee;

SwtCallee swt_callee_of(LLVMValueRef call);

/* Whether it is an atomic operation on integers whose result is not used, and which leaves the same behind in
 * whatever order the items make such calls. */
bool swt_call_commutes(LLVMValueRef call);
