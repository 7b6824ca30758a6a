/* swarmtune-analyse: reads the bitcode of an OpenCL program, and answers requests about its kernels.
 * features/analyser.c makes them. It is a program of its own so that swarmtune needs no LLVM, and so that
 * this LLVM never meets a driver's in one process. */
#include "features/ir/arithmetic.h"
#include "features/ir/rounding.h"
#include "features/ir/shape.h"
#include "features/ir/study.h"
#include "features/protocol.h"

#include <llvm-c/BitReader.h>
#include <math.h>
#include <stdio.h>

typedef struct {
    cJSON *names;         /* of all kernels */
    GPtrArray *kernels;   /* those that the first request asks for, optimised */
    SwtFeatures *surveys; /* theirs, from before that */
    cJSON *places;        /* likewise */
    bool calls_kernels;   /* then it may pass them pointers that overlap */
} Program;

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
        scenario.offset[axis] = integer_at(member(request, "offset"), axis, 0);
        scenario.global[axis] =
            MAX(integer_at(member(request, "global"), axis, is_used ? size : 1), scenario.local[axis]);
    }
    for (unsigned position = 0; position < LLVMCountParams(kernel); position++)
        arguments[position] = integer_at(member(request, "arguments"), position, size);
    return scenario;
}

static bool is_tied_to_group(const SwtFeatures *survey)
{
    for (size_t reason = SWT_FIRST_SHAPE_REASON; reason < SWT_FEATURE_may_race; reason++)
        if (survey->values[reason] != 0)
            return true;
    return false;
}

static void describe(const cJSON *request, const Program *program, guint index, cJSON *answer)
{
    LLVMValueRef kernel = program->kernels->pdata[index];
    SwtFeatures survey = program->surveys[index];
    cJSON *places = cJSON_GetArrayItem(program->places, (int)index);
    SwtFeatures *features = &survey;
    g_autofree gint64 *arguments = g_new(gint64, LLVMCountParams(kernel));
    SwtScenario scenario =
        read_scenario(request, kernel, (unsigned)features->values[SWT_FEATURE_dimensions], arguments);
    bool fits_grid = cJSON_IsTrue(member(request, "fits_grid"));
    if (fits_grid)
        cJSON_AddItemToObject(
            answer, "axes",
            swt_grid_fit(kernel, &scenario, (gint64)cJSON_GetNumberValue(member(request, "size"))));
    g_autoptr(SwtStudy) study = swt_study_new(kernel, &scenario);
    if (fits_grid)
        swt_json_add_number(answer, "misfits", swt_study_count_misfits(study));
    swt_study_count(study, features);
    features->values[SWT_FEATURE_kernels] = 1;
    bool wants_signature = cJSON_IsTrue(member(request, "signature"));
    g_autofree char *premises = NULL;
    char **wanted = cJSON_IsTrue(member(request, "premises")) ? &premises : NULL;
    LLVMValueRef suspect = NULL;
    features->values[SWT_FEATURE_may_race] =
        wants_signature || is_tied_to_group(features) ? NAN : swt_study_may_race(study, wanted, &suspect);
    swt_ir_note_place(places, swt_feature_names[SWT_FEATURE_may_race], suspect);
    if (premises) {
        swt_json_add_text(answer, "premises", premises);
        swt_json_add_number(answer, "trims", (double)swt_study_trims(study));
        bool is_relaxed = cJSON_IsTrue(member(request, "relaxed"));
        cJSON_AddBoolToObject(
            answer, "is_settled",
            !program->calls_kernels &&
                swt_arithmetic_is_settled(kernel, is_relaxed, cJSON_IsTrue(member(request, "processor"))));
        LLVMValueRef rounding = swt_rounds_freely(kernel, is_relaxed);
        cJSON_AddBoolToObject(answer, "rounds_freely", rounding != NULL);
        swt_ir_note_place(places, "rounds_freely", rounding);
    }
    if (wanted) {
        cJSON_AddItemReferenceToObject(answer, "places", places);
        cJSON_AddBoolToObject(answer, "folds_reals", swt_group_folds_reals(kernel, scenario.local));
    }
    swt_json_add_text(answer, "name", swt_ir_name(kernel));
    cJSON_AddItemToObject(answer, "static", swt_features_json(features, SWT_KIND_STATIC));
    if (!wants_signature)
        return;
    cJSON_AddItemToObject(answer, "data_use", swt_study_data_use(study));
    cJSON_AddBoolToObject(answer, "lacks_barrier", swt_study_lacks_barrier(study));
    cJSON_AddBoolToObject(answer, "overflows", swt_study_overflows(study));
    cJSON_AddItemToObject(answer, "updates", swt_study_updates(study));
    cJSON_AddItemToObject(answer, "parameters", swt_study_signature(study));
    cJSON *group = cJSON_AddArrayToObject(answer, "group");
    for (unsigned axis = 0; axis < 3; axis++)
        cJSON_AddItemToArray(group, swt_json_number((double)scenario.local[axis]));
}

