/* Missing barriers. The items of the first work-group are run one after another, as far as their integers are
 * known, to find one that reads local memory which another writes between the same two barriers. */
#include "features/ir/builtins.h"
#include "features/ir/study.h"

enum { MAX_ITEMS = 256, MAX_STEPS = 400000 };

static const SwtNumber unknown = {.origins = SWT_FROM_DATA};

/* An address between two barriers. Items count from 1. */
typedef struct {
    LLVMValueRef base;
    gint64 offset, barriers;
    unsigned first_reader, last_writer;
} Cell;

typedef struct {
    GHashTable *accesses; /* by instruction: those of local memory that count */
    GHashTable *cells;
    SwtItem item;
    unsigned number;
    gint64 barriers, steps_left;
    bool has_race;
} Run;

static guint hash_cell(gconstpointer data)
{
    const Cell *cell = data;
    return g_direct_hash(cell->base) + (guint)cell->offset + 1000003U * (guint)cell->barriers;
}

static gboolean are_same_cell(gconstpointer left, gconstpointer right)
{
    return memcmp(left, right, G_STRUCT_OFFSET(Cell, first_reader)) == 0;
}

/* An item that has written a cell itself may read it, as where all items store the same value. */
static void touch(Run *run, const SwtAccess *access)
{
    SwtNumber address = swt_access_address(access, &run->item);
    if ((address.origins & SWT_FROM_DATA) || !address.base)
        return;
    Cell wanted = {address.base, address.value, run->barriers, 0, 0},
         *cell = g_hash_table_lookup(run->cells, &wanted);
    if (!cell) {
        cell = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(run->cells, cell);
    }
    if (access->is_store) {
        run->has_race |= cell->first_reader && cell->first_reader != run->number;
        cell->last_writer = run->number;
    } else if (cell->last_writer != run->number) {
        run->has_race |= cell->last_writer != 0;
        cell->first_reader = cell->first_reader ?: run->number;
    }
}

static bool is_number(LLVMValueRef value)
{
    return (swt_ir_kind(value) == LLVMIntegerTypeKind || swt_ir_kind(value) == LLVMPointerTypeKind) &&
           !LLVMIsUndef(value);
}

static SwtNumber value_of(Run *run, LLVMValueRef value)
{
    return is_number(value) ? swt_item_evaluate(&run->item, value) : unknown;
}

/* An item compares pointers by their offsets alone, and takes the operands of min and its like as signed. */
static bool can_evaluate(Run *run, LLVMValueRef instruction)
{
    bool is_call = LLVMIsACallInst(instruction), is_comparison = LLVMIsAICmpInst(instruction);
    for (int index = 0; index < LLVMGetNumOperands(instruction) - is_call; index++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, index);
        if (!is_number(operand) || (is_call && value_of(run, operand).value < 0) ||
            (is_comparison && swt_ir_space(operand) >= 0))
            return false;
    }
    return !LLVMIsALoadInst(instruction) && !LLVMIsAPtrToIntInst(instruction);
}

/* False for a call that may order items in a way that is not known here. A fence orders none. */
static bool execute(Run *run, LLVMValueRef instruction)
{
    SwtCallee callee =
        LLVMIsACallInst(instruction) ? swt_callee_of(instruction) : (SwtCallee){SWT_CALL_FREE, ""};
    if (callee.kind == SWT_CALL_OPAQUE || callee.kind == SWT_CALL_DEFINED || callee.kind == SWT_CALL_ATOMIC ||
        (callee.kind == SWT_CALL_COOPERATION && !g_str_has_suffix(callee.name, "mem_fence")))
        return false;
    run->barriers += callee.kind == SWT_CALL_BARRIER;
    const SwtAccess *access = g_hash_table_lookup(run->accesses, instruction);
    if (access)
        touch(run, access);
    if (!is_number(instruction))
        return true;
    g_hash_table_remove(run->item.numbers, instruction);
    if (can_evaluate(run, instruction))
        swt_item_evaluate(&run->item, instruction);
    else
        swt_item_assign(&run->item, instruction, unknown);
    return true;
}

