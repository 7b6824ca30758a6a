/* The numbers that a work-item computes. Arithmetic wraps, as the device's does. */
#include "features/ir/builtins.h"
#include "features/ir/item.h"

enum { MAX_DEPTH = 400 };

static const SwtNumber unknown = {1, SWT_FROM_ITEM | SWT_FROM_DATA | SWT_FROM_OWN_DATA, NULL};

static unsigned width_of(LLVMValueRef value)
{
    return swt_ir_kind(value) == LLVMIntegerTypeKind ? MIN(LLVMGetIntTypeWidth(LLVMTypeOf(value)), 64) : 64;
}

static guint64 as_unsigned(gint64 number, unsigned width)
{
    return (guint64)number << (64 - width) >> (64 - width);
}

/* Equal operands give equal guesses, and near ones far apart. All are small indices. */
static SwtNumber guess_from_operands(SwtItem *item, LLVMValueRef user)
{
    guint64 mixed = 0;
    unsigned origins = SWT_FROM_DATA;
    for (int index = 0; index < LLVMGetNumOperands(user); index++) {
        SwtNumber operand = swt_item_evaluate(item, LLVMGetOperand(user, index));
        mixed = (mixed + (guint64)operand.value) * 37 % 97;
        origins |= operand.origins | (operand.origins & SWT_FROM_ITEM ? SWT_FROM_OWN_DATA : 0);
    }
    return (SwtNumber){(gint64)mixed + 3, origins, NULL};
}

bool swt_comparison_holds(LLVMValueRef comparison, gint64 left, gint64 right)
{
    /* Sign extension keeps the unsigned order too. */
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    bool is_less = predicate >= LLVMIntSGT ? left < right : (guint64)left < (guint64)right;
    switch (predicate) {
    case LLVMIntEQ:
        return left == right;
    case LLVMIntNE:
        return left != right;
    case LLVMIntULT:
    case LLVMIntSLT:
        return is_less;
    case LLVMIntULE:
    case LLVMIntSLE:
        return is_less || left == right;
    case LLVMIntUGE:
    case LLVMIntSGE:
        return !is_less;
    default:
        return !is_less && left != right;
    }
}

static guint64 calculate(LLVMOpcode opcode, gint64 left, gint64 right, unsigned width)
{
    guint64 first = as_unsigned(left, width), second = as_unsigned(right, width);
    switch (opcode) {
    case LLVMAdd:
        return first + second;
    case LLVMSub:
        return first - second;
    case LLVMMul:
        return first * second;
    case LLVMUDiv:
        return first / (second ?: 1);
    case LLVMURem:
        return first % (second ?: 1);
    case LLVMSDiv:
        return right == -1 ? -first : (guint64)(left / (right ?: 1));
    case LLVMSRem:
        return right == -1 ? 0 : (guint64)(left % (right ?: 1));
    case LLVMShl:
        return first << second % width;
    case LLVMLShr:
        return first >> second % width;
    case LLVMAShr:
        return (guint64)(left >> second % width);
    case LLVMAnd:
        return first & second;
    case LLVMOr:
        return first | second;
    default:
        return first ^ second;
    }
}

static SwtNumber evaluate_address(SwtItem *item, LLVMValueRef address)
{
    LLVMTargetDataRef layout = swt_ir_layout(item->flow->function);
    SwtNumber pointer = swt_item_evaluate(item, LLVMGetOperand(address, 0));
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    for (int position = 1; position < LLVMGetNumOperands(address); position++) {
        SwtNumber index = swt_item_evaluate(item, LLVMGetOperand(address, position));
        SwtAddressStep step = swt_ir_address_step(layout, address, position, &type);
        pointer.value = (gint64)((guint64)pointer.value + step.offset + (guint64)index.value * step.stride);
        pointer.origins |= index.origins;
    }
    return pointer;
}

