/* Races in global memory and images. OpenCL leaves their outcome open, yet a device often repeats it as long
 * as the work-groups stay the same. A kernel is taken to race unless its model shows that it cannot. */
#include "features/ir/builtins.h"
#include "features/ir/model.h"
#include "features/ir/roots.h"
#include "features/ir/study.h"

#include <isl/map.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_map, isl_map_free)

enum { IMAGE_SIDE = 1 << 20, MAX_PAIRS = 1 << 22 };
#define MAX_OFFSET (G_MAXINT64 / 8)

typedef struct {
    gint64 first, last;
} Span;

/* Accesses to one root that differ only in constant offsets. */
typedef struct {
    LLVMValueRef root;
    bool is_store;
    LLVMValueRef constant; /* that all of them store, or the commuting atomic that all call; or NULL */
    isl_map *places;       /* from an item's ids to the places that the offsets start from */
    GArray *spans;         /* of bytes */
    SwtProducts products;
    LLVMValueRef instruction; /* the first of them */
} Footprint;

static void add_touch(GArray *touches, SwtAccess access)
{
    g_array_append_val(touches, access);
}

/* Adds what a call touches that is not among a study's accesses. False where that cannot be told. */
static bool add_call(GArray *touches, const SwtStudy *study, const SwtBlock *block, LLVMValueRef call)
{
    SwtCallKind kind = swt_callee_of(call).kind;
    unsigned count = LLVMGetNumArgOperands(call);
    if (kind == SWT_CALL_COPY || kind == SWT_CALL_FILL)
        return count >= 3 && LLVMIsAConstantInt(LLVMGetOperand(call, 2));
    if ((kind == SWT_CALL_IMAGE_READ || kind == SWT_CALL_IMAGE_WRITE) && count >= 2)
        add_touch(touches, (SwtAccess){call, block, LLVMGetOperand(call, 0), LLVMGetOperand(call, 1), 1,
                                       kind == SWT_CALL_IMAGE_WRITE});
    if (kind == SWT_CALL_ATOMIC && swt_call_commutes(call))
        add_touch(touches, (SwtAccess){call, block, LLVMGetOperand(call, 0), NULL,
                                       LLVMGetIntTypeWidth(LLVMTypeOf(call)) / 8, true});
    /* sincos, frexp and the like store a second result, which may be of ints where the first is of halves. */
    if ((kind == SWT_CALL_MATH || kind == SWT_CALL_DIVISION) && count >= 2 &&
        swt_ir_space(LLVMGetOperand(call, count - 1)) >= 0) {
        gint64 bytes = (gint64)LLVMABISizeOfType(swt_ir_layout(study->flow->function), LLVMTypeOf(call));
        bool is_half = strstr(swt_ir_name(LLVMGetCalledValue(call)), "Dh");
        add_touch(touches,
                  (SwtAccess){call, block, LLVMGetOperand(call, count - 1), NULL, bytes << is_half, true});
    }
    return kind != SWT_CALL_DEFINED;
}

static GArray *find_touches(const SwtStudy *study)
{
    g_autoptr(GArray) touches = g_array_copy(study->accesses);
    for (guint index = 0; index < study->flow->blocks->len; index++) {
        const SwtBlock *block = study->flow->blocks->pdata[index];
        SWT_EACH_INSTRUCTION(instruction, block->code)
            if (LLVMIsACallInst(instruction) && !add_call(touches, study, block, instruction))
                return NULL;
    }
    return g_steal_pointer(&touches);
}

static GHashTable *find_written(const GArray *touches)
{
    GHashTable *written = g_hash_table_new(NULL, NULL);
    for (guint index = 0; index < touches->len; index++) {
        const SwtAccess *touch = &g_array_index(touches, SwtAccess, index);
        g_autoptr(GPtrArray) roots = touch->is_store ? swt_roots_of(touch->pointer) : g_ptr_array_new();
        for (guint position = 0; position < roots->len; position++)
            g_hash_table_add(written, roots->pdata[position]);
    }
    return written;
}

