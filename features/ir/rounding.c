#include "features/ir/rounding.h"

#include "features/ir/builtins.h"

/* Functions that OpenCL wants exact or correctly rounded. Processors do so for square roots too, as they do
 * for division. */
static const char *const exact[] = {"fma",   "fmuladd", "mad",   "fmod", "remainder", "remquo", "fract",
                                    "frexp", "ilogb",   "ldexp", "logb", "modf",      "sqrt",   NULL};

/* Those that compose several roundings, among the simple ones. */
static const char *const composed[] = {"cross", "degrees", "radians", NULL};

static bool call_rounds_freely(LLVMValueRef call, bool is_relaxed)
{
    SwtCallee callee = swt_callee_of(call);
    if (callee.kind == SWT_CALL_LOAD || callee.kind == SWT_CALL_STORE || callee.kind == SWT_CALL_OTHER ||
        !(swt_ir_is_real(call) ||
          (LLVMGetNumArgOperands(call) > 0 && swt_ir_is_real(LLVMGetOperand(call, 0)))))
        return false;
    if (callee.kind == SWT_CALL_MULTIPLY_ADD || callee.kind == SWT_CALL_DIVISION ||
        callee.kind == SWT_CALL_MATH)
        return is_relaxed || !g_strv_contains(exact, callee.name);
    return is_relaxed || g_strv_contains(composed, callee.name);
}

LLVMValueRef swt_rounds_freely(LLVMValueRef kernel, bool is_relaxed)
{
    SWT_EACH_BLOCK(block, kernel) {
        SWT_EACH_INSTRUCTION(instruction, block) {
            bool computes = LLVMIsAFCmpInst(instruction) || LLVMIsAFPTruncInst(instruction) ||
                            (swt_ir_is_real(instruction) &&
                             (LLVMIsABinaryOperator(instruction) || LLVMIsAUnaryOperator(instruction)));
            if (LLVMIsACallInst(instruction) ? call_rounds_freely(instruction, is_relaxed)
                                             : computes && is_relaxed)
                return instruction;
        }
    }
    return NULL;
}

static bool is_fixed_by_group(LLVMValueRef value, const gint64 sides[3])
{
    SwtCallee callee = LLVMIsACallInst(value) ? swt_callee_of(value) : (SwtCallee){SWT_CALL_OTHER, ""};
    if (callee.kind != SWT_CALL_GROUP_GEOMETRY || !g_str_equal(callee.name, "get_local_id"))
        return callee.kind == SWT_CALL_GROUP_GEOMETRY && g_str_has_suffix(callee.name, "local_size");
    LLVMValueRef axis = LLVMIsAConstantInt(LLVMGetOperand(value, 0));
    return !axis || LLVMConstIntGetZExtValue(axis) > 2 || sides[LLVMConstIntGetZExtValue(axis)] == 1;
}

/* Whether no compiler can know the value: it follows from an argument, private memory or a varying id. */
static bool varies(LLVMValueRef value, const gint64 sides[3], GHashTable *varying)
{
    if (LLVMIsACallInst(value) && (swt_callee_of(value).kind == SWT_CALL_GLOBAL_GEOMETRY ||
                                   swt_callee_of(value).kind == SWT_CALL_GROUP_GEOMETRY))
        return !is_fixed_by_group(value, sides);
    for (int index = 0; index < LLVMGetNumOperands(value); index++) {
        LLVMValueRef operand = LLVMGetOperand(value, index);
        if (LLVMIsAArgument(operand) || g_hash_table_contains(varying, operand))
            return true;
    }
    return LLVMIsAAllocaInst(value);
}

bool swt_group_folds_reals(LLVMValueRef kernel, const gint64 sides[3])
{
    g_autoptr(GHashTable) varying = g_hash_table_new(NULL, NULL);
    for (;;) {
        bool has_grown = false, has_fixed_call = false, has_fixed_real = false;
        SWT_EACH_BLOCK(block, kernel) {
            SWT_EACH_INSTRUCTION(instruction, block) {
                has_fixed_call |= is_fixed_by_group(instruction, sides);
                if (varies(instruction, sides, varying))
                    has_grown |= g_hash_table_add(varying, instruction);
                else
                    has_fixed_real |= swt_ir_is_real(instruction);
            }
        }
        if (!has_grown)
            return has_fixed_call && has_fixed_real;
    }
}
