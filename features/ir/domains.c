/* For which items and iterations each block may run. */
#include "features/ir/model.h"
#include "features/ir/roots.h"

enum { MAX_NESTING = 6 }; /* of `and` and `or` in a condition */

static isl_set *compare(SwtValueSite site, LLVMValueRef comparison, bool outcome)
{
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    LLVMValueRef first = LLVMGetOperand(comparison, 0), second = LLVMGetOperand(comparison, 1);
    bool is_signed = predicate < LLVMIntUGT || predicate > LLVMIntULE || swt_ir_space(first) >= 0;
    isl_pw_aff *left = swt_formula_exact(site, first, is_signed),
               *right = swt_formula_exact(site, second, is_signed);
    switch (predicate) {
    case LLVMIntEQ:
    case LLVMIntNE:
        return (outcome == (predicate == LLVMIntEQ) ? isl_pw_aff_eq_set : isl_pw_aff_ne_set)(left, right);
    case LLVMIntULT:
    case LLVMIntSLT:
        return (outcome ? isl_pw_aff_lt_set : isl_pw_aff_ge_set)(left, right);
    case LLVMIntULE:
    case LLVMIntSLE:
        return (outcome ? isl_pw_aff_le_set : isl_pw_aff_gt_set)(left, right);
    case LLVMIntUGT:
    case LLVMIntSGT:
        return (outcome ? isl_pw_aff_gt_set : isl_pw_aff_le_set)(left, right);
    default:
        return (outcome ? isl_pw_aff_ge_set : isl_pw_aff_lt_set)(left, right);
    }
}

/* Of two integers, or of two pointers into one root. */
static bool is_comparison(LLVMValueRef condition)
{
    if (!LLVMIsAICmpInst(condition) || swt_ir_kind(condition) != LLVMIntegerTypeKind)
        return false;
    LLVMValueRef first = LLVMGetOperand(condition, 0);
    return swt_ir_space(first) < 0 ||
           (swt_root_of(first) && swt_root_of(first) == swt_root_of(LLVMGetOperand(condition, 1)));
}

static isl_set *find_outcome(SwtValueSite site, LLVMValueRef condition, bool outcome, int nesting)
{
    if (LLVMIsAConstantInt(condition) && LLVMIsNull(condition) == outcome)
        return isl_set_complement(swt_model_everything(site.model));
    if (is_comparison(condition))
        return compare(site, condition, outcome);
    bool is_deep = nesting++ == MAX_NESTING || swt_ir_kind(condition) != LLVMIntegerTypeKind;
    LLVMOpcode opcode = is_deep ? 0 : swt_ir_opcode(condition);
    if (opcode != LLVMAnd && opcode != LLVMOr && opcode != LLVMXor && opcode != LLVMSelect)
        return swt_model_everything(site.model);
    LLVMValueRef first = LLVMGetOperand(condition, 0), second = LLVMGetOperand(condition, 1);
    if (opcode == LLVMAnd || opcode == LLVMOr)
        return ((opcode == LLVMAnd) == outcome ? isl_set_intersect : isl_set_union)(
            find_outcome(site, first, outcome, nesting), find_outcome(site, second, outcome, nesting));
    isl_set *sides[2]; /* where the first operand is false, and true */
    for (int side = 0; side < 2; side++) {
        sides[side] = opcode == LLVMXor
                          ? find_outcome(site, second, outcome != side, nesting)
                          : find_outcome(site, LLVMGetOperand(condition, 2 - side), outcome, nesting);
        if (isl_set_plain_is_empty(sides[side]) == isl_bool_false)
            sides[side] = isl_set_intersect(sides[side], find_outcome(site, first, side, nesting));
    }
    return isl_set_coalesce(isl_set_union(sides[0], sides[1]));
}

isl_set *swt_domain_of_outcome(SwtValueSite site, LLVMValueRef condition, bool outcome)
{
    site.lane = 0;
    return find_outcome(site, condition, outcome, 0);
}

/* Where a switch takes its successor at `position`, of which the first is the default. */
static isl_set *find_case(SwtValueSite site, LLVMValueRef choice, unsigned position)
{
    if (position == 0)
        return swt_model_everything(site.model);
    return isl_pw_aff_eq_set(swt_formula_exact(site, LLVMGetOperand(choice, 0), true),
                             swt_formula_exact(site, LLVMGetOperand(choice, 2 * position), true));
}

isl_set *swt_domain_of_edge(SwtKernelModel *model, const SwtBlock *block, const SwtBlock *target)
{
    isl_set *domain = swt_domain_of(model, block);
    LLVMValueRef condition = swt_block_condition(block),
                 terminator = LLVMGetBasicBlockTerminator(block->code);
    if (!condition)
        return domain;
    SwtValueSite site = {.model = model, .block = block};
    isl_set *taken = isl_set_complement(swt_model_everything(model));
    for (unsigned position = 0; position < swt_block_successor_count(block); position++)
        if (swt_block_successor(model->flow, block, position) == target)
            taken = isl_set_union(taken, LLVMIsASwitchInst(terminator)
                                             ? find_case(site, terminator, position)
                                             : swt_domain_of_outcome(site, condition, position == 0));
    return isl_set_intersect(domain, taken);
}