/* An image counts as an array of pixels. A read through a sampler may be of any. */
static isl_pw_aff *pixel_of(SwtValueSite site, const SwtAccess *touch)
{
    bool is_vector = swt_ir_kind(touch->index) == LLVMVectorTypeKind;
    if (!is_vector && swt_ir_kind(touch->index) != LLVMIntegerTypeKind)
        return swt_model_symbol(site.model, false);
    isl_pw_aff *pixel = swt_model_constant(site.model, 0);
    for (site.lane = is_vector ? MIN(LLVMGetVectorSize(LLVMTypeOf(touch->index)), 3) : 1; site.lane-- > 0;)
        pixel =
            isl_pw_aff_add(swt_formula_times(pixel, IMAGE_SIDE), swt_formula_exact(site, touch->index, true));
    return pixel;
}

static isl_pw_aff *address_of(SwtKernelModel *model, const SwtAccess *touch)
{
    SwtValueSite site = {.model = model, .block = touch->block};
    SwtCallKind kind =
        LLVMIsACallInst(touch->instruction) ? swt_callee_of(touch->instruction).kind : SWT_CALL_OTHER;
    if (kind == SWT_CALL_IMAGE_READ || kind == SWT_CALL_IMAGE_WRITE)
        return pixel_of(site, touch);
    isl_pw_aff *address = swt_formula_of(site, touch->pointer);
    if (touch->index)
        address = isl_pw_aff_add(
            address, swt_formula_times(swt_formula_exact(site, touch->index, true), touch->bytes));
    return address;
}

static isl_map *places_of(SwtKernelModel *model, const SwtBlock *block, isl_pw_aff *address,
                          SwtProducts *products)
{
    isl_set *item = isl_set_from_pw_aff(swt_model_id(model, 0));
    for (unsigned axis = 1; axis < model->scope->dimensions; axis++)
        item = isl_set_flat_product(isl_set_from_pw_aff(swt_model_id(model, axis)), item);
    isl_set *pairs = isl_set_product(item, swt_place_of(model, block, address, products));
    return isl_set_unwrap(
        swt_set_hide_own_symbols(isl_set_intersect_params(pairs, swt_domain_of(model, block))));
}

/* Items that store one constant, whole and in one place, leave the same behind in any order. */
static LLVMValueRef constant_of(const SwtAccess *touch)
{
    if (swt_call_commutes(touch->instruction))
        return LLVMGetCalledValue(touch->instruction);
    if (!LLVMIsAStoreInst(touch->instruction) || LLVMGetAlignment(touch->instruction) < touch->bytes)
        return NULL;
    LLVMValueRef value = LLVMGetOperand(touch->instruction, 0);
    return LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value) ? value : NULL;
}

static void add_footprint(GArray *footprints, SwtKernelModel *model, const SwtAccess *touch,
                          LLVMValueRef root)
{
    isl_pw_aff *address = address_of(model, touch);
    gint64 offset = 0;
    swt_formula_is_constant(address, &offset);
    offset = CLAMP(offset, -MAX_OFFSET, MAX_OFFSET);
    Footprint wanted = {root, touch->is_store, .constant = constant_of(touch),
                        .instruction = touch->instruction},
              *found = NULL;
    g_autoptr(isl_map) places = places_of(
        model, touch->block, isl_pw_aff_sub(address, swt_model_constant(model, offset)), &wanted.products);
    for (guint index = 0; !found && index < footprints->len; index++) {
        Footprint *other = &g_array_index(footprints, Footprint, index);
        if (other->root == root && other->is_store == wanted.is_store && other->constant == wanted.constant &&
            isl_map_plain_is_equal(other->places, places) == isl_bool_true)
            found = other;
    }
    if (!found) {
        wanted.places = g_steal_pointer(&places);
        wanted.spans = g_array_new(false, false, sizeof(Span));
        g_array_append_val(footprints, wanted);
    }
    g_array_append_vals(found ? found->spans : wanted.spans,
                        &(Span){offset, offset + CLAMP(touch->bytes, 1, MAX_OFFSET) - 1}, 1);
}

static void clear_footprint(gpointer footprint)
{
    isl_map_free(((Footprint *)footprint)->places);
    g_array_unref(((Footprint *)footprint)->spans);
}

static int compare_spans(gconstpointer left, gconstpointer right)
{
    gint64 first = ((const Span *)left)->first, second = ((const Span *)right)->first;
    return (first > second) - (first < second);
}

