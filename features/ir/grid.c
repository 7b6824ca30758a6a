/* A launch for a kernel that comes without one, and the signs that its made-up arguments do not fit. */
#include "features/grid.h"
#include "features/ir/builtins.h"
#include "features/ir/study.h"

enum { READS_GLOBAL_ID = 1, READS_LOCAL_ID = 2, READS_GROUP_ID = 4, READS_SIDE = 8 };
enum { MOST_SIDE = 1024, INNER_WEIGHT = 5 };

/* What the kernel may ask about an axis. Sub-groups lie along X, and linear ids count as everything. */
static unsigned find_reads(const SwtFlow *flow, unsigned axis)
{
    unsigned reads = 0;
    SWT_EACH_BLOCK(block, flow->function) {
        SWT_EACH_INSTRUCTION(call, block) {
            SwtCallee callee = LLVMIsACallInst(call) ? swt_callee_of(call) : (SwtCallee){SWT_CALL_OTHER, ""};
            if (callee.kind != SWT_CALL_GLOBAL_GEOMETRY && callee.kind != SWT_CALL_GROUP_GEOMETRY)
                continue;
            if (strstr(callee.name, "sub_group")) {
                reads |= axis == 0 ? READS_LOCAL_ID | READS_SIDE : 0;
                continue;
            }
            if (LLVMGetNumArgOperands(call) != 1 || !LLVMIsAConstantInt(LLVMGetOperand(call, 0)))
                return ~0U;
            if (LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0)) == axis)
                reads |= g_str_equal(callee.name, "get_global_id")      ? READS_GLOBAL_ID
                         : g_str_equal(callee.name, "get_local_id")     ? READS_LOCAL_ID
                         : g_str_equal(callee.name, "get_group_id")     ? READS_GROUP_ID
                         : g_str_has_suffix(callee.name, "_local_size") ? READS_SIDE
                                                                        : 0;
        }
    }
    return reads;
}

static SwtItem *item_at(const SwtStudy *study, const SwtScenario *scenario, unsigned axis, gint64 id,
                        double phase)
{
    SwtItemPosition place = {.phase = phase};
    place.id[axis] = id;
    return swt_item_new(study->flow, scenario, place);
}

static bool is_output(const SwtStudy *study, const SwtAccess *access)
{
    return access->is_store && swt_access_space(study, access) == SWT_SPACE_GLOBAL;
}

/* Whether neighbours along the axis would all write the same places of local memory. */
static bool shares_blindly(const SwtStudy *study, unsigned axis)
{
    bool shares = false;
    for (guint index = 0; index < study->accesses->len; index++) {
        const SwtAccess *access = &g_array_index(study->accesses, SwtAccess, index);
        if (!access->is_store || swt_access_space(study, access) != SWT_SPACE_LOCAL)
            continue;
        if (swt_access_stride(study, access, study->neighbours[axis]) != 0)
            return false;
        shares = true;
    }
    return shares;
}

/* Whether the second group starts at the same places when groups are twice as long. */
static bool ignores_side(const SwtStudy *study, unsigned axis)
{
    SwtScenario longer = *study->scenario;
    longer.local[axis] *= 2;
    g_autoptr(SwtItem) first = item_at(study, study->scenario, axis, study->scenario->local[axis], 0),
                       second = item_at(study, &longer, axis, longer.local[axis], 0);
    for (guint index = 0; index < study->accesses->len; index++) {
        const SwtAccess *access = &g_array_index(study->accesses, SwtAccess, index);
        if (swt_access_space(study, access) == SWT_SPACE_GLOBAL &&
            swt_access_address(access, first).value != swt_access_address(access, second).value)
            return false;
    }
    return true;
}