bool swt_scenario_answer(const SwtScenario *scenario, const gint64 ids[3], const char *name, guint64 axis,
                         SwtNumber *number)
{
    gint64 id = axis < 3 ? ids[axis] : 0, offset = axis < 3 ? scenario->offset[axis] : 0;
    gint64 global = axis < 3 ? scenario->global[axis] : 1, local = axis < 3 ? scenario->local[axis] : 1;
    const struct {
        const char *name;
        gint64 value;
    } answers[] = {
        {"get_global_id", (gint64)((guint64)id + (guint64)offset)},
        {"get_local_id", id % local},
        {"get_group_id", id / local},
        {"get_global_size", global},
        {"get_local_size", local},
        {"get_enqueued_local_size", local},
        {"get_num_groups", global / local},
        {"get_work_dim", scenario->dimensions},
        {"get_global_offset", offset},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(answers); index++) {
        if (!g_str_equal(name, answers[index].name))
            continue;
        *number = (SwtNumber){answers[index].value,
                              g_str_has_suffix(name, "_id") ? SWT_FROM_ITEM : SWT_FROM_LAUNCH, NULL};
        return true;
    }
    return false;
}

static bool evaluate_integer_function(const char *name, const SwtNumber operands[3], gint64 *value)
{
    gint64 first = operands[0].value, second = operands[1].value, third = operands[2].value;
    const char *signless = name + (*name == 's' || *name == 'u');
    if (g_str_equal(name, "mul24") || g_str_equal(name, "mad24"))
        *value = (gint64)((guint64)first * (guint64)second + (guint64)third);
    else if (g_str_equal(signless, "min"))
        *value = MIN(first, second);
    else if (g_str_equal(signless, "max"))
        *value = MAX(first, second);
    else if (g_str_equal(name, "clamp"))
        *value = CLAMP(first, second, third);
    else if (g_str_equal(name, "abs"))
        *value = first < 0 ? (gint64)(0 - (guint64)first) : first;
    else if (g_str_has_prefix(name, "convert_"))
        *value = first;
    else
        return false;
    return true;
}

static SwtNumber evaluate_call(SwtItem *item, LLVMValueRef call)
{
    SwtCallee callee = swt_callee_of(call);
    SwtNumber operands[3] = {0}, result = {0};
    for (unsigned index = 0; index < MIN(LLVMGetNumArgOperands(call), 3); index++) {
        operands[index] = swt_item_evaluate(item, LLVMGetOperand(call, index));
        result.origins |= operands[index].origins;
    }
    switch (callee.kind) {
    case SWT_CALL_GLOBAL_GEOMETRY:
    case SWT_CALL_GROUP_GEOMETRY:
        return swt_scenario_answer(item->scenario, item->place.id, callee.name, operands[0].value, &result)
                   ? result
                   : unknown;
    case SWT_CALL_OPAQUE:
    case SWT_CALL_DEFINED:
    case SWT_CALL_ATOMIC:
    case SWT_CALL_COOPERATION:
        return unknown;
    default:
        if (swt_ir_kind(call) == LLVMIntegerTypeKind &&
            evaluate_integer_function(callee.name, operands, &result.value))
            return result;
        return guess_from_operands(item, call);
    }
}

/* Where paths join, the value of the one most often taken. */
static SwtNumber evaluate_join(SwtItem *item, LLVMValueRef phi)
{
    const SwtBlock *block = swt_flow_block(item->flow, LLVMGetInstructionParent(phi));
    const SwtVisit *visit = &item->visits[block->index];
    for (unsigned index = 0; visit->source && index < LLVMCountIncoming(phi); index++) {
        if (LLVMGetIncomingBlock(phi, index) != visit->source->code)
            continue;
        SwtNumber number = swt_item_evaluate(item, LLVMGetIncomingValue(phi, index));
        LLVMValueRef condition = swt_block_condition(visit->source);
        if (!condition && visit->source->predecessors->len == 1)
            condition = swt_block_condition(visit->source->predecessors->pdata[0]);
        if (condition && LLVMCountIncoming(phi) > 1)
            number.origins |= swt_item_evaluate(item, condition).origins;
        return number;
    }
    return unknown;
}