static void merge_spans(GArray *spans)
{
    g_array_sort(spans, compare_spans);
    Span *all = (Span *)spans->data, *kept = all;
    for (const Span *span = all + 1; span < all + spans->len; span++)
        if (span->first <= kept->last + 1)
            kept->last = MAX(kept->last, span->last);
        else
            *++kept = *span;
    g_array_set_size(spans, kept + 1 - all);
}

/* Of the accesses to memory that items share and the kernel writes. NULL where one's root is not known. */
static GArray *find_footprints(SwtKernelModel *model, const GArray *touches)
{
    g_autoptr(GArray) footprints = g_array_new(false, false, sizeof(Footprint));
    g_array_set_clear_func(footprints, clear_footprint);
    for (guint index = 0; index < touches->len; index++) {
        const SwtAccess *touch = &g_array_index(touches, SwtAccess, index);
        int space = swt_ir_space(touch->pointer);
        if (space == SWT_SPACE_PRIVATE || space == SWT_SPACE_LOCAL || space == SWT_SPACE_CONSTANT)
            continue;
        g_autoptr(GPtrArray) roots = swt_roots_of(touch->pointer);
        for (guint position = 0; position < roots->len; position++) {
            LLVMValueRef root = roots->pdata[position];
            if (!root)
                return NULL;
            if (g_hash_table_contains(model->written, root) && swt_ir_space(root) != SWT_SPACE_PRIVATE &&
                swt_ir_space(root) != SWT_SPACE_LOCAL)
                add_footprint(footprints, model, touch, root);
        }
    }
    for (guint index = 0; index < footprints->len; index++)
        merge_spans(g_array_index(footprints, Footprint, index).spans);
    return g_steal_pointer(&footprints);
}

/* Whether a distance may lie in one of the ascending spans at the scenario's launch; other launches at which
 * it may become hazards. Most often none lies in their whole range. */
static bool may_hit(SwtProofScope *scope, isl_set *distances, const Span *spans, guint count)
{
    if (!distances)
        return true;
    isl_ctx *context = isl_set_get_ctx(distances);
    g_autoptr(isl_set) near = isl_set_lower_bound_val(isl_set_copy(distances), isl_dim_set, 0,
                                                      isl_val_int_from_si(context, spans[0].first));
    near = isl_set_upper_bound_val(near, isl_dim_set, 0, isl_val_int_from_si(context, spans[count - 1].last));
    if (isl_set_is_empty(near) == isl_bool_true)
        return false;
    return count == 1 ? !swt_scope_exclude(scope, near)
                      : may_hit(scope, near, spans, count / 2) ||
                            may_hit(scope, near, spans + count / 2, count - count / 2);
}

static bool may_meet(SwtProofScope *scope, const Footprint *first, const Footprint *second)
{
    if (!first->places || (guint64)first->spans->len * second->spans->len > MAX_PAIRS)
        return true;
    g_autoptr(GArray) overlaps = g_array_new(false, false, sizeof(Span));
    for (guint index = 0; index < first->spans->len; index++) {
        for (guint position = 0; position < second->spans->len; position++) {
            Span own = g_array_index(first->spans, Span, index),
                 other = g_array_index(second->spans, Span, position);
            g_array_append_vals(overlaps, &(Span){own.first - other.last, own.last - other.first}, 1);
        }
    }
    merge_spans(overlaps);
    isl_space *items = isl_space_domain(isl_map_get_space(first->places));
    isl_map *others = isl_map_lex_lt(isl_space_copy(items));
    if (first != second)
        others = isl_map_union(others, isl_map_lex_gt(isl_space_copy(items)));
    isl_space_free(items);
    others = isl_map_apply_range(isl_map_apply_domain(others, isl_map_copy(first->places)),
                                 isl_map_copy(second->places));
    g_autoptr(isl_set) distances = swt_places_distances(others, &first->products, &second->products);
    return may_hit(scope, distances, (const Span *)overlaps->data, overlaps->len);
}