static SwtAxisKind find_kind(const SwtStudy *study, unsigned axis, unsigned reads)
{
    if (reads & READS_GLOBAL_ID)
        return !(reads & READS_LOCAL_ID) && axis > 0 && shares_blindly(study, axis) ? SWT_AXIS_FLAT
                                                                                    : SWT_AXIS_ITEMS;
    if (!(reads & READS_LOCAL_ID))
        return reads & READS_GROUP_ID ? SWT_AXIS_FLAT : SWT_AXIS_ITEMS;
    if (!(reads & READS_GROUP_ID))
        return reads & READS_SIDE ? SWT_AXIS_SINGLE : SWT_AXIS_WHOLE;
    return (reads & READS_SIDE) && ignores_side(study, axis) ? SWT_AXIS_GROUPS : SWT_AXIS_ITEMS;
}

static bool stays_in_local_arrays(const SwtStudy *study, SwtItem *item)
{
    for (guint index = 0; index < study->accesses->len; index++) {
        const SwtAccess *access = &g_array_index(study->accesses, SwtAccess, index);
        SwtNumber address = swt_access_address(access, item);
        if (swt_access_happens(access, item) && !(address.origins & SWT_FROM_DATA) &&
            LLVMIsAGlobalVariable(address.base) && swt_ir_space(address.base) == SWT_SPACE_LOCAL &&
            (guint64)address.value >=
                LLVMABISizeOfType(swt_ir_layout(study->flow->function), LLVMGlobalGetValueType(address.base)))
            return false;
    }
    return true;
}

/* The longest side, a power of two, that the kernel's own local arrays have room for; 0 for any. */
static gint64 find_most_side(const SwtStudy *study, unsigned axis)
{
    SwtScenario scenario = *study->scenario;
    for (gint64 side = 2; side <= MOST_SIDE; side *= 2) {
        scenario.local[axis] = scenario.global[axis] = side;
        for (int phase = 0; phase < 2; phase++) {
            g_autoptr(SwtItem) last = item_at(study, &scenario, axis, side - 1, phase);
            if (!stays_in_local_arrays(study, last))
                return side > 2 ? side / 2 : 0;
        }
    }
    return 0;
}

static bool has_output(const SwtStudy *study, const SwtItem *item)
{
    for (guint index = 0; index < study->accesses->len; index++) {
        const SwtAccess *access = &g_array_index(study->accesses, SwtAccess, index);
        if (is_output(study, access) && swt_access_happens(access, item))
            return true;
    }
    return false;
}

/* The indexes that a group answers for, a power of two: bounds checks idle all groups from size / tile on. */
static gint64 find_tile(const SwtStudy *study, const SwtScenario *scenario, unsigned axis, gint64 size)
{
    for (gint64 groups = 0; groups < size; groups = MAX(2 * groups, 1)) {
        g_autoptr(SwtItem) first = item_at(study, scenario, axis, groups * scenario->local[axis], 0);
        if (!has_output(study, first))
            return groups ? size / groups : 1;
    }
    return 1;
}

cJSON *swt_grid_fit(LLVMValueRef kernel, SwtScenario *scenario, gint64 size)
{
    const SwtScenario usual = *scenario;
    g_autoptr(SwtStudy) study = swt_study_new(kernel, &usual);
    g_autoptr(GPtrArray) required = swt_ir_metadata(kernel, "reqd_work_group_size");
    SwtAxisKind kinds[3];
    unsigned free_axes = 0;
    for (unsigned axis = 0; axis < usual.dimensions; axis++) {
        kinds[axis] = find_kind(study, axis, find_reads(study->flow, axis));
        free_axes += kinds[axis] != SWT_AXIS_FLAT;
    }
    cJSON *axes = cJSON_CreateArray();
    for (unsigned axis = 0; axis < usual.dimensions; axis++) {
        SwtAxisKind kind = kinds[axis];
        gint64 most = free_axes == 1 && kind != SWT_AXIS_FLAT ? find_most_side(study, axis) : 0, tile = 1;
        if (kind == SWT_AXIS_WHOLE && (most || required->len || free_axes > 1))
            kind = SWT_AXIS_SINGLE;
        gint64 *side = &scenario->local[axis];
        if (!required->len && kind != SWT_AXIS_ITEMS)
            *side = kind == SWT_AXIS_FLAT ? 1 : kind == SWT_AXIS_WHOLE ? size : most ?: free_axes == 1 ? 64 : *side;
        if (kind == SWT_AXIS_FLAT || kind == SWT_AXIS_GROUPS) {
            scenario->global[axis] = size * *side;
            tile = find_tile(study, scenario, axis, size);
            scenario->global[axis] = size / tile * *side;
        } else if (kind != SWT_AXIS_ITEMS) {
            scenario->global[axis] = *side;
        }
        cJSON *json = swt_json_append_object(axes);
        swt_json_add_number(json, "kind", kind);
        swt_json_add_number(json, "items", (double)scenario->global[axis]);
        swt_json_add_number(json, "tile", (double)tile);
        swt_json_add_number(json, "most_side", (double)most);
    }
    return axes;
}

