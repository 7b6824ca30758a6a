/* A kernel's parameters as JSON; features/analyser.h lists the keys. */
#include "features/ir/builtins.h"
#include "features/ir/study.h"

#include <math.h>

static char *metadata_text(const GPtrArray *texts, unsigned index)
{
    unsigned length = 0;
    const char *text = index < texts->len ? LLVMGetMDString(texts->pdata[index], &length) : NULL;
    return g_strndup(text ?: "", length);
}

/* A condition that most items meet is trusted as a bounds check. Under a rarer one, every item counts. */
static double reach_of(const SwtStudy *study, const SwtAccess *access, const GPtrArray *items)
{
    unsigned happenings = 0;
    for (unsigned member = 0; member < SWT_SAMPLE_SIZE; member++)
        happenings += swt_access_happens(access, study->sample[member]);
    double reach = 0;
    for (guint index = 0; index < items->len; index++)
        if (happenings < SWT_SAMPLE_SIZE / 2 || swt_access_happens(access, items->pdata[index]))
            reach = fmax(reach, (double)swt_access_address(access, items->pdata[index]).value +
                                    (double)access->bytes);
    return reach;
}

/* The bytes that each parameter's accesses reach, judged by the sample, the first item, and both ends of the
 * last group. */
static double *find_reaches(const SwtStudy *study)
{
    LLVMValueRef kernel = study->flow->function;
    const gint64 *global = study->scenario->global;
    g_autoptr(GPtrArray) corners = g_ptr_array_new_with_free_func((GDestroyNotify)swt_item_free),
                         items = g_ptr_array_new();
    for (int corner = 0; corner < 6; corner++) {
        SwtItemPosition place = {.phase = corner >= 3};
        for (unsigned axis = 0; axis < 3 && corner % 3 > 0; axis++)
            place.id[axis] = global[axis] - (corner % 3 == 1 ? 1 : study->scenario->local[axis]);
        g_ptr_array_add(corners, swt_item_new(study->flow, study->scenario, place));
    }
    g_ptr_array_extend(items, corners, NULL, NULL);
    for (unsigned member = 0; member < SWT_SAMPLE_SIZE; member++)
        g_ptr_array_add(items, study->sample[member]);

    double *reaches = g_new0(double, LLVMCountParams(kernel));
    for (guint index = 0; index < study->accesses->len; index++) {
        const SwtAccess *access = &g_array_index(study->accesses, SwtAccess, index);
        LLVMValueRef base = swt_access_address(access, study->typical).base;
        for (unsigned position = 0; position < LLVMCountParams(kernel); position++)
            if (LLVMGetParam(kernel, position) == base)
                reaches[position] = fmax(reaches[position], reach_of(study, access, items));
    }
    return reaches;
}

static LLVMAttributeRef attribute_of(LLVMValueRef kernel, unsigned position, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(kernel, position + 1, swt_ir_attribute_kind(name));
}

/* Opaque pointers do not tell what they point to, but the addresses computed from them do. */
static LLVMTypeRef element_type(LLVMValueRef kernel, unsigned position)
{
    LLVMValueRef parameter = LLVMGetParam(kernel, position);
    LLVMAttributeRef by_value = attribute_of(kernel, position, "byval");
    if (by_value || swt_ir_space(parameter) < 0)
        return by_value ? LLVMGetTypeAttributeValue(by_value) : LLVMTypeOf(parameter);
    for (LLVMUseRef use = LLVMGetFirstUse(parameter); use; use = LLVMGetNextUse(use))
        if (LLVMIsAGetElementPtrInst(LLVMGetUser(use)))
            return LLVMGetGEPSourceElementType(LLVMGetUser(use));
    return NULL;
}

/* The real type that all of an aggregate consists of, or NULL. */
static const char *sole_real_type(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind)
        return sole_real_type(LLVMGetElementType(type));
    if (kind != LLVMStructTypeKind)
        return kind == LLVMFloatTypeKind ? "float" : kind == LLVMDoubleTypeKind ? "double" : NULL;
    const char *first = NULL;
    for (unsigned index = 0; index < LLVMCountStructElementTypes(type); index++) {
        const char *member = sole_real_type(LLVMStructGetTypeAtIndex(type, index));
        if (!member || (first && !g_str_equal(first, member)))
            return NULL;
        first = member;
    }
    return first;
}

/* The scalar type of what an access moves, or NULL. Functions for halves convert them from and to floats. */
static const char *moved_type(const SwtAccess *access)
{
    static const char *const integers[] = {[1] = "uchar", [2] = "ushort", [4] = "int", [8] = "long"};
    LLVMValueRef instruction = access->instruction;
    if (LLVMIsACallInst(instruction) && strstr(swt_callee_of(instruction).name, "_half"))
        return "half";
    LLVMValueRef value = access->is_store && LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMVoidTypeKind
                             ? LLVMGetOperand(instruction, 0)
                             : instruction;
    LLVMTypeRef type =
        swt_ir_kind(value) == LLVMVectorTypeKind ? LLVMGetElementType(LLVMTypeOf(value)) : LLVMTypeOf(value);
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        return LLVMGetTypeKind(type) == LLVMHalfTypeKind ? "half" : sole_real_type(type);
    return LLVMGetIntTypeWidth(type) <= 64 ? integers[LLVMGetIntTypeWidth(type) / 8] : NULL;
}

