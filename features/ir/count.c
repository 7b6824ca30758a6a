/* Counts of operations, accesses, branches and loops. */
#include "features/ir/builtins.h"
#include "features/ir/study.h"

#include <math.h>

enum {
    LINE_BYTES = 64,
    CONFLICT_BYTES = 1024
}; /* of a usual cache: a line, and a stride that hits few sets */

enum { SCATTERED_BITS = 16 }; /* of a step that data chooses */

typedef struct {
    const SwtStudy *study;
    double *values;
    double frequency; /* of the block at hand, over the sample */
} Tally;

static Tally tally_for(const SwtStudy *study, const SwtBlock *block, SwtFeatures *features)
{
    Tally tally = {study, features->values, 0};
    for (unsigned member = 0; member < SWT_SAMPLE_SIZE; member++)
        tally.frequency += study->sample[member]->visits[block->index].frequency / SWT_SAMPLE_SIZE;
    return tally;
}

static void add(const Tally *tally, SwtFeatureId count, double amount)
{
    tally->values[count] += amount;
    tally->values[SWT_FIRST_EXECUTED + count] += amount * tally->frequency;
}

/* `flops` is for each lane, should the operands be reals. */
static void count_arithmetic(const Tally *tally, LLVMValueRef operation, double flops, bool divides)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(operation, 0));
    bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
    LLVMTypeKind kind = LLVMGetTypeKind(is_vector ? LLVMGetElementType(type) : type);
    add(tally, SWT_FEATURE_vector_operations, is_vector);
    if (kind == LLVMIntegerTypeKind) {
        add(tally, SWT_FEATURE_integer_operations, 1);
        add(tally, SWT_FEATURE_integer_divisions, divides);
        return;
    }
    add(tally, SWT_FEATURE_float_operations, 1);
    add(tally, SWT_FEATURE_float_divisions, divides);
    add(tally, SWT_FEATURE_double_operations, kind == LLVMDoubleTypeKind);
    add(tally, SWT_FEATURE_flops, flops * (is_vector ? LLVMGetVectorSize(type) : 1));
}

static void count_call(const Tally *tally, LLVMValueRef call, SwtCallKind kind)
{
    add(tally, SWT_FEATURE_other_calls,
        kind == SWT_CALL_OPAQUE || kind == SWT_CALL_DEFINED || kind == SWT_CALL_COOPERATION);
    add(tally, SWT_FEATURE_barriers, kind == SWT_CALL_BARRIER);
    add(tally, SWT_FEATURE_atomics, kind == SWT_CALL_ATOMIC);
    add(tally, SWT_FEATURE_image_reads, kind == SWT_CALL_IMAGE_READ);
    add(tally, SWT_FEATURE_image_writes, kind == SWT_CALL_IMAGE_WRITE);
    add(tally, SWT_FEATURE_math_calls, kind == SWT_CALL_MATH);
    add(tally, SWT_FEATURE_conversions, kind == SWT_CALL_CONVERSION);
    add(tally, SWT_FEATURE_comparisons, kind == SWT_CALL_COMPARISON);
    if (kind >= SWT_CALL_ARITHMETIC && kind <= SWT_CALL_MATH)
        count_arithmetic(tally, call, kind == SWT_CALL_MULTIPLY_ADD ? 2 : 1, kind == SWT_CALL_DIVISION);
}

static void count_instruction(const Tally *tally, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    SwtCallKind kind = opcode == LLVMCall ? swt_callee_of(instruction).kind : SWT_CALL_OTHER;
    if (opcode == LLVMAlloca)
        tally->values[SWT_FEATURE_private_array_bytes] += (double)LLVMABISizeOfType(
            swt_ir_layout(tally->study->flow->function), LLVMGetAllocatedType(instruction));
    if (opcode == LLVMAlloca || opcode == LLVMPHI || opcode == LLVMBitCast || kind == SWT_CALL_FREE)
        return;
    add(tally, SWT_FEATURE_instructions, 1);
    if (opcode == LLVMCall)
        count_call(tally, instruction, kind);
    else if (LLVMIsABinaryOperator(instruction) || opcode == LLVMFNeg)
        count_arithmetic(tally, instruction, 1, opcode >= LLVMUDiv && opcode <= LLVMFRem);
    else if (LLVMIsACmpInst(instruction))
        add(tally, SWT_FEATURE_comparisons, 1);
    else if (opcode >= LLVMFPToUI && opcode <= LLVMFPExt)
        add(tally, SWT_FEATURE_conversions, 1);
    else if (opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg)
        add(tally, SWT_FEATURE_atomics, 1);
}

static void count_block(const Tally *tally, const SwtBlock *block)
{
    SWT_EACH_INSTRUCTION(instruction, block->code)
        count_instruction(tally, instruction);
    LLVMValueRef condition = swt_block_condition(block);
    if (!condition)
        return;
    add(tally, SWT_FEATURE_branches, 1);
    if (swt_item_evaluate(tally->study->typical, condition).origins & SWT_FROM_ITEM)
        add(tally, SWT_FEATURE_divergent_branches, 1);
}

static bool conflicts(double stride)
{
    return stride > 0 && fmod(stride, CONFLICT_BYTES) == 0;
}