static SwtNumber evaluate_pair(SwtItem *item, LLVMValueRef user, LLVMOpcode opcode)
{
    SwtNumber left = swt_item_evaluate(item, LLVMGetOperand(user, 0));
    SwtNumber right = swt_item_evaluate(item, LLVMGetOperand(user, 1));
    /* Buffers are apart, and none is null. */
    if (opcode == LLVMICmp && swt_ir_space(LLVMGetOperand(user, 0)) >= 0 && left.base != right.base) {
        left.value = left.base != NULL;
        right.value = right.base ? 2 : 0;
    }
    guint64 value = opcode == LLVMICmp ? swt_comparison_holds(user, left.value, right.value)
                                       : calculate(opcode, left.value, right.value, width_of(user));
    return (SwtNumber){(gint64)value, left.origins | right.origins, opcode == LLVMICmp ? NULL : left.base};
}

static SwtNumber evaluate_operation(SwtItem *item, LLVMValueRef user, LLVMOpcode opcode)
{
    if (opcode == LLVMPHI)
        return evaluate_join(item, user);
    if (opcode == LLVMCall)
        return evaluate_call(item, user);
    if (swt_ir_kind(user) != LLVMIntegerTypeKind && swt_ir_kind(user) != LLVMPointerTypeKind)
        return guess_from_operands(item, user);
    SwtNumber number = swt_item_evaluate(item, LLVMGetOperand(user, 0));
    switch (opcode) {
    case LLVMZExt:
        number.value = (gint64)as_unsigned(number.value, width_of(LLVMGetOperand(user, 0)));
        return number;
    case LLVMSExt:
    case LLVMTrunc:
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMFreeze:
        return number;
    case LLVMGetElementPtr:
        return evaluate_address(item, user);
    case LLVMSelect: {
        SwtNumber chosen = swt_item_evaluate(item, LLVMGetOperand(user, number.value ? 1 : 2));
        chosen.origins |= number.origins;
        return chosen;
    }
    default:
        if (opcode == LLVMICmp || (opcode >= LLVMAdd && opcode <= LLVMXor))
            return evaluate_pair(item, user, opcode);
        return guess_from_operands(item, user);
    }
}

gint64 swt_scenario_argument(const SwtScenario *scenario, LLVMValueRef parameter)
{
    return scenario->arguments[swt_ir_position(parameter)];
}

static SwtNumber evaluate_afresh(SwtItem *item, LLVMValueRef value)
{
    if (swt_ir_space(value) >= 0 && swt_ir_is_root(value))
        return (SwtNumber){.base = value};
    if (LLVMIsAArgument(value))
        return swt_ir_kind(value) == LLVMIntegerTypeKind
                   ? (SwtNumber){swt_scenario_argument(item->scenario, value), SWT_FROM_LAUNCH, NULL}
                   : (SwtNumber){1, SWT_FROM_DATA, NULL};
    return swt_ir_opcode(value) ? evaluate_operation(item, value, swt_ir_opcode(value)) : (SwtNumber){0};
}

static GHashTable *table_for(const SwtItem *item, LLVMValueRef value)
{
    if (!item->stepping || !LLVMIsAInstruction(value))
        return item->numbers;
    const SwtBlock *block = swt_flow_block(item->flow, LLVMGetInstructionParent(value));
    return swt_loop_holds(item->stepping, block) ? item->passing : item->numbers;
}

void swt_item_assign(SwtItem *item, LLVMValueRef value, SwtNumber number)
{
    g_hash_table_insert(table_for(item, value), value, g_memdup2(&number, sizeof number));
}

SwtNumber swt_item_evaluate(SwtItem *item, LLVMValueRef value)
{
    if (LLVMIsAConstantInt(value))
        return LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64
                   ? unknown
                   : (SwtNumber){.value = LLVMConstIntGetSExtValue(value)};
    const SwtNumber *known = g_hash_table_lookup(table_for(item, value), value);
    if (known || item->depth == MAX_DEPTH)
        return known ? *known : unknown;
    item->depth++;
    SwtNumber number = evaluate_afresh(item, value);
    item->depth--;
    number.value = swt_as_signed(number.value, width_of(value));
    swt_item_assign(item, value, number);
    return number;
}