/* Gives a block's joins their values, all at once. `source` is NULL where the way is not known. */
static void enter(Run *run, const SwtBlock *block, const SwtBlock *source)
{
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(SwtNumber));
    LLVMValueRef first = LLVMGetFirstInstruction(block->code), join = first;
    for (; LLVMIsAPHINode(join); join = LLVMGetNextInstruction(join)) {
        SwtNumber value = unknown;
        for (unsigned index = 0; source && index < LLVMCountIncoming(join); index++)
            if (LLVMGetIncomingBlock(join, index) == source->code)
                value = value_of(run, LLVMGetIncomingValue(join, index));
        g_array_append_val(values, value);
    }
    join = first;
    for (guint index = 0; index < values->len; index++, join = LLVMGetNextInstruction(join))
        swt_item_assign(&run->item, join, g_array_index(values, SwtNumber, index));
}

/* Whether `block` only leads to `join`, and calls nothing, so that an item can pass it by. */
static bool is_detour(const SwtFlow *flow, const SwtBlock *block, const SwtBlock *join)
{
    SWT_EACH_INSTRUCTION(instruction, block->code)
        if (LLVMIsACallInst(instruction))
            return false;
    return block->predecessors->len == 1 && swt_block_successor_count(block) == 1 &&
           swt_block_successor(flow, block, 0) == join;
}

/* The block that the item enters after this one, or NULL where it ends or data decide. */
static const SwtBlock *advance(Run *run, const SwtBlock *block)
{
    const SwtFlow *flow = run->item.flow;
    if (!LLVMIsABranchInst(LLVMGetBasicBlockTerminator(block->code)))
        return NULL;
    LLVMValueRef condition = swt_block_condition(block);
    SwtNumber outcome = condition ? value_of(run, condition) : (SwtNumber){.value = 1};
    const SwtBlock *next = swt_block_successor(flow, block, outcome.value == 0);
    if (outcome.origins & SWT_FROM_DATA) {
        const SwtBlock *other = swt_block_successor(flow, block, outcome.value != 0);
        next = is_detour(flow, next, other) ? other : is_detour(flow, other, next) ? next : NULL;
    }
    if (next)
        enter(run, next, outcome.origins & SWT_FROM_DATA ? NULL : block);
    return next;
}

static void run_item(Run *run)
{
    for (const SwtBlock *block = run->item.flow->blocks->pdata[0]; block; block = advance(run, block))
        SWT_EACH_INSTRUCTION(instruction, block->code)
            if (run->steps_left-- <= 0 || (!LLVMIsAPHINode(instruction) && !execute(run, instruction)))
                return;
}

/* Volatile accesses are how kernels rely on a device's lockstep. The compiler may have moved a load that only
 * feeds a choice out of its condition. */
static bool counts(const SwtStudy *study, const SwtAccess *access)
{
    if (swt_access_space(study, access) != SWT_SPACE_LOCAL)
        return false;
    if (LLVMIsACallInst(access->instruction))
        return true;
    bool is_needed = access->is_store;
    for (LLVMUseRef use = LLVMGetFirstUse(access->instruction); use; use = LLVMGetNextUse(use))
        is_needed |= !LLVMIsASelectInst(LLVMGetUser(use));
    return is_needed && !LLVMGetVolatile(access->instruction);
}

bool swt_study_lacks_barrier(const SwtStudy *study)
{
    g_autoptr(GHashTable) accesses = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) cells = g_hash_table_new_full(hash_cell, are_same_cell, g_free, NULL);
    for (guint index = 0; index < study->accesses->len; index++) {
        SwtAccess *access = &g_array_index(study->accesses, SwtAccess, index);
        if (counts(study, access))
            g_hash_table_insert(accesses, access->instruction, access);
    }
    const gint64 *local = study->scenario->local;
    gint64 count = g_hash_table_size(accesses) ? MIN(local[0] * local[1] * local[2], MAX_ITEMS) : 0;
    for (gint64 index = 0; index < count; index++) {
        g_autoptr(GHashTable) numbers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        SwtItemPosition place = {
            .id = {index % local[0], index / local[0] % local[1], index / local[0] / local[1]}};
        Run run = {accesses,
                   cells,
                   {study->flow, study->scenario, place, .numbers = numbers},
                   (unsigned)index + 1,
                   .steps_left = MAX_STEPS / count};
        run_item(&run);
        if (run.has_race)
            return true;
    }
    return false;
}
