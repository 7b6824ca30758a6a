/* The formulas of integers and pointers. */
#include "features/ir/builtins.h"
#include "features/ir/model.h"
#include "features/ir/roots.h"

#include <isl/ilp.h>

enum { MAX_MASK_EDGES = 12 }; /* between ones and zeros; a constant with more is taken for a hash's */

/* Of a lane; a pointer's is 64. */
static unsigned width_of(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    type = LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 64;
}

static isl_val *power_of_two(SwtValueSite site, unsigned exponent)
{
    return isl_val_2exp(isl_val_int_from_ui(site.model->context, exponent));
}

static isl_val *least_of(SwtValueSite site, unsigned width, bool is_signed)
{
    return is_signed ? isl_val_neg(power_of_two(site, width - 1)) : isl_val_zero(site.model->context);
}

static isl_set *where_it_fits(SwtValueSite site, isl_pw_aff *formula, unsigned width, bool is_signed)
{
    return swt_formula_within(isl_pw_aff_copy(formula), least_of(site, width, is_signed),
                              power_of_two(site, width - is_signed));
}

static isl_pw_aff *undefined(SwtValueSite site)
{
    return isl_pw_aff_intersect_params(swt_model_constant(site.model, 0),
                                       isl_set_complement(swt_model_everything(site.model)));
}

static isl_pw_aff *unknown(SwtValueSite site, LLVMValueRef value, bool is_shared)
{
    if (site.trial)
        return undefined(site);
    isl_pw_aff *symbol = swt_model_symbol(site.model, is_shared);
    return isl_pw_aff_intersect_params(symbol, where_it_fits(site, symbol, width_of(value), true));
}

/* The number of that width with the same lowest bits. */
static isl_pw_aff *wrap(SwtValueSite site, isl_pw_aff *formula, unsigned width, bool is_signed)
{
    gint64 term = 0;
    g_autoptr(isl_set) fitting = where_it_fits(site, formula, width, is_signed);
    if (isl_set_plain_is_universe(fitting) == isl_bool_true)
        return formula;
    if (!swt_formula_is_constant(formula, &term)) {
        if (site.trial)
            return isl_pw_aff_intersect_params(formula, g_steal_pointer(&fitting));
        g_autoptr(isl_set) domain = isl_set_intersect(swt_domain_of(site.model, site.block),
                                                      isl_pw_aff_domain(isl_pw_aff_copy(formula)));
        if (isl_set_is_subset(domain, fitting) == isl_bool_true)
            return formula;
    }
    formula = isl_pw_aff_add_constant_val(formula, isl_val_neg(least_of(site, width, is_signed)));
    return isl_pw_aff_add_constant_val(isl_pw_aff_mod_val(formula, power_of_two(site, width)),
                                       least_of(site, width, is_signed));
}

isl_pw_aff *swt_formula_exact(SwtValueSite site, LLVMValueRef value, bool is_signed)
{
    return wrap(site, swt_formula_of(site, value), width_of(value), is_signed);
}

static isl_pw_aff *operand(SwtValueSite site, LLVMValueRef user, unsigned index)
{
    return swt_formula_of(site, LLVMGetOperand(user, index));
}

/* A function of its first two operands that is not linear. */
static isl_pw_aff *opaque(SwtValueSite site, LLVMValueRef user)
{
    g_autoptr(isl_pw_aff) left = operand(site, user, 0), right = operand(site, user, 1);
    bool is_shared = swt_formula_is_shared(left) && swt_formula_is_shared(right);
    swt_model_note_use(site.model, left, is_shared ? SWT_USE_SHARED : SWT_USE_STRIDE);
    swt_model_note_use(site.model, right, is_shared ? SWT_USE_SHARED : SWT_USE_STRIDE);
    return unknown(site, user, is_shared);
}

/* Of two numbers that all items share, the stride is the one that is a stride elsewhere. */
static isl_pw_aff *strided(SwtValueSite site, LLVMValueRef user, isl_pw_aff *left, isl_pw_aff *right)
{
    bool is_left = !swt_formula_is_shared(right) || swt_model_note_use(site.model, left, SWT_USE_LINEAR) >
                                                        swt_model_note_use(site.model, right, SWT_USE_LINEAR);
    return swt_product_of(site, is_left ? left : right, is_left ? right : left) ?: opaque(site, user);
}

static isl_pw_aff *product(SwtValueSite site, LLVMValueRef user)
{
    g_autoptr(isl_pw_aff) left = operand(site, user, 0), right = operand(site, user, 1);
    if (isl_pw_aff_is_cst(left) != isl_bool_true && isl_pw_aff_is_cst(right) != isl_bool_true)
        return strided(site, user, left, right);
    return isl_pw_aff_mul(g_steal_pointer(&left), g_steal_pointer(&right));
}

