/* Lost updates: two items that certainly add to the same place in global memory without atomics. Unlike the
 * model in races.c, which shows that no race is possible, this gives only what it has a witness for. */
#include "features/ir/builtins.h"
#include "features/ir/roots.h"
#include "features/ir/study.h"

enum { MAX_DEPTH = 64 };

/* Whether a number follows from the launch and the item's ids alone, by steps that an item evaluates exactly.
 */
static bool is_exact(LLVMValueRef value, GHashTable *exact)
{
    if (LLVMIsAConstantInt(value) || g_hash_table_contains(exact, value))
        return true;
    return LLVMIsAArgument(value) &&
           (swt_ir_kind(value) == LLVMIntegerTypeKind || swt_ir_kind(value) == LLVMPointerTypeKind);
}

static bool is_exact_step(LLVMValueRef instruction, GHashTable *exact)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (swt_ir_kind(instruction) != LLVMIntegerTypeKind && swt_ir_kind(instruction) != LLVMPointerTypeKind)
        return false;
    bool is_call = opcode == LLVMCall;
    for (int index = 0; index < LLVMGetNumOperands(instruction) - is_call; index++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, index);
        if (!is_exact(operand, exact) || (opcode == LLVMICmp && swt_ir_space(operand) >= 0))
            return false;
    }
    if (is_call)
        return swt_callee_of(instruction).kind == SWT_CALL_GLOBAL_GEOMETRY ||
               swt_callee_of(instruction).kind == SWT_CALL_GROUP_GEOMETRY;
    return (opcode >= LLVMAdd && opcode <= LLVMXor) || opcode == LLVMICmp || opcode == LLVMSelect ||
           opcode == LLVMGetElementPtr || opcode == LLVMZExt || opcode == LLVMSExt || opcode == LLVMTrunc ||
           opcode == LLVMBitCast || opcode == LLVMFreeze;
}

static GHashTable *find_exact(const SwtFlow *flow)
{
    GHashTable *exact = g_hash_table_new(NULL, NULL);
    for (guint index = 0; index < flow->blocks->len; index++)
        SWT_EACH_INSTRUCTION(instruction, ((SwtBlock *)flow->blocks->pdata[index])->code)
            if (is_exact_step(instruction, exact))
                g_hash_table_add(exact, instruction);
    return exact;
}

/* Whether `value` accumulates onto what `pointer` held. Idempotent steps, such as setting a flag, do not. */
static bool accumulates(LLVMValueRef value, LLVMValueRef pointer, bool has_step, GHashTable *seen)
{
    LLVMOpcode opcode = swt_ir_opcode(value);
    if (opcode == LLVMLoad)
        return has_step && LLVMGetOperand(value, 0) == pointer;
    bool is_step = (opcode >= LLVMAdd && opcode <= LLVMFMul) ||
                   (opcode == LLVMCall && swt_callee_of(value).kind == SWT_CALL_MULTIPLY_ADD);
    if ((!is_step && opcode != LLVMPHI) || g_hash_table_size(seen) >= MAX_DEPTH ||
        !g_hash_table_add(seen, value))
        return false;
    for (int index = 0; index < LLVMGetNumOperands(value); index++)
        if (accumulates(LLVMGetOperand(value, index), pointer, has_step || is_step, seen))
            return true;
    return false;
}

/* Whether every way that the item may take leads to `target`, given that its loops end. */
static bool must_reach(SwtItem *item, const SwtBlock *target, GHashTable *exact)
{
    const SwtFlow *flow = item->flow;
    g_autofree bool *reaches = g_new(bool, flow->blocks->len);
    for (guint index = flow->blocks->len; index-- > 0;) {
        const SwtBlock *block = flow->blocks->pdata[index];
        LLVMValueRef condition = swt_block_condition(block);
        bool is_branch = condition && LLVMIsABranchInst(LLVMGetBasicBlockTerminator(block->code));
        SwtNumber outcome = is_branch && is_exact(condition, exact) ? swt_item_evaluate(item, condition)
                                                                    : (SwtNumber){.origins = SWT_FROM_DATA};
        reaches[index] = swt_block_successor_count(block) > 0;
        for (unsigned position = 0; position < swt_block_successor_count(block); position++) {
            guint next = swt_block_successor(flow, block, position)->index;
            if (next > index && ((outcome.origins & SWT_FROM_DATA) || position == (outcome.value == 0)))
                reaches[index] &= reaches[next];
        }
        reaches[index] |= block == target;
    }
    return reaches[0];
}