/* How much of a new cache line the next item along each axis needs. */
static void count_steps(const Tally *tally, const SwtAccess *access, bool is_indirect)
{
    const SwtStudy *study = tally->study;
    for (unsigned axis = 0; axis < MIN(study->scenario->dimensions, 3); axis++) {
        double stride = fabs((double)swt_access_stride(study, access, study->neighbours[axis]));
        bool is_scattered = is_indirect && stride != (double)access->bytes;
        add(tally, SWT_FEATURE_x_step_bytes + axis, is_scattered ? LINE_BYTES : fmin(stride, LINE_BYTES));
        add(tally, SWT_FEATURE_x_step_bits + axis, is_scattered ? SCATTERED_BITS : log2(1 + stride));
        add(tally, SWT_FEATURE_y_uniform_accesses, axis == 1 && !is_indirect && stride == 0);
    }
}

static void count_pattern(const Tally *tally, const SwtAccess *access)
{
    const SwtStudy *study = tally->study;
    double across = fabs((double)swt_access_stride(study, access, study->neighbours[0]));
    double along = fabs((double)swt_access_stride(study, access, study->later));
    SwtNumber address = swt_access_address(access, study->typical);
    bool is_indirect = !address.base || address.origins & SWT_FROM_OWN_DATA;
    if (across == (double)access->bytes)
        add(tally, SWT_FEATURE_unit_stride_accesses, 1);
    else if (is_indirect)
        add(tally, SWT_FEATURE_indirect_accesses, 1);
    else
        add(tally, across == 0 ? SWT_FEATURE_uniform_accesses : SWT_FEATURE_strided_accesses, 1);
    add(tally, SWT_FEATURE_sequential_accesses, access->block->loop && along == (double)access->bytes);
    add(tally, SWT_FEATURE_global_bytes, (double)access->bytes);
    add(tally, SWT_FEATURE_loop_step_bytes, fmin(along, LINE_BYTES));
    add(tally, SWT_FEATURE_conflicting_accesses, conflicts(across) || conflicts(along));
    count_steps(tally, access, is_indirect);
}

static void count_access(const Tally *tally, const SwtAccess *access)
{
    switch (swt_access_space(tally->study, access)) {
    case SWT_SPACE_PRIVATE:
        add(tally, access->is_store ? SWT_FEATURE_private_stores : SWT_FEATURE_private_loads, 1);
        break;
    case SWT_SPACE_LOCAL:
        add(tally, access->is_store ? SWT_FEATURE_local_stores : SWT_FEATURE_local_loads, 1);
        break;
    case SWT_SPACE_CONSTANT:
        add(tally, SWT_FEATURE_constant_loads, 1);
        break;
    default:
        add(tally, access->is_store ? SWT_FEATURE_global_stores : SWT_FEATURE_global_loads, 1);
        count_pattern(tally, access);
    }
}

static void count_loop(const SwtStudy *study, const SwtLoop *loop, double *values)
{
    unsigned origins = 0;
    bool is_entered = false;
    for (unsigned member = 0; member < SWT_SAMPLE_SIZE; member++) {
        const SwtTrip *trip = &study->sample[member]->trips[loop->index];
        if (trip->entries == 0)
            continue;
        is_entered = true;
        origins |= trip->origins;
        bool tests_first =
            trip->exit == loop->header && !g_ptr_array_find(loop->header->predecessors, loop->header, NULL);
        if (!(trip->origins & SWT_FROM_DATA))
            values[SWT_FEATURE_max_trip_count] =
                fmax(values[SWT_FEATURE_max_trip_count], trip->rounds - tests_first);
    }
    origins = is_entered ? origins : study->typical->trips[loop->index].origins;
    values[SWT_FEATURE_loops]++;
    values[SWT_FEATURE_constant_loops] += origins == 0;
    values[SWT_FEATURE_data_dependent_loops] += (origins & SWT_FROM_DATA) != 0;
    values[SWT_FEATURE_loop_depth] = fmax(values[SWT_FEATURE_loop_depth], loop->depth);
}

/* The blocks that the busiest of the sample's items runs, over their mean. */
static double work_imbalance(const SwtStudy *study)
{
    double most = 0, total = 0;
    for (unsigned member = 0; member < SWT_SAMPLE_SIZE; member++) {
        double blocks = 0;
        for (guint index = 0; index < study->flow->blocks->len; index++)
            blocks += study->sample[member]->visits[index].frequency;
        most = fmax(most, blocks);
        total += blocks;
    }
    return most * SWT_SAMPLE_SIZE / total;
}

void swt_study_count(const SwtStudy *study, SwtFeatures *features)
{
    const SwtFlow *flow = study->flow;
    for (guint index = 0; index < flow->blocks->len; index++) {
        Tally tally = tally_for(study, flow->blocks->pdata[index], features);
        count_block(&tally, flow->blocks->pdata[index]);
    }
    for (guint index = 0; index < study->accesses->len; index++) {
        const SwtAccess *access = &g_array_index(study->accesses, SwtAccess, index);
        Tally tally = tally_for(study, access->block, features);
        count_access(&tally, access);
    }
    for (guint index = 0; index < flow->loops->len; index++)
        count_loop(study, flow->loops->pdata[index], features->values);
    features->values[SWT_FEATURE_work_imbalance] = work_imbalance(study);
}