/* Each run of ones in the mask keeps the difference of two remainders. */
static isl_pw_aff *masked(SwtValueSite site, isl_pw_aff *formula, gint64 mask)
{
    isl_pw_aff *kept = swt_formula_times(isl_pw_aff_copy(formula), mask < 0);
    for (unsigned bit = 1; bit < 64; bit++) {
        gint64 edge = (mask >> (bit - 1) & 1) - (mask >> bit & 1);
        if (edge)
            kept = isl_pw_aff_add(kept,
                                  swt_formula_times(wrap(site, isl_pw_aff_copy(formula), bit, false), edge));
    }
    return kept;
}

static isl_pw_aff *bitwise(SwtValueSite site, LLVMValueRef user, isl_pw_aff *formula, gint64 mask)
{
    if (__builtin_popcountll((guint64)(mask ^ mask >> 1)) > MAX_MASK_EDGES)
        return opaque(site, user);
    isl_pw_aff *common = masked(site, formula, mask);
    if (swt_ir_opcode(user) == LLVMAnd)
        return common;
    isl_pw_aff *sum = isl_pw_aff_add(isl_pw_aff_copy(formula), swt_model_constant(site.model, mask));
    return isl_pw_aff_sub(sum, swt_formula_times(common, swt_ir_opcode(user) == LLVMOr ? 1 : 2));
}

/* `|` and `^` add where one operand has only bits below all of the other's. */
static isl_pw_aff *combined(SwtValueSite site, LLVMValueRef user)
{
    for (unsigned side = 0; side < 2 && !site.trial && swt_ir_opcode(user) != LLVMAnd; side++) {
        g_autoptr(isl_pw_aff) low = swt_formula_exact(site, LLVMGetOperand(user, side), false),
                              high = operand(site, user, !side);
        g_autoptr(isl_set) domain = swt_domain_of(site.model, site.block);
        gint64 most = swt_value_take(
            isl_pw_aff_max_val(isl_pw_aff_intersect_params(isl_pw_aff_copy(low), isl_set_copy(domain))));
        isl_pw_aff *rest =
            isl_pw_aff_mod_val(isl_pw_aff_copy(high), power_of_two(site, g_bit_storage((gulong)most)));
        g_autoptr(isl_set) clashes = isl_pw_aff_pos_set(rest);
        if (isl_set_is_disjoint(clashes, domain) == isl_bool_true)
            return isl_pw_aff_add(g_steal_pointer(&low), g_steal_pointer(&high));
    }
    return opaque(site, user);
}

static isl_pw_aff *divided(SwtValueSite site, LLVMValueRef user, gint64 divisor)
{
    LLVMOpcode opcode = swt_ir_opcode(user);
    isl_pw_aff *number =
        swt_formula_exact(site, LLVMGetOperand(user, 0), opcode == LLVMSDiv || opcode == LLVMSRem);
    isl_pw_aff *result = (opcode == LLVMSDiv || opcode == LLVMUDiv ? isl_pw_aff_tdiv_q : isl_pw_aff_tdiv_r)(
        number, swt_model_constant(site.model, divisor));
    return site.trial ? result : isl_pw_aff_gist_params(result, swt_domain_of(site.model, site.block));
}

static isl_pw_aff *shifted(SwtValueSite site, LLVMValueRef user, unsigned bits)
{
    if (swt_ir_opcode(user) == LLVMShl)
        return isl_pw_aff_scale_val(operand(site, user, 0), power_of_two(site, bits));
    isl_pw_aff *number = swt_formula_exact(site, LLVMGetOperand(user, 0), swt_ir_opcode(user) == LLVMAShr);
    return isl_pw_aff_floor(isl_pw_aff_scale_down_val(number, power_of_two(site, bits)));
}

/* A piece for each of a few amounts, as in a loop over the stages of an FFT. */
static isl_pw_aff *shifted_by_any(SwtValueSite site, LLVMValueRef user)
{
    if (site.trial)
        return undefined(site);
    g_autoptr(isl_pw_aff) amount = isl_pw_aff_intersect_params(
        swt_formula_exact(site, LLVMGetOperand(user, 1), false), swt_domain_of(site.model, site.block));
    gint64 least = swt_value_take(isl_pw_aff_min_val(isl_pw_aff_copy(amount)));
    gint64 most = swt_value_take(isl_pw_aff_max_val(isl_pw_aff_copy(amount)));
    if (least < 0 || most < least || most >= width_of(user))
        return opaque(site, user);
    isl_pw_aff *result = undefined(site);
    for (gint64 bits = least; bits <= most; bits++)
        result = isl_pw_aff_union_add(
            result, isl_pw_aff_intersect_params(
                        shifted(site, user, bits),
                        isl_pw_aff_eq_set(isl_pw_aff_copy(amount), swt_model_constant(site.model, bits))));
    return isl_pw_aff_gist_params(result, swt_domain_of(site.model, site.block));
}