static bool prove(SwtProofScope *scope, const void *data)
{
    const SwtStudy *study = data;
    g_autoptr(GArray) touches = study->flow->is_reducible ? find_touches(study) : NULL;
    if (!touches)
        return false;
    g_autoptr(GHashTable) written = find_written(touches);
    g_autoptr(SwtKernelModel) model = swt_model_new_in(scope, study->flow, study->scenario, written);
    g_autoptr(GArray) footprints = find_footprints(model, touches);
    for (guint index = 0; footprints && index < footprints->len; index++) {
        const Footprint *first = &g_array_index(footprints, Footprint, index);
        for (const Footprint *second = (const Footprint *)footprints->data; second <= first; second++)
            if (first->root == second->root && (first->is_store || second->is_store) &&
                (!first->constant || first->constant != second->constant) && may_meet(scope, first, second)) {
                scope->suspect = (first->is_store ? first : second)->instruction;
                return false;
            }
    }
    return footprints && isl_ctx_last_error(model->context) == isl_error_none;
}

/* The variable of an argument that is read, but only for its lowest bit, as a step's number is where buffers
 * take turns; or -1. */
static int find_parity(const SwtProofScope *scope, LLVMValueRef kernel)
{
    for (unsigned position = 0; position < LLVMCountParams(kernel); position++) {
        bool is_parity = scope->variables[SWT_VARIABLE_ARGUMENT + position].is_read;
        for (LLVMUseRef use = LLVMGetFirstUse(LLVMGetParam(kernel, position)); use;
             use = LLVMGetNextUse(use)) {
            LLVMValueRef user = LLVMGetUser(use);
            LLVMValueRef mask =
                swt_ir_opcode(user) == LLVMAnd ? LLVMIsAConstantInt(LLVMGetOperand(user, 1)) : NULL;
            is_parity &= mask
                             ? LLVMConstIntGetZExtValue(mask) == 1
                             : swt_ir_opcode(user) == LLVMTrunc && LLVMGetIntTypeWidth(LLVMTypeOf(user)) == 1;
        }
        if (is_parity)
            return (int)(SWT_VARIABLE_ARGUMENT + position);
    }
    return -1;
}

typedef struct {
    const SwtStudy *study;
    int variable;
} Parity;

/* Two proofs, each as easy as one for a constant, cover all of the variable's values. */
static bool prove_both(SwtProofScope *scope, const void *data)
{
    const Parity *parity = data;
    SwtVariable *variable = &scope->variables[parity->variable], own = *variable;
    bool is_proven = true;
    for (gint64 bit = 0; bit < 2 && is_proven; bit++) {
        *variable = (SwtVariable){.value = bit, .least = bit, .most = bit};
        is_proven = prove(scope, parity->study);
    }
    *variable = own;
    variable->is_read &= !is_proven;
    return is_proven;
}

bool swt_study_may_race(const SwtStudy *study, char **premises, LLVMValueRef *suspect)
{
    g_autoptr(SwtProofScope) scope = swt_scope_new(study->flow->function, study->scenario);
    bool is_proven = prove(scope, study);
    *suspect = scope->suspect;
    if (!is_proven || !premises)
        return !is_proven;
    Parity parity = {study, find_parity(scope, study->flow->function)};
    *premises = parity.variable >= 0 && prove_both(scope, &parity)
                    ? swt_scope_widen(scope, prove_both, &parity)
                    : swt_scope_widen(scope, prove, study);
    return !*premises;
}

static bool reads_global_size(const SwtFlow *flow)
{
    for (guint index = 0; index < flow->blocks->len; index++)
        SWT_EACH_INSTRUCTION(instruction, ((SwtBlock *)flow->blocks->pdata[index])->code)
            if (LLVMIsACallInst(instruction) &&
                g_strv_contains((const char *const[]){"get_global_size", "get_global_linear_id", NULL},
                                swt_callee_of(instruction).name))
                return true;
    return false;
}