static bool is_wanted(const cJSON *request, LLVMValueRef kernel)
{
    const char *wanted = cJSON_GetStringValue(member(request, "kernel"));
    return !wanted || g_str_equal(wanted, swt_ir_name(kernel));
}

G_NORETURN static void give_up(const char *cause)
{
    fprintf(stderr, "%s\n", cause);
    _exit(EXIT_FAILURE);
}

static Program prepare(const cJSON *request, LLVMModuleRef module)
{
    Program program = {cJSON_CreateArray(), g_ptr_array_new(), NULL, cJSON_CreateArray(), false};
    SWT_EACH_FUNCTION(function, module) {
        g_autoptr(GPtrArray) kernel_types = swt_ir_metadata(function, "kernel_arg_type");
        program.calls_kernels |= kernel_types->len > 0 && LLVMGetFirstUse(function);
        if (LLVMIsDeclaration(function) || LLVMGetFunctionCallConv(function) != LLVMSPIRKERNELCallConv)
            continue;
        cJSON_AddItemToArray(program.names, cJSON_CreateString(swt_ir_name(function)));
        if (is_wanted(request, function))
            g_ptr_array_add(program.kernels, function);
    }
    program.surveys = g_new0(SwtFeatures, program.kernels->len);
    for (guint index = 0; index < program.kernels->len; index++)
        swt_shape_survey(program.kernels->pdata[index], &program.surveys[index],
                         swt_json_append_object(program.places));
    const char *complaint =
        swt_ir_optimise(module, program.kernels, cJSON_IsTrue(member(request, "unrolls")));
    if (complaint)
        give_up(complaint);
    return program;
}

static void answer_request(const cJSON *request, const Program *program)
{
    g_autoptr(cJSON) answer = cJSON_CreateObject();
    cJSON_AddItemReferenceToObject(answer, "names", program->names);
    cJSON *descriptions = cJSON_AddArrayToObject(answer, "kernels");
    for (guint index = 0; index < program->kernels->len; index++)
        if (is_wanted(request, program->kernels->pdata[index]))
            describe(request, program, index, swt_json_append_object(descriptions));
    swt_json_print(answer);
    fflush(stdout);
}

/* Bitcode is a magic word, then blocks that each start with a word of ids and one of their length. The string
 * table is the last. Stopping there saves the 4 ms that clang takes to end and close the pipe. */
static GArray *read_bitcode(FILE *stream)
{
    enum { STRING_TABLE_BLOCK = 23 };
    GArray *words = g_array_new(false, false, sizeof(guint32));
    for (guint32 wanted = 3, block = 0;;) {
        g_array_set_size(words, words->len + wanted);
        guint32 *end = &g_array_index(words, guint32, words->len);
        if (fread(end - wanted, sizeof *end, wanted, stream) != wanted)
            give_up("the bitcode is cut short");
        if (block == STRING_TABLE_BLOCK)
            return words;
        block = (GUINT32_FROM_LE(end[-2]) >> 2) & G_MAXUINT8;
        wanted = GUINT32_FROM_LE(end[-1]) + (block == STRING_TABLE_BLOCK ? 0 : 2);
    }
}

static cJSON *read_request(void)
{
    g_autofree char *line = NULL;
    size_t capacity = 0;
    ssize_t length = getline(&line, &capacity, stdin);
    return length > 0 ? swt_json_parse(line, length, "the request", NULL) : NULL;
}

int main(int count, char **words)
{
    FILE *stream =
        count == 2 && g_str_equal(words[1], SWT_ANALYSER_WORD) ? fdopen(SWT_BITCODE_DESCRIPTOR, "r") : NULL;
    if (!stream) {
        fputs("This is a part of swarmtune; see 'swarmtune features --help'.\n", stderr);
        return 2;
    }
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = NULL;
    GArray *bitcode = read_bitcode(stream);
    if (LLVMParseBitcodeInContext2(
            context,
            LLVMCreateMemoryBufferWithMemoryRange(bitcode->data, bitcode->len * sizeof(guint32), "", false),
            &module))
        give_up("the bitcode cannot be read");
    Program program = {0};
    for (cJSON *request = NULL; (request = read_request()); cJSON_Delete(request)) {
        program = program.kernels ? program : prepare(request, module);
        answer_request(request, &program);
    }
    _exit(EXIT_SUCCESS); /* without LLVM's destructors, which the caller would wait for */
}