/* A division, a shift or a bitwise operation, which is linear in pieces if one operand is constant. */
static isl_pw_aff *with_constant(SwtValueSite site, LLVMValueRef user, LLVMOpcode opcode)
{
    g_autoptr(isl_pw_aff) left = operand(site, user, 0), right = operand(site, user, 1);
    gint64 first = 0, second = 0;
    unsigned width = width_of(user);
    bool knows_first = swt_formula_is_constant(left, &first) && !site.trial;
    bool knows_second = swt_formula_is_constant(right, &second) && isl_pw_aff_isa_aff(right) == isl_bool_true;
    if (!knows_second && opcode >= LLVMAnd)
        return knows_first ? bitwise(site, user, right, first) : combined(site, user);
    if (!knows_second)
        return opcode >= LLVMShl ? shifted_by_any(site, user) : opaque(site, user);
    second = swt_as_signed(second, width);
    if (opcode >= LLVMAnd)
        return knows_first ? swt_model_constant(site.model, opcode == LLVMAnd  ? first & second
                                                            : opcode == LLVMOr ? first | second
                                                                               : first ^ second)
                           : bitwise(site, user, left, second);
    if (opcode >= LLVMShl)
        return second >= 0 && second < width ? shifted(site, user, second) : opaque(site, user);
    return second > 0 ? divided(site, user, second) : opaque(site, user);
}

static isl_pw_aff *address(SwtValueSite site, LLVMValueRef user)
{
    isl_pw_aff *sum = operand(site, user, 0);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(user);
    for (int position = 1; position < LLVMGetNumOperands(user); position++) {
        SwtAddressStep step =
            swt_ir_address_step(swt_ir_layout(site.model->flow->function), user, position, &type);
        sum = isl_pw_aff_add(
            sum, step.stride
                     ? swt_formula_times(swt_formula_exact(site, LLVMGetOperand(user, position), true),
                                         (gint64)step.stride)
                     : swt_model_constant(site.model, (gint64)step.offset));
    }
    return sum;
}

static isl_pw_aff *geometry(SwtValueSite site, LLVMValueRef call, const char *name)
{
    g_autoptr(isl_pw_aff) given =
        LLVMGetNumArgOperands(call) == 1 ? operand(site, call, 0) : swt_model_constant(site.model, 0);
    gint64 axis = 0;
    SwtNumber number;
    if (!swt_formula_is_constant(given, &axis) || isl_pw_aff_isa_aff(given) != isl_bool_true || axis < 0 ||
        axis > 2 || !swt_scenario_answer(site.model->scenario, (gint64[3]){0}, name, axis, &number))
        return unknown(site, call, false);
    isl_pw_aff *first = g_str_equal(name, "get_work_dim")
                            ? swt_model_constant(site.model, number.value)
                            : swt_model_variable(site.model, axis + (g_str_equal(name, "get_global_size")
                                                                         ? SWT_VARIABLE_SIZE
                                                                         : SWT_VARIABLE_OFFSET));
    return number.origins == SWT_FROM_ITEM ? isl_pw_aff_add(first, swt_model_id(site.model, axis)) : first;
}

/* min, max and clamp, of scalars. The last letter of a mangled name is the type of the last operand. */
static isl_pw_aff *extreme(SwtValueSite site, LLVMValueRef call, const char *name)
{
    const char *symbol = swt_ir_name(LLVMGetCalledValue(call));
    bool is_signed = *symbol == '_' ? strchr("casil", symbol[strlen(symbol) - 1]) != NULL : *name == 's';
    isl_pw_aff *result = swt_formula_exact(site, LLVMGetOperand(call, 0), is_signed);
    for (unsigned index = 1; index < LLVMGetNumArgOperands(call); index++)
        result = (index == 2 || g_str_has_suffix(name, "min") ? isl_pw_aff_min : isl_pw_aff_max)(
            result, swt_formula_exact(site, LLVMGetOperand(call, index), is_signed));
    return result;
}