static bool is_misaligned(const SwtStudy *study, const SwtAccess *access)
{
    bool has_alignment = LLVMIsALoadInst(access->instruction) || LLVMIsAStoreInst(access->instruction);
    for (unsigned member = 0; has_alignment && member < SWT_SAMPLE_SIZE; member++) {
        SwtNumber address = swt_access_address(access, study->sample[member]);
        if (swt_access_happens(access, study->sample[member]) && !(address.origins & SWT_FROM_DATA) &&
            (guint64)address.value % LLVMGetAlignment(access->instruction) != 0)
            return true;
    }
    return false;
}

/* Where an item on an axis stores; -1 if it does not, or if data decide. */
static gint64 place_of(const SwtStudy *study, const SwtAccess *store, unsigned axis, gint64 id)
{
    if (id >= study->scenario->global[axis])
        return -1;
    g_autoptr(SwtItem) item = item_at(study, study->scenario, axis, id, 0);
    SwtNumber address = swt_access_address(store, item);
    return swt_access_happens(store, item) && !(address.origins & SWT_FROM_DATA) ? MAX(address.value, -1)
                                                                                 : -1;
}

/* How often steps along one axis lead to the place that one step along another does. A step is to the next
 * item or the next group. X weighs most, so that its stride is mended even where that spoils an outer one. */
static unsigned count_collisions(const SwtStudy *study, const SwtAccess *store)
{
    unsigned count = 0, dimensions = study->scenario->dimensions;
    gint64 origin = dimensions > 1 ? place_of(study, store, 0, 0) : -1, ids[6], steps[6];
    for (unsigned way = 0; origin >= 0 && way < 2 * dimensions; way++) {
        ids[way] = way % 2 ? study->scenario->local[way / 2] : 1;
        steps[way] = place_of(study, store, way / 2, ids[way]) - origin;
    }
    for (unsigned way = 0; origin >= 0 && way < 2 * dimensions; way++)
        for (unsigned other = 0; other < 2 * dimensions; other++)
            if (way / 2 != other / 2 && steps[way] > 0 && steps[other] >= steps[way] &&
                steps[other] / steps[way] < study->scenario->global[way / 2] &&
                place_of(study, store, way / 2, steps[other] / steps[way] * ids[way]) ==
                    origin + steps[other])
                count += way < 2 || other < 2 ? INNER_WEIGHT : 1;
    return count;
}

unsigned swt_study_count_misfits(const SwtStudy *study)
{
    unsigned count = 0;
    for (guint index = 0; index < study->accesses->len; index++) {
        const SwtAccess *access = &g_array_index(study->accesses, SwtAccess, index);
        count += swt_access_space(study, access) == SWT_SPACE_GLOBAL && is_misaligned(study, access);
        count += is_output(study, access) ? count_collisions(study, access) : 0;
    }
    return count;
}