/* The type of all accesses through a parameter; bytes where there are none, and NULL where they differ. */
static const char *accessed_type(const SwtStudy *study, LLVMValueRef parameter)
{
    const char *found = NULL;
    for (guint index = 0; index < study->accesses->len; index++) {
        const SwtAccess *access = &g_array_index(study->accesses, SwtAccess, index);
        if (swt_access_address(access, study->typical).base != parameter)
            continue;
        const char *type = moved_type(access);
        if (!type || (found && !g_str_equal(found, type)))
            return NULL;
        found = type;
    }
    return found ?: "uchar";
}

static bool is_scattered(const SwtStudy *study, LLVMValueRef parameter)
{
    for (guint index = 0; index < study->accesses->len; index++) {
        const SwtAccess *access = &g_array_index(study->accesses, SwtAccess, index);
        SwtNumber address = swt_access_address(access, study->typical);
        if (access->is_store && address.base == parameter && (address.origins & SWT_FROM_OWN_DATA))
            return true;
    }
    return false;
}

bool swt_study_overflows(const SwtStudy *study)
{
    SWT_EACH_BLOCK(block, study->flow->function) {
        SWT_EACH_INSTRUCTION(product, block) {
            if (swt_ir_opcode(product) != LLVMMul || swt_ir_kind(product) != LLVMIntegerTypeKind ||
                LLVMGetIntTypeWidth(LLVMTypeOf(product)) != 32)
                continue;
            SwtNumber left = swt_item_evaluate(study->typical, LLVMGetOperand(product, 0)),
                      right = swt_item_evaluate(study->typical, LLVMGetOperand(product, 1));
            if (left.origins == SWT_FROM_LAUNCH && right.origins == SWT_FROM_LAUNCH &&
                (double)left.value * (double)right.value > G_MAXINT32)
                return true;
        }
    }
    return false;
}

static bool indexes_private_array(LLVMValueRef value)
{
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsACastInst(user)
                ? indexes_private_array(user)
                : LLVMIsAGetElementPtrInst(user) && LLVMIsAAllocaInst(LLVMGetOperand(user, 0)))
            return true;
    }
    return false;
}

cJSON *swt_study_signature(const SwtStudy *study)
{
    static const char *const spaces[] = {"private", "global", "constant", "local"};
    LLVMValueRef kernel = study->flow->function;
    g_autoptr(GPtrArray) names = swt_ir_metadata(kernel, "kernel_arg_name");
    g_autoptr(GPtrArray) types = swt_ir_metadata(kernel, "kernel_arg_base_type");
    g_autoptr(GPtrArray) qualifiers = swt_ir_metadata(kernel, "kernel_arg_type_qual");
    g_autoptr(GRegex) vector =
        g_regex_new(" __attribute__\\(\\(ext_vector_type\\((\\d+)\\)\\)\\)|\\*", 0, 0, NULL);
    g_autofree double *reaches = find_reaches(study);
    cJSON *parameters = cJSON_CreateArray();
    for (unsigned position = 0; position < LLVMCountParams(kernel); position++) {
        g_autofree char *name = metadata_text(names, position), *written = metadata_text(types, position);
        g_autofree char *qualifier = metadata_text(qualifiers, position);
        g_autofree char *type = g_regex_replace(vector, written, -1, 0, "\\1", 0, NULL);
        int space = swt_ir_space(LLVMGetParam(kernel, position));
        LLVMTypeRef element = element_type(kernel, position);
        cJSON *parameter = swt_json_append_object(parameters);
        swt_json_add_text(parameter, "name", name);
        swt_json_add_text(parameter, "type", type);
        swt_json_add_text(parameter, "space", spaces[CLAMP(space, SWT_SPACE_PRIVATE, SWT_SPACE_LOCAL)]);
        swt_json_add_number(parameter, "element_bytes",
                            element ? (double)LLVMABISizeOfType(swt_ir_layout(kernel), element) : 1);
        if (element && LLVMGetTypeKind(element) == LLVMStructTypeKind && sole_real_type(element))
            swt_json_add_text(parameter, "member_type", sole_real_type(element));
        bool is_bytes = space >= 0 && (g_str_equal(type, "char") || g_str_equal(type, "uchar"));
        const char *accessed = accessed_type(study, LLVMGetParam(kernel, position));
        if (g_str_equal(type, "void") || (is_bytes && g_strcmp0(accessed, "uchar") != 0))
            swt_json_add_text(parameter, "accessed_type", accessed);
        if (space < 0 && indexes_private_array(LLVMGetParam(kernel, position)))
            cJSON_AddTrueToObject(parameter, "indexes_private_array");
        if (space == SWT_SPACE_GLOBAL && is_scattered(study, LLVMGetParam(kernel, position)))
            cJSON_AddTrueToObject(parameter, "is_scattered");
        swt_json_add_number(parameter, "reach_bytes", reaches[position]);
        cJSON_AddBoolToObject(parameter, "is_read_only",
                              strstr(qualifier, "const") || attribute_of(kernel, position, "readonly") ||
                                  attribute_of(kernel, position, "readnone"));
    }
    return parameters;
}