static isl_pw_aff *call_result(SwtValueSite site, LLVMValueRef call)
{
    static const char *const extremes[] = {"min", "smin", "umin", "max", "smax", "umax", "clamp", NULL};
    SwtCallee callee = swt_callee_of(call);
    if (swt_ir_kind(call) != LLVMIntegerTypeKind)
        return unknown(site, call, false);
    if (callee.kind == SWT_CALL_GLOBAL_GEOMETRY)
        return geometry(site, call, callee.name);
    if (g_str_equal(callee.name, "mul24"))
        return product(site, call);
    if (g_str_equal(callee.name, "mad24"))
        return isl_pw_aff_add(product(site, call), operand(site, call, 2));
    return g_strv_contains(extremes, callee.name) ? extreme(site, call, callee.name)
                                                  : unknown(site, call, false);
}

/* All items read the same from one place of memory that the kernel does not write. */
static isl_pw_aff *loaded(SwtValueSite site, LLVMValueRef load)
{
    LLVMValueRef root = swt_root_of(LLVMGetOperand(load, 0));
    if (!root || g_hash_table_contains(site.model->written, root) ||
        g_hash_table_contains(site.model->written, NULL))
        return unknown(site, load, false);
    site.lane = 0;
    g_autoptr(isl_pw_aff) place = operand(site, load, 0);
    return unknown(site, load, swt_formula_is_shared(place));
}

/* A variable of a loop that moves by a constant step. */
static isl_pw_aff *induction(SwtValueSite site, LLVMValueRef phi, const SwtLoop *loop)
{
    if (site.stepped)
        return site.stepped == phi ? swt_model_counter(site.model, loop) : undefined(site);
    const SwtBlock *source = swt_flow_block(site.model->flow, LLVMGetIncomingBlock(phi, 0));
    if (LLVMCountIncoming(phi) != 2 || loop->header->predecessors->len != 2 || !source)
        return unknown(site, phi, false);
    unsigned entry = source->index >= loop->header->index;
    SwtValueSite trial = {site.model, site.block, site.lane, loop, phi};
    g_autoptr(isl_pw_aff) step =
        isl_pw_aff_sub(operand(trial, phi, !entry), swt_model_counter(site.model, loop));
    gint64 amount = 0;
    g_autoptr(isl_pw_aff) plain =
        isl_pw_aff_gist_params(isl_pw_aff_copy(step), isl_pw_aff_domain(isl_pw_aff_copy(step)));
    swt_model_note_use(site.model, plain, SWT_USE_STRIDE);
    if (!swt_formula_is_constant(step, &amount) || isl_pw_aff_isa_aff(step) != isl_bool_true)
        return unknown(site, phi, false);
    return isl_pw_aff_add(operand(site, phi, entry),
                          swt_formula_times(swt_model_counter(site.model, loop), amount));
}

static isl_pw_aff *joined(SwtValueSite site, LLVMValueRef phi)
{
    const SwtLoop *loop = site.block->loop;
    if (loop && loop->header == site.block && (!site.trial || site.trial == loop))
        return induction(site, phi, loop);
    if (site.trial || LLVMCountIncoming(phi) > SWT_MODEL_PIECES)
        return unknown(site, phi, false);
    isl_pw_aff *result = undefined(site);
    for (unsigned index = 0; index < LLVMCountIncoming(phi); index++) {
        const SwtBlock *source = swt_flow_block(site.model->flow, LLVMGetIncomingBlock(phi, index));
        if (source)
            result = swt_formula_either(
                site.model, result,
                isl_pw_aff_intersect_params(operand(site, phi, index),
                                            swt_domain_of_edge(site.model, source, site.block)));
    }
    return result;
}

static isl_pw_aff *chosen(SwtValueSite site, LLVMValueRef condition, isl_pw_aff *first, isl_pw_aff *second)
{
    return swt_formula_either(
        site.model, isl_pw_aff_intersect_params(first, swt_domain_of_outcome(site, condition, true)),
        isl_pw_aff_intersect_params(second, swt_domain_of_outcome(site, condition, false)));
}

static isl_pw_aff *moved_lane(SwtValueSite site, LLVMValueRef user, LLVMOpcode opcode)
{
    if (opcode == LLVMShuffleVector) {
        int lane = LLVMGetMaskValue(user, site.lane),
            count = (int)LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(user, 0)));
        site.lane = (unsigned)(lane % count);
        return lane < 0 ? unknown(site, user, false) : operand(site, user, lane >= count);
    }
    LLVMValueRef position = LLVMIsAConstantInt(LLVMGetOperand(user, LLVMGetNumOperands(user) - 1));
    if (!position)
        return unknown(site, user, false);
    unsigned lane = (unsigned)LLVMConstIntGetZExtValue(position);
    if (opcode == LLVMInsertElement)
        return operand(site, user, lane == site.lane);
    site.lane = lane;
    return operand(site, user, 0);
}

