#include "features/ir/flow.h"

enum { MAX_TEST_NESTING = 4 };

SwtBlock *swt_flow_block(const SwtFlow *flow, LLVMBasicBlockRef code)
{
    return g_hash_table_lookup(flow->by_code, code);
}

unsigned swt_block_successor_count(const SwtBlock *block)
{
    return LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block->code));
}

SwtBlock *swt_block_successor(const SwtFlow *flow, const SwtBlock *block, unsigned index)
{
    return swt_flow_block(flow, LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block->code), index));
}

bool swt_loop_holds(const SwtLoop *loop, const SwtBlock *block)
{
    const SwtLoop *holder = block->loop;
    while (holder && holder != loop)
        holder = holder->parent;
    return holder;
}

bool swt_block_dominates(const SwtBlock *block, const SwtBlock *other)
{
    while (other->index > block->index)
        other = other->dominator;
    return other == block;
}

static SwtBlock *add_block(SwtFlow *flow, LLVMBasicBlockRef code, GPtrArray *path)
{
    SwtBlock *block = g_new(SwtBlock, 1);
    *block = (SwtBlock){.code = code, .predecessors = g_ptr_array_new()};
    g_hash_table_insert(flow->by_code, code, block);
    g_ptr_array_add(path, block);
    return block;
}

/* While a block is on the search's path, its `index` counts the successors that were followed. */
static void order_blocks(SwtFlow *flow)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new(), finished = g_ptr_array_new();
    add_block(flow, LLVMGetEntryBasicBlock(flow->function), path);
    while (path->len > 0) {
        SwtBlock *block = path->pdata[path->len - 1];
        if (block->index == swt_block_successor_count(block)) {
            g_ptr_array_add(finished, g_ptr_array_steal_index(path, path->len - 1));
            continue;
        }
        LLVMBasicBlockRef code = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block->code), block->index++);
        SwtBlock *successor = swt_flow_block(flow, code) ?: add_block(flow, code, path);
        g_ptr_array_add(successor->predecessors, block);
    }
    for (guint index = 0; index < finished->len; index++) {
        SwtBlock *block = finished->pdata[finished->len - 1 - index];
        block->index = index;
        g_ptr_array_add(flow->blocks, block);
    }
}

static void find_dominator(SwtBlock *block)
{
    for (guint index = 0; index < block->predecessors->len; index++) {
        const SwtBlock *source = block->predecessors->pdata[index];
        if (source->index >= block->index)
            continue;
        block->dominator = block->dominator ?: source;
        while (source != block->dominator)
            if (source->index > block->dominator->index)
                source = source->dominator;
            else
                block->dominator = block->dominator->dominator;
    }
}

/* A loop is its header and the later blocks from which an edge back to it can be reached. */
static void find_loop(SwtFlow *flow, SwtBlock *header)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    for (guint index = 0; index < header->predecessors->len; index++)
        if (((SwtBlock *)header->predecessors->pdata[index])->index >= header->index)
            g_ptr_array_add(pending, header->predecessors->pdata[index]);
    if (pending->len == 0)
        return;
    SwtLoop *loop = g_new(SwtLoop, 1), *parent = header->loop;
    *loop = (SwtLoop){header,
                      parent,
                      flow->loops->len,
                      parent ? parent->depth + 1 : 1,
                      true,
                      g_array_new(false, false, sizeof(SwtExitTest)),
                      NULL};
    g_ptr_array_add(flow->loops, loop);
    if (parent)
        parent->is_innermost = false;
    header->loop = loop;
    while (pending->len > 0) {
        SwtBlock *block = g_ptr_array_steal_index(pending, pending->len - 1);
        flow->is_reducible &= block->index >= header->index;
        if (block->loop == loop || block->index < header->index)
            continue;
        block->loop = loop;
        g_ptr_array_extend(pending, block->predecessors, NULL, NULL);
    }
}

/* Splits `a && b` that must hold to stay, and `a || b` that must not, into a test for each. */
static void add_tests(SwtLoop *loop, SwtExitTest test, int nesting)
{
    LLVMValueRef condition = test.condition;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(condition);
    LLVMValueRef shortcut =
        opcode == LLVMSelect ? LLVMIsAConstantInt(LLVMGetOperand(condition, test.leaves_if ? 1 : 2)) : NULL;
    bool is_select = shortcut && LLVMConstIntGetZExtValue(shortcut) == test.leaves_if;
    if (nesting == MAX_TEST_NESTING || (!is_select && opcode != (test.leaves_if ? LLVMOr : LLVMAnd))) {
        g_array_append_val(loop->tests, test);
        return;
    }
    test.condition = LLVMGetOperand(condition, 0);
    add_tests(loop, test, nesting + 1);
    test.condition = LLVMGetOperand(condition, is_select && test.leaves_if ? 2 : 1);
    add_tests(loop, test, nesting + 1);
}

static void find_exits(const SwtFlow *flow, const SwtBlock *block)
{
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->code);
    for (unsigned index = 0; block->loop && index < swt_block_successor_count(block); index++) {
        if (swt_loop_holds(block->loop, swt_block_successor(flow, block, index)))
            continue;
        block->loop->last_exit = block;
        if (LLVMIsABranchInst(terminator) && LLVMIsConditional(terminator))
            add_tests(block->loop, (SwtExitTest){block, LLVMGetCondition(terminator), index == 0}, 0);
    }
}

static void free_block(gpointer block)
{
    g_ptr_array_unref(((SwtBlock *)block)->predecessors);
    g_free(block);
}

static void free_loop(gpointer loop)
{
    g_array_unref(((SwtLoop *)loop)->tests);
    g_free(loop);
}

SwtFlow *swt_flow_new(LLVMValueRef function)
{
    SwtFlow *flow = g_new(SwtFlow, 1);
    *flow = (SwtFlow){function, g_ptr_array_new_with_free_func(free_block),
                      g_ptr_array_new_with_free_func(free_loop), g_hash_table_new(NULL, NULL), true};
    order_blocks(flow);
    for (guint index = 0; index < flow->blocks->len; index++) {
        find_dominator(flow->blocks->pdata[index]);
        find_loop(flow, flow->blocks->pdata[index]);
    }
    for (guint index = 0; index < flow->blocks->len; index++)
        find_exits(flow, flow->blocks->pdata[index]);
    return flow;
}

void swt_flow_free(SwtFlow *flow)
{
    g_ptr_array_unref(flow->blocks);
    g_ptr_array_unref(flow->loops);
    g_hash_table_unref(flow->by_code);
    g_free(flow);
}