static void add_item(GPtrArray *items, const SwtStudy *study, unsigned axis, gint64 id)
{
    SwtItemPosition place = {0};
    place.id[axis] = id;
    if (id < study->scenario->global[axis])
        g_ptr_array_add(items, swt_item_new(study->flow, study->scenario, place));
}

/* Along each axis: the second item, and the first and last of groups 0, 1, 2, 4 and so on. */
static GPtrArray *choose_items(const SwtStudy *study)
{
    GPtrArray *items = g_ptr_array_new_with_free_func((GDestroyNotify)swt_item_free);
    for (unsigned axis = 0; axis < study->scenario->dimensions; axis++) {
        gint64 local = study->scenario->local[axis];
        add_item(items, study, axis, 1);
        for (gint64 id = 0; id < study->scenario->global[axis]; id = MAX(2 * id, local)) {
            add_item(items, study, axis, id);
            add_item(items, study, axis, id + local - 1);
        }
    }
    return items;
}

static bool has_witness(const SwtAccess *store, const GPtrArray *items, GHashTable *exact)
{
    g_autoptr(GPtrArray) writers = g_ptr_array_new();
    for (guint index = 0; index < items->len; index++) {
        SwtItem *item = items->pdata[index];
        SwtNumber address = swt_access_address(store, item);
        if ((address.origins & SWT_FROM_DATA) || !must_reach(item, store->block, exact))
            continue;
        for (guint position = 0; position < writers->len; position++) {
            SwtItem *other = writers->pdata[position];
            if (swt_access_address(store, other).value == address.value &&
                memcmp(other->place.id, item->place.id, sizeof item->place.id) != 0)
                return true;
        }
        g_ptr_array_add(writers, item);
    }
    return false;
}

static bool reads_back(const SwtStudy *study, const SwtAccess *store)
{
    LLVMValueRef root = swt_root_of(store->pointer);
    for (guint index = 0; index < study->accesses->len; index++) {
        const SwtAccess *load = &g_array_index(study->accesses, SwtAccess, index);
        if (!load->is_store && swt_access_space(study, load) == SWT_SPACE_GLOBAL &&
            (!root || (swt_root_of(load->pointer) ?: root) == root))
            return true;
    }
    return false;
}

cJSON *swt_study_updates(const SwtStudy *study)
{
    cJSON *json = cJSON_CreateObject(), *lost = cJSON_AddArrayToObject(json, "lost");
    g_autoptr(GHashTable) exact = find_exact(study->flow);
    g_autoptr(GPtrArray) items = NULL;
    bool has_updates = false;
    for (guint index = 0; index < study->accesses->len; index++) {
        const SwtAccess *store = &g_array_index(study->accesses, SwtAccess, index);
        if (!store->is_store || swt_access_space(study, store) != SWT_SPACE_GLOBAL)
            continue;
        has_updates = has_updates || reads_back(study, store);
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        if (!study->flow->is_reducible || !LLVMIsAStoreInst(store->instruction) ||
            !is_exact(store->pointer, exact) ||
            !accumulates(LLVMGetOperand(store->instruction, 0), store->pointer, false, seen))
            continue;
        items = items ?: choose_items(study);
        for (unsigned position = 0; position < LLVMCountParams(study->flow->function); position++)
            if (LLVMGetParam(study->flow->function, position) == swt_root_of(store->pointer) &&
                has_witness(store, items, exact))
                cJSON_AddItemToArray(lost, swt_json_number(position));
    }
    cJSON_AddBoolToObject(json, "reads_back", has_updates);
    return json;
}