static bool runs_each_round(const SwtLoop *loop, const SwtBlock *block)
{
    for (guint index = 0; index < loop->header->predecessors->len; index++) {
        const SwtBlock *source = loop->header->predecessors->pdata[index];
        if (source->index >= loop->header->index && !swt_block_dominates(block, source))
            return false;
    }
    return true;
}

/* No iteration follows the first in which a test is sure to end the loop. */
static isl_set *bound_loop(SwtKernelModel *model, const SwtLoop *loop, isl_set *entry)
{
    g_autoptr(isl_pw_aff) counter = swt_model_counter(model, loop);
    isl_set *domain = isl_set_intersect(entry, isl_pw_aff_nonneg_set(isl_pw_aff_copy(counter)));
    for (guint index = 0; index < loop->tests->len; index++) {
        const SwtExitTest *test = &g_array_index(loop->tests, SwtExitTest, index);
        if (!is_comparison(test->condition) || !runs_each_round(loop, test->block))
            continue;
        SwtValueSite site = {.model = model, .block = test->block, .trial = loop};
        isl_set *ends =
            isl_set_intersect(compare(site, test->condition, test->leaves_if), isl_set_copy(domain));
        ends = isl_set_intersect_params(isl_set_from_pw_aff(isl_pw_aff_copy(counter)), ends);
        ends = isl_set_project_out_param_id(ends, isl_pw_aff_get_dim_id(counter, isl_dim_param, 0));
        isl_set *later = isl_pw_aff_gt_set(isl_pw_aff_copy(counter), isl_set_dim_min(ends, 0));
        domain = isl_set_coalesce(isl_set_subtract(domain, later));
    }
    return domain;
}

/* Whether the ways into a block tell more than its dominator does, as in `if (a || b)`. Where paths merely
 * join again or a loop ends, they would only make the set larger. */
static bool is_chosen(const SwtBlock *block)
{
    for (guint index = 0; index < block->predecessors->len; index++) {
        const SwtBlock *source = block->predecessors->pdata[index];
        if (source->index < block->index &&
            (!swt_block_condition(source) || (source->loop && !swt_loop_holds(source->loop, block))))
            return false;
    }
    return true;
}

static isl_set *find_launch(const SwtKernelModel *model)
{
    isl_set *launch = swt_model_everything(model);
    for (unsigned axis = 0; axis < model->scope->dimensions; axis++) {
        launch = isl_set_intersect(launch, isl_pw_aff_nonneg_set(swt_model_id(model, axis)));
        launch =
            isl_set_intersect(launch, isl_pw_aff_lt_set(swt_model_id(model, axis),
                                                        swt_model_variable(model, SWT_VARIABLE_SIZE + axis)));
    }
    for (unsigned index = 0; index < model->scope->count; index++) {
        const SwtVariable *variable = &model->scope->variables[index];
        if (variable->least < variable->most)
            launch = isl_set_intersect(
                launch,
                swt_formula_within(swt_model_variable(model, index),
                                   isl_val_int_from_si(model->context, variable->least),
                                   isl_val_add_ui(isl_val_int_from_si(model->context, variable->most), 1)));
    }
    return launch;
}

static isl_set *find_entry(SwtKernelModel *model, const SwtBlock *block)
{
    if (!block->dominator || model->depth > SWT_MODEL_DEPTH)
        return find_launch(model);
    if (is_chosen(block)) {
        g_autoptr(isl_set) ways = isl_set_complement(swt_model_everything(model));
        for (guint index = 0; index < block->predecessors->len; index++) {
            const SwtBlock *source = block->predecessors->pdata[index];
            if (source->index < block->index)
                ways = isl_set_union(ways, swt_domain_of_edge(model, source, block));
        }
        ways = isl_set_coalesce(ways);
        if (isl_set_n_basic_set(ways) <= SWT_MODEL_PIECES)
            return g_steal_pointer(&ways);
    }
    const SwtBlock *dominator = block->dominator;
    while (dominator->loop && !swt_loop_holds(dominator->loop, block))
        dominator = dominator->dominator;
    return swt_domain_of(model, dominator);
}

isl_set *swt_domain_of(SwtKernelModel *model, const SwtBlock *block)
{
    if (!g_hash_table_contains(model->domains, block)) {
        model->depth++;
        isl_set *domain = find_entry(model, block);
        if (block->loop && block->loop->header == block)
            domain = bound_loop(model, block->loop, domain);
        model->depth--;
        g_hash_table_insert(model->domains, (gpointer)block, domain);
    }
    return isl_set_copy(g_hash_table_lookup(model->domains, block));
}