static isl_pw_aff *operation(SwtValueSite site, LLVMValueRef user, LLVMOpcode opcode)
{
    if (width_of(user) == 1)
        return site.trial
                   ? undefined(site)
                   : chosen(site, user, swt_model_constant(site.model, 1), swt_model_constant(site.model, 0));
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub:
        return (opcode == LLVMAdd ? isl_pw_aff_add : isl_pw_aff_sub)(operand(site, user, 0),
                                                                     operand(site, user, 1));
    case LLVMMul:
        return product(site, user);
    case LLVMSExt:
    case LLVMZExt:
        return swt_formula_exact(site, LLVMGetOperand(user, 0), opcode == LLVMSExt);
    case LLVMBitCast:
        return swt_ir_space(user) >= 0 ? operand(site, user, 0) : unknown(site, user, false);
    case LLVMTrunc:
    case LLVMAddrSpaceCast:
    case LLVMFreeze:
        return operand(site, user, 0);
    case LLVMGetElementPtr:
        return address(site, user);
    case LLVMCall:
        return call_result(site, user);
    case LLVMLoad:
        return loaded(site, user);
    case LLVMPHI:
        return joined(site, user);
    case LLVMSelect:
        return site.trial
                   ? undefined(site)
                   : chosen(site, LLVMGetOperand(user, 0), operand(site, user, 1), operand(site, user, 2));
    case LLVMInsertElement:
    case LLVMExtractElement:
    case LLVMShuffleVector:
        return LLVMIsAInstruction(user) ? moved_lane(site, user, opcode) : unknown(site, user, false);
    default:
        return opcode >= LLVMUDiv && opcode <= LLVMXor ? with_constant(site, user, opcode)
                                                       : unknown(site, user, false);
    }
}

static isl_pw_aff *find_formula(SwtValueSite site, LLVMValueRef value)
{
    if (site.model->depth > SWT_MODEL_DEPTH || width_of(value) > 64)
        return unknown(site, value, false);
    if (LLVMIsAConstantInt(value))
        return swt_model_constant(site.model, LLVMConstIntGetSExtValue(value));
    if (LLVMIsAArgument(value) && swt_ir_kind(value) == LLVMIntegerTypeKind)
        return swt_model_variable(site.model, SWT_VARIABLE_ARGUMENT + swt_ir_position(value));
    if (swt_ir_is_root(value) && swt_ir_space(value) >= 0)
        return swt_model_constant(site.model, 0);
    if (swt_ir_opcode(value))
        return operation(site, value, swt_ir_opcode(value));
    LLVMValueRef lane = LLVMIsAConstant(value) && swt_ir_kind(value) == LLVMVectorTypeKind
                            ? LLVMGetAggregateElement(value, site.lane)
                            : NULL;
    return lane ? find_formula(site, lane) : unknown(site, value, LLVMIsAArgument(value));
}

/* A constant sheds the conditions under which it came about. */
static isl_pw_aff *simplify(SwtValueSite site, LLVMValueRef value, isl_pw_aff *found)
{
    g_autoptr(isl_pw_aff) formula = found;
    gint64 term = 0;
    if (swt_formula_is_constant(formula, &term) && width_of(value) <= 64)
        return swt_model_constant(site.model, swt_as_signed(term, width_of(value)));
    return !swt_formula_is_small(formula) ? unknown(site, value, false) : g_steal_pointer(&formula);
}

isl_pw_aff *swt_formula_of(SwtValueSite site, LLVMValueRef value)
{
    SwtKernelModel *model = site.model;
    site.lane = swt_ir_kind(value) == LLVMVectorTypeKind ? site.lane : 0;
    if (site.lane >= SWT_MODEL_LANES || isl_ctx_last_error(model->context) != isl_error_none)
        return unknown(site, value, false);
    site.block = LLVMIsAInstruction(value) ? swt_flow_block(model->flow, LLVMGetInstructionParent(value))
                                           : model->flow->blocks->pdata[0];
    if (site.trial && !swt_loop_holds(site.trial, site.block))
        site = (SwtValueSite){.model = model, .block = site.block, .lane = site.lane};
    GHashTable *known = model->formulas[site.lane];
    if (!site.trial && g_hash_table_contains(known, value))
        return isl_pw_aff_copy(g_hash_table_lookup(known, value));
    model->depth++;
    isl_pw_aff *formula = find_formula(site, value);
    model->depth--;
    if (site.trial)
        return formula;
    formula = simplify(site, value, formula);
    g_hash_table_insert(known, value, isl_pw_aff_copy(formula));
    return formula;
}
