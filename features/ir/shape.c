#include "features/ir/shape.h"

#include "features/ir/builtins.h"

#include <math.h>

typedef struct {
    double *values;
    LLVMTargetDataRef layout;
    GHashTable *seen;         /* functions and constants */
    GPtrArray *pending;       /* those of them not looked into yet */
    LLVMValueRef instruction; /* that is being looked at, or NULL */
    cJSON *places;
} Survey;

static void note_reason(Survey *survey, SwtFeatureId reason)
{
    survey->values[reason] = 1;
    swt_ir_note_place(survey->places, swt_feature_names[reason], survey->instruction);
}

static void note_value(Survey *survey, LLVMValueRef value)
{
    if (swt_ir_space(value) == SWT_SPACE_LOCAL)
        note_reason(survey, SWT_FEATURE_uses_local_memory);
    if (LLVMIsAConstant(value) && g_hash_table_add(survey->seen, value))
        g_ptr_array_add(survey->pending, value);
}

static void note_operands(Survey *survey, LLVMValueRef user)
{
    for (int index = 0; index < LLVMGetNumOperands(user); index++)
        note_value(survey, LLVMGetOperand(user, index));
}

static void note_dimension(Survey *survey, LLVMValueRef call, const char *name)
{
    if (!g_str_has_suffix(name, "_id") || LLVMGetNumArgOperands(call) != 1)
        return;
    LLVMValueRef axis = LLVMIsAConstantInt(LLVMGetOperand(call, 0));
    double *dimensions = &survey->values[SWT_FEATURE_dimensions];
    *dimensions = fmax(*dimensions, axis ? fmin((double)LLVMConstIntGetZExtValue(axis) + 1, 3) : 3);
}

static void note_call(Survey *survey, LLVMValueRef call)
{
    SwtCallee callee = swt_callee_of(call);
    switch (callee.kind) {
    case SWT_CALL_GROUP_GEOMETRY:
        note_reason(survey, SWT_FEATURE_uses_group_geometry);
        note_dimension(survey, call, callee.name);
        break;
    case SWT_CALL_GLOBAL_GEOMETRY:
        note_dimension(survey, call, callee.name);
        break;
    case SWT_CALL_BARRIER:
    case SWT_CALL_COOPERATION:
    case SWT_CALL_ATOMIC:
        /* A fence only orders an item's own accesses, which no other sees unless they race. */
        if (!swt_call_commutes(call) && !g_str_has_suffix(callee.name, "_fence"))
            note_reason(survey, SWT_FEATURE_synchronises);
        break;
    case SWT_CALL_OPAQUE:
        note_reason(survey, SWT_FEATURE_has_opaque_code);
        break;
    default:
        break;
    }
}

static bool communicates(LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode != LLVMLoad && opcode != LLVMStore)
        return opcode == LLVMFence || opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg;
    return swt_ir_space(LLVMGetOperand(instruction, opcode == LLVMStore)) != SWT_SPACE_PRIVATE &&
           (LLVMGetVolatile(instruction) || LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic);
}

/* Where a private variable lies can follow from the item's place in its group. */
static bool reads_own_address(LLVMValueRef instruction)
{
    return LLVMIsAPtrToIntInst(instruction) &&
           swt_ir_space(LLVMGetOperand(instruction, 0)) == SWT_SPACE_PRIVATE;
}

static void survey_function(Survey *survey, LLVMValueRef function)
{
    for (unsigned index = 0; index < LLVMCountParams(function); index++)
        note_value(survey, LLVMGetParam(function, index));
    SWT_EACH_BLOCK(block, function) {
        SWT_EACH_INSTRUCTION(instruction, block) {
            survey->instruction = instruction;
            note_operands(survey, instruction);
            if (LLVMIsACallInst(instruction))
                note_call(survey, instruction);
            else if (LLVMIsACallBrInst(instruction) || reads_own_address(instruction))
                note_reason(survey, SWT_FEATURE_has_opaque_code);
            else if (communicates(instruction))
                note_reason(survey, SWT_FEATURE_synchronises);
        }
    }
    survey->instruction = NULL;
}

void swt_shape_survey(LLVMValueRef kernel, SwtFeatures *features, cJSON *places)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    Survey survey = {features->values, swt_ir_layout(kernel), seen, pending, NULL, places};
    features->values[SWT_FEATURE_dimensions] = 1;
    note_value(&survey, kernel);
    while (pending->len > 0) {
        LLVMValueRef value = g_ptr_array_steal_index(pending, pending->len - 1);
        if (LLVMIsAFunction(value))
            survey_function(&survey, value);
        else
            note_operands(&survey, value);
        if (LLVMIsAGlobalVariable(value) && swt_ir_space(value) == SWT_SPACE_LOCAL)
            features->values[SWT_FEATURE_local_array_bytes] +=
                (double)LLVMABISizeOfType(survey.layout, LLVMGlobalGetValueType(value));
    }
    g_autoptr(GPtrArray) group = swt_ir_metadata(kernel, "reqd_work_group_size");
    g_autoptr(GPtrArray) sub_group = swt_ir_metadata(kernel, "intel_reqd_sub_group_size");
    features->values[SWT_FEATURE_requires_group_size] = group->len > 0 || sub_group->len > 0;
}