/* Whether, in any launch without offsets, no item from the argument's value on stores to shared memory. */
static bool skips_padding(const SwtStudy *study, unsigned axis, unsigned argument)
{
    g_autoptr(SwtProofScope) scope = swt_scope_new(study->flow->function, study->scenario);
    scope->is_wide = true;
    for (unsigned each = 0; each < 3; each++) {
        scope->variables[SWT_VARIABLE_OFFSET + each] = (SwtVariable){0};
        if (each < scope->dimensions)
            scope->variables[SWT_VARIABLE_SIZE + each] =
                (SwtVariable){.least = 1, .most = SWT_MOST_TRIMMED_SIZE};
    }
    for (unsigned position = 0; position < LLVMCountParams(study->flow->function); position++) {
        LLVMValueRef parameter = LLVMGetParam(study->flow->function, position);
        if (swt_ir_kind(parameter) != LLVMIntegerTypeKind)
            continue;
        gint64 most = G_MAXINT64 >> (64 - MIN(LLVMGetIntTypeWidth(LLVMTypeOf(parameter)), 64));
        scope->variables[SWT_VARIABLE_ARGUMENT + position] =
            (SwtVariable){.least = position == argument ? 1 : -most - 1, .most = most};
    }
    g_autoptr(GArray) touches = find_touches(study);
    g_autoptr(GHashTable) written = find_written(touches);
    g_autoptr(SwtKernelModel) model = swt_model_new_in(scope, study->flow, study->scenario, written);
    g_autoptr(isl_set) padding = isl_pw_aff_ge_set(
        swt_model_id(model, axis), swt_model_variable(model, SWT_VARIABLE_ARGUMENT + argument));
    for (guint index = 0; index < touches->len; index++) {
        const SwtAccess *touch = &g_array_index(touches, SwtAccess, index);
        if (!touch->is_store || swt_ir_space(touch->pointer) == SWT_SPACE_PRIVATE)
            continue;
        g_autoptr(isl_set) domain = swt_domain_of(model, touch->block);
        if (isl_set_is_disjoint(domain, padding) != isl_bool_true)
            return false;
    }
    return isl_ctx_last_error(model->context) == isl_error_none;
}

gint64 swt_study_trims(const SwtStudy *study)
{
    const SwtScenario *scenario = study->scenario;
    LLVMValueRef kernel = study->flow->function;
    gint64 trims = 0;
    for (unsigned argument = 0; argument < MIN(LLVMCountParams(kernel), SWT_TRIM_ARGUMENTS); argument++)
        for (unsigned axis = 0; axis < scenario->dimensions; axis++)
            if (swt_ir_kind(LLVMGetParam(kernel, argument)) == LLVMIntegerTypeKind &&
                swt_is_padded(scenario->global[axis], scenario->local[axis], scenario->arguments[argument]) &&
                !reads_global_size(study->flow) && skips_padding(study, axis, argument))
                trims |= swt_trim(axis, argument);
    return trims;
}

static bool is_call_of(LLVMValueRef value, SwtCallKind kind)
{
    return LLVMIsACallInst(value) && swt_callee_of(value).kind == kind;
}

static bool is_id(LLVMValueRef value)
{
    return is_call_of(value, SWT_CALL_GLOBAL_GEOMETRY) || is_call_of(value, SWT_CALL_GROUP_GEOMETRY);
}

/* A load, or a call that is given memory. */
static bool is_datum(LLVMValueRef value)
{
    for (unsigned index = 0; LLVMIsACallInst(value) && index < LLVMGetNumArgOperands(value); index++)
        if (swt_ir_space(LLVMGetOperand(value, index)) >= 0)
            return true;
    return LLVMIsALoadInst(value);
}

static bool is_real(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeKind kind =
        LLVMGetTypeKind(swt_ir_kind(value) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type);
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

/* What comes back from memory that the kernel writes may have been a real, and atomics may count reals. */
static bool may_follow_reals(LLVMValueRef value)
{
    return is_datum(value) &&
           (is_real(value) || is_call_of(value, SWT_CALL_ATOMIC) ||
            (LLVMIsALoadInst(value) && swt_ir_space(LLVMGetOperand(value, 0)) != SWT_SPACE_GLOBAL &&
             swt_ir_space(LLVMGetOperand(value, 0)) != SWT_SPACE_CONSTANT));
}

/* The sources, and all that is computed from them. A choice is only one of its two values. */
static GHashTable *find_followers(const SwtFlow *flow, bool (*is_source)(LLVMValueRef value))
{
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    for (guint index = 0; index < flow->blocks->len; index++)
        SWT_EACH_INSTRUCTION(instruction, ((SwtBlock *)flow->blocks->pdata[index])->code)
            if (is_source(instruction))
                g_ptr_array_add(due, instruction);
    GHashTable *followers = g_hash_table_new(NULL, NULL);
    while (due->len > 0) {
        LLVMValueRef value = g_ptr_array_steal_index(due, due->len - 1);
        if (!g_hash_table_add(followers, value))
            continue;
        for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef user = LLVMGetUser(use);
            bool only_chooses = LLVMIsASelectInst(user) && LLVMGetOperand(user, 0) == value &&
                                LLVMTypeOf(user) != LLVMTypeOf(value);
            if (!is_datum(user) && !only_chooses)
                g_ptr_array_add(due, user);
        }
    }
    return followers;
}

