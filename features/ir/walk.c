/* How often a work-item runs each block. */
#include "features/ir/item.h"

#include <math.h>

#define MAX_FREQUENCY 1e30

LLVMValueRef swt_block_condition(const SwtBlock *block)
{
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->code);
    if (LLVMIsABranchInst(terminator))
        return LLVMIsConditional(terminator) ? LLVMGetCondition(terminator) : NULL;
    return LLVMIsASwitchInst(terminator) ? LLVMGetOperand(terminator, 0) : NULL;
}

/* The position of the successor that the item takes; -1 where data decides. */
static int choose_successor(SwtItem *item, const SwtBlock *block)
{
    LLVMValueRef condition = swt_block_condition(block),
                 terminator = LLVMGetBasicBlockTerminator(block->code);
    if (!condition)
        return -1;
    SwtNumber outcome = swt_item_evaluate(item, condition);
    if (outcome.origins & SWT_FROM_DATA)
        return -1;
    if (LLVMIsABranchInst(terminator))
        return outcome.value == 0;
    for (int position = 1; 2 * position < LLVMGetNumOperands(terminator); position++)
        if (swt_item_evaluate(item, LLVMGetOperand(terminator, 2 * position)).value == outcome.value)
            return position;
    return 0;
}

static void arrive(SwtItem *item, const SwtBlock *source, const SwtBlock *target, double frequency)
{
    SwtVisit *visit = &item->visits[target->index];
    if (target->index <= source->index)
        return;
    visit->frequency += frequency;
    if (!visit->source || frequency > visit->source_frequency) {
        visit->source = source;
        visit->source_frequency = frequency;
    }
}

/* A loop is left by its trip's exit alone, once for each entry. Returns how often the block stays in it. */
static double leave_loop(SwtItem *item, const SwtBlock *block, unsigned *staying)
{
    double frequency = item->visits[block->index].frequency;
    bool may_leave = block->loop && item->trips[block->loop->index].exit == block;
    for (unsigned position = 0; position < swt_block_successor_count(block); position++) {
        const SwtBlock *target = swt_block_successor(item->flow, block, position);
        const SwtLoop *left = NULL;
        for (const SwtLoop *loop = block->loop; loop && !swt_loop_holds(loop, target); loop = loop->parent)
            left = loop;
        *staying += !left;
        if (!left)
            continue;
        double leaving = may_leave ? item->trips[left->index].entries : 0;
        arrive(item, block, target, leaving);
        frequency = fmax(frequency - leaving, 0);
        may_leave = false;
    }
    return frequency;
}

static void pass_on(SwtItem *item, const SwtBlock *block)
{
    unsigned count = swt_block_successor_count(block), staying = 0;
    double frequency = leave_loop(item, block, &staying);
    int chosen = staying == count ? choose_successor(item, block) : -1;
    for (unsigned position = 0; position < count; position++) {
        const SwtBlock *target = swt_block_successor(item->flow, block, position);
        if (!block->loop || swt_loop_holds(block->loop, target))
            arrive(item, block, target,
                   chosen < 0 ? frequency / staying : frequency * (chosen == (int)position));
    }
}

SwtItem *swt_item_new(const SwtFlow *flow, const SwtScenario *scenario, SwtItemPosition place)
{
    SwtItem *item = g_new(SwtItem, 1);
    *item = (SwtItem){
        .flow = flow,
        .scenario = scenario,
        .place = place,
        .visits = g_new0(SwtVisit, flow->blocks->len),
        .trips = g_new0(SwtTrip, flow->loops->len),
        .numbers = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .passing = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    item->visits[0].frequency = 1;
    for (guint index = 0; index < flow->blocks->len; index++) {
        const SwtBlock *block = flow->blocks->pdata[index];
        SwtVisit *visit = &item->visits[index];
        if (block->loop && block->loop->header == block) {
            swt_item_enter_loop(item, block->loop);
            visit->frequency = fmin(visit->frequency * item->trips[block->loop->index].rounds, MAX_FREQUENCY);
        }
        pass_on(item, block);
    }
    return item;
}

void swt_item_free(SwtItem *item)
{
    g_hash_table_unref(item->numbers);
    g_hash_table_unref(item->passing);
    g_free(item->visits);
    g_free(item->trips);
    g_free(item);
}
