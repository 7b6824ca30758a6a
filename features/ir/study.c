#include "features/ir/study.h"

#include "features/ir/builtins.h"

static void add_access(SwtStudy *study, SwtAccess access)
{
    g_array_append_val(study->accesses, access);
}

static gint64 bytes_of(const SwtStudy *study, LLVMValueRef value)
{
    return (gint64)LLVMStoreSizeOfType(swt_ir_layout(study->flow->function), LLVMTypeOf(value));
}

/* vloadn(index, pointer) and vstoren(value, index, pointer), and their forms for halves. */
static void add_vector_access(SwtStudy *study, const SwtBlock *block, LLVMValueRef call, SwtCallee callee)
{
    bool is_store = callee.kind == SWT_CALL_STORE;
    if (LLVMGetNumArgOperands(call) != 2U + is_store || (!is_store && swt_ir_kind(call) == LLVMVoidTypeKind))
        return;
    LLVMValueRef value = is_store ? LLVMGetOperand(call, 0) : call;
    gint64 lanes = swt_ir_kind(value) == LLVMVectorTypeKind ? LLVMGetVectorSize(LLVMTypeOf(value)) : 1;
    lanes += lanes == 3 && strstr(callee.name, "a_half"); /* the aligned forms step by four */
    add_access(study,
               (SwtAccess){call, block, LLVMGetOperand(call, 1 + is_store), LLVMGetOperand(call, is_store),
                           strstr(callee.name, "_half") ? 2 * lanes : bytes_of(study, value), is_store});
}

static void add_call_accesses(SwtStudy *study, const SwtBlock *block, LLVMValueRef call)
{
    SwtCallee callee = swt_callee_of(call);
    if (callee.kind == SWT_CALL_LOAD || callee.kind == SWT_CALL_STORE)
        add_vector_access(study, block, call, callee);
    if ((callee.kind != SWT_CALL_COPY && callee.kind != SWT_CALL_FILL) || LLVMGetNumArgOperands(call) < 3)
        return;
    gint64 bytes = swt_item_evaluate(study->typical, LLVMGetOperand(call, 2)).value;
    add_access(study, (SwtAccess){call, block, LLVMGetOperand(call, 0), NULL, bytes, true});
    if (callee.kind == SWT_CALL_COPY)
        add_access(study, (SwtAccess){call, block, LLVMGetOperand(call, 1), NULL, bytes, false});
}

static void find_accesses(SwtStudy *study, const SwtBlock *block)
{
    SWT_EACH_INSTRUCTION(instruction, block->code) {
        if (LLVMIsALoadInst(instruction))
            add_access(study, (SwtAccess){instruction, block, LLVMGetOperand(instruction, 0), NULL,
                                          bytes_of(study, instruction), false});
        else if (LLVMIsAStoreInst(instruction))
            add_access(study, (SwtAccess){instruction, block, LLVMGetOperand(instruction, 1), NULL,
                                          bytes_of(study, LLVMGetOperand(instruction, 0)), true});
        else if (LLVMIsACallInst(instruction))
            add_call_accesses(study, block, instruction);
    }
}

/* A Latin hypercube: each coordinate takes every sixteenth once, in an order of its own. */
static double coordinate(unsigned member, unsigned axis)
{
    static const unsigned multipliers[] = {1, 7, 3, 5, 11, 13, 9};
    return ((member * multipliers[axis] + 3 * axis) % SWT_SAMPLE_SIZE + 0.5) / SWT_SAMPLE_SIZE;
}

static SwtItemPosition sample_place(const SwtScenario *scenario, unsigned member)
{
    SwtItemPosition place = {.phase = coordinate(member, 6)};
    for (unsigned axis = 0; axis < 3; axis++) {
        gint64 local = scenario->local[axis], groups = scenario->global[axis] / local;
        place.id[axis] = (gint64)(coordinate(member, 2 * axis) * (double)groups) * local +
                         (gint64)(coordinate(member, 2 * axis + 1) * (double)local);
    }
    return place;
}

SwtStudy *swt_study_new(LLVMValueRef kernel, const SwtScenario *scenario)
{
    SwtStudy *study = g_new(SwtStudy, 1);
    SwtFlow *flow = swt_flow_new(kernel);
    *study = (SwtStudy){
        .flow = flow, .scenario = scenario, .accesses = g_array_new(false, false, sizeof(SwtAccess))};
    for (unsigned member = 0; member < SWT_SAMPLE_SIZE; member++)
        study->sample[member] = swt_item_new(flow, scenario, sample_place(scenario, member));

    /* Away from the borders of the range and of a group, and off its diagonal. */
    SwtItemPosition typical = {0};
    for (unsigned axis = 0; axis < 3; axis++) {
        gint64 local = scenario->local[axis], groups = scenario->global[axis] / local;
        typical.id[axis] = groups * (7 - axis) / 16 * local + (local > 2);
    }
    study->typical = swt_item_new(flow, scenario, typical);
    for (unsigned axis = 0; axis < 3; axis++) {
        SwtItemPosition neighbour = typical;
        neighbour.id[axis]++;
        study->neighbours[axis] = swt_item_new(flow, scenario, neighbour);
    }
    typical.steps_once = true;
    study->later = swt_item_new(flow, scenario, typical);
    for (guint index = 0; index < flow->blocks->len; index++)
        find_accesses(study, flow->blocks->pdata[index]);
    return study;
}

void swt_study_free(SwtStudy *study)
{
    for (unsigned member = 0; member < SWT_SAMPLE_SIZE; member++)
        swt_item_free(study->sample[member]);
    for (unsigned axis = 0; axis < 3; axis++)
        swt_item_free(study->neighbours[axis]);
    swt_item_free(study->typical);
    swt_item_free(study->later);
    g_array_unref(study->accesses);
    swt_flow_free(study->flow);
    g_free(study);
}

SwtNumber swt_access_address(const SwtAccess *access, SwtItem *item)
{
    SwtNumber address = swt_item_evaluate(item, access->pointer);
    SwtNumber index = access->index ? swt_item_evaluate(item, access->index) : (SwtNumber){0};
    address.value = (gint64)((guint64)address.value + (guint64)index.value * (guint64)access->bytes);
    address.origins |= index.origins;
    return address;
}

gint64 swt_access_stride(const SwtStudy *study, const SwtAccess *access, SwtItem *other)
{
    return (gint64)((guint64)swt_access_address(access, other).value -
                    (guint64)swt_access_address(access, study->typical).value);
}

int swt_access_space(const SwtStudy *study, const SwtAccess *access)
{
    int space = swt_ir_space(access->pointer);
    if (space != SWT_SPACE_GENERIC)
        return space;
    LLVMValueRef base = swt_access_address(access, study->typical).base;
    return base ? swt_ir_space(base) : SWT_SPACE_GLOBAL;
}