static bool can_reach(const SwtFlow *flow, const SwtBlock *from, const SwtBlock *target)
{
    g_autoptr(GPtrArray) met = g_ptr_array_new();
    g_ptr_array_add(met, (void *)from);
    for (guint index = 0; index < met->len; index++)
        for (unsigned position = 0; position < swt_block_successor_count(met->pdata[index]); position++) {
            const SwtBlock *next = swt_block_successor(flow, met->pdata[index], position);
            if (!g_ptr_array_find(met, next, NULL))
                g_ptr_array_add(met, (void *)next);
        }
    return g_ptr_array_find(met, target, NULL);
}

static bool may_end_loop(const SwtFlow *flow, const SwtBlock *block)
{
    unsigned returns = 0, count = swt_block_successor_count(block);
    for (unsigned position = 0; position < count; position++) {
        const SwtBlock *next = swt_block_successor(flow, block, position);
        if (next->index <= block->index)
            return true;
        returns += can_reach(flow, next, block);
    }
    return returns > 0 && returns < count;
}

/* Whether such data may give an address or a place in an image, or end a loop. */
static bool may_steer(const SwtStudy *study, bool (*is_source)(LLVMValueRef value))
{
    g_autoptr(GHashTable) followers = find_followers(study->flow, is_source);
    g_autoptr(GArray) touches = study->flow->is_reducible ? find_touches(study) : NULL;
    for (guint index = 0; touches && index < touches->len; index++)
        if (g_hash_table_contains(followers, g_array_index(touches, SwtAccess, index).index))
            return true;
    for (guint index = 0; touches && index < study->flow->blocks->len; index++) {
        const SwtBlock *block = study->flow->blocks->pdata[index];
        SWT_EACH_INSTRUCTION(instruction, block->code)
            if (g_hash_table_contains(followers, instruction) &&
                (swt_ir_space(instruction) >= 0 ||
                 (LLVMIsATerminatorInst(instruction) && may_end_loop(study->flow, block))))
                return true;
    }
    return !touches;
}

static bool adds_in_place(LLVMValueRef store)
{
    LLVMValueRef sum = LLVMGetOperand(store, 0);
    bool is_sum = swt_ir_opcode(sum) == LLVMAdd || swt_ir_opcode(sum) == LLVMFAdd;
    for (unsigned index = 0; is_sum && index < 2; index++)
        if (LLVMIsALoadInst(LLVMGetOperand(sum, index)) &&
            LLVMGetOperand(LLVMGetOperand(sum, index), 0) == LLVMGetOperand(store, 1))
            return true;
    return false;
}

/* Whether neighbouring items add to local memory where data alone say, and no data decide which items do. */
static bool adds_where_data_say(const SwtStudy *study)
{
    g_autoptr(GHashTable) data = find_followers(study->flow, is_datum),
                          ids = find_followers(study->flow, is_id);
    for (guint index = 0; index < study->flow->blocks->len; index++)
        if (g_hash_table_contains(data, swt_block_condition(study->flow->blocks->pdata[index])))
            return false;
    for (guint index = 0; study->scenario->local[0] > 1 && index < study->accesses->len; index++) {
        const SwtAccess *access = &g_array_index(study->accesses, SwtAccess, index);
        if (LLVMIsAStoreInst(access->instruction) && swt_access_space(study, access) == SWT_SPACE_LOCAL &&
            adds_in_place(access->instruction) && g_hash_table_contains(data, access->pointer) &&
            !g_hash_table_contains(ids, access->pointer) && swt_access_happens(access, study->typical) &&
            swt_access_happens(access, study->neighbours[0]))
            return true;
    }
    return false;
}

cJSON *swt_study_data_use(const SwtStudy *study)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddBoolToObject(json, "reals_steer", may_steer(study, may_follow_reals));
    cJSON_AddBoolToObject(json, "data_steer", may_steer(study, is_datum));
    cJSON_AddBoolToObject(json, "scatters_sums", adds_where_data_say(study));
    return json;
}
