/* swarmtune-analyse: reads the bitcode of an OpenCL program, and answers the request in its one argument.
 * features/analyser.c is the other side. It is a program of its own so that swarmtune needs no LLVM, and so
 * that this LLVM never meets a driver's in one process. */
#include "features/ir/shape.h"
#include "features/ir/study.h"

#include <llvm-c/BitReader.h>
#include <math.h>
#include <stdio.h>

static const cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static gint64 integer_at(const cJSON *list, unsigned index, gint64 otherwise)
{
    int64_t value = 0;
    const cJSON *item = cJSON_GetArrayItem(list, (int)index);
    return cJSON_IsNumber(item) && swt_json_integer(item, &value) ? value : otherwise;
}

/* What the request leaves out is assumed: `size` for each integer and each axis, in a usual work-group. */
static SwtScenario read_scenario(const cJSON *request, LLVMValueRef kernel, unsigned dimensions,
                                 gint64 *arguments)
{
    static const gint64 usual_sides[] = {64, 16, 4};
    gint64 size = (gint64)cJSON_GetNumberValue(member(request, "size"));
    g_autoptr(GPtrArray) required = swt_ir_metadata(kernel, "reqd_work_group_size");
    SwtScenario scenario = {.dimensions = cJSON_GetArraySize(member(request, "global")) ?: (int)dimensions,
                            .arguments = arguments};
    for (unsigned axis = 0; axis < 3; axis++) {
        bool is_used = axis < scenario.dimensions;
        gint64 side = is_used ? usual_sides[dimensions - 1] : 1;
        if (axis < required->len)
            side = LLVMConstIntGetSExtValue(required->pdata[axis]);
        scenario.local[axis] = MAX(integer_at(member(request, "local"), axis, side), 1);
        scenario.global[axis] =
            MAX(integer_at(member(request, "global"), axis, is_used ? size : 1), scenario.local[axis]);
    }
    for (unsigned position = 0; position < LLVMCountParams(kernel); position++)
        arguments[position] = integer_at(member(request, "arguments"), position, size);
    return scenario;
}

static void describe(const cJSON *request, LLVMValueRef kernel, SwtFeatures *features, cJSON *answer)
{
    g_autofree gint64 *arguments = g_new(gint64, LLVMCountParams(kernel));
    SwtScenario scenario =
        read_scenario(request, kernel, (unsigned)features->values[SWT_FEATURE_dimensions], arguments);
    g_autoptr(SwtStudy) study = swt_study_new(kernel, &scenario);
    swt_study_count(study, features);
    features->values[SWT_FEATURE_kernels] = 1;
    features->values[SWT_FEATURE_may_race] = swt_study_may_race(study);
    swt_json_add_text(answer, "name", swt_ir_name(kernel));
    cJSON_AddItemToObject(answer, "static", swt_features_json(features, SWT_KIND_STATIC));
    if (!cJSON_IsTrue(member(request, "signature")))
        return;
    cJSON_AddItemToObject(answer, "parameters", swt_study_signature(study));
    cJSON *group = cJSON_AddArrayToObject(answer, "group");
    for (unsigned axis = 0; axis < 3; axis++)
        cJSON_AddItemToArray(group, swt_json_number((double)scenario.local[axis]));
}

static const char *analyse(const cJSON *request, LLVMModuleRef module)
{
    const char *wanted = cJSON_GetStringValue(member(request, "kernel"));
    g_autoptr(cJSON) answer = cJSON_CreateObject();
    cJSON *names = cJSON_AddArrayToObject(answer, "names"),
          *descriptions = cJSON_AddArrayToObject(answer, "kernels");
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    SWT_EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function) || LLVMGetFunctionCallConv(function) != LLVMSPIRKERNELCallConv)
            continue;
        cJSON_AddItemToArray(names, cJSON_CreateString(swt_ir_name(function)));
        if (!wanted || g_str_equal(wanted, swt_ir_name(function)))
            g_ptr_array_add(kernels, function);
    }
    g_autofree SwtFeatures *features = g_new0(SwtFeatures, kernels->len);
    for (guint index = 0; index < kernels->len; index++)
        swt_shape_survey(kernels->pdata[index], &features[index]);
    const char *complaint = swt_ir_optimise(module, kernels);
    if (complaint)
        return complaint;
    for (guint index = 0; index < kernels->len; index++)
        describe(request, kernels->pdata[index], &features[index], swt_json_append_object(descriptions));
    swt_json_print(answer);
    return NULL;
}

int main(int count, char **words)
{
    g_autoptr(cJSON) request =
        count == 2 ? swt_json_parse(words[1], strlen(words[1]), "the request", NULL) : NULL;
    if (!cJSON_IsNumber(member(request, "size"))) {
        fputs("This is a part of swarmtune; see 'swarmtune features --help'.\n", stderr);
        return 2;
    }
    LLVMMemoryBufferRef bitcode = NULL;
    LLVMModuleRef module = NULL;
    char *unreadable = NULL;
    LLVMContextRef context = LLVMContextCreate();
    if (LLVMCreateMemoryBufferWithSTDIN(&bitcode, &unreadable) ||
        LLVMParseBitcodeInContext2(context, bitcode, &module)) {
        fprintf(stderr, "%s\n", unreadable ?: "the bitcode cannot be read");
        return 1;
    }
    LLVMDisposeMemoryBuffer(bitcode);
    const char *complaint = analyse(request, module);
    if (complaint)
        fprintf(stderr, "%s\n", complaint);
    LLVMContextDispose(context);
    return complaint != NULL;
}
