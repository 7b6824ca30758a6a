#include "features/ir/rounding.h"

#include "features/ir/builtins.h"

/* Functions that OpenCL wants exact or correctly rounded. Processors do so for square roots too, as they do
 * for division. */
static const char *const exact[] = {"fma",   "fmuladd", "mad",   "fmod", "remainder", "remquo", "fract",
                                    "frexp", "ilogb",   "ldexp", "logb", "modf",      "sqrt",   NULL};

/* Those that compose several roundings, among the simple ones. */
static const char *const composed[] = {"cross", "degrees", "radians", NULL};

static bool is_real(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeKind kind =
        LLVMGetTypeKind(swt_ir_kind(value) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type);
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

static bool call_rounds_freely(LLVMValueRef call, bool is_relaxed)
{
    SwtCallee callee = swt_callee_of(call);
    if (callee.kind == SWT_CALL_LOAD || callee.kind == SWT_CALL_STORE || callee.kind == SWT_CALL_OTHER ||
        !(is_real(call) || (LLVMGetNumArgOperands(call) > 0 && is_real(LLVMGetOperand(call, 0)))))
        return false;
    if (callee.kind == SWT_CALL_MULTIPLY_ADD || callee.kind == SWT_CALL_DIVISION ||
        callee.kind == SWT_CALL_MATH)
        return is_relaxed || !g_strv_contains(exact, callee.name);
    return is_relaxed || g_strv_contains(composed, callee.name);
}

bool swt_rounds_freely(LLVMValueRef kernel, bool is_relaxed)
{
    SWT_EACH_BLOCK(block, kernel) {
        SWT_EACH_INSTRUCTION(instruction, block) {
            bool computes = LLVMIsAFCmpInst(instruction) || LLVMIsAFPTruncInst(instruction) ||
                            (is_real(instruction) &&
                             (LLVMIsABinaryOperator(instruction) || LLVMIsAUnaryOperator(instruction)));
            if (LLVMIsACallInst(instruction) ? call_rounds_freely(instruction, is_relaxed)
                                             : computes && is_relaxed)
                return true;
        }
    }
    return false;
}
