#include "features/ir/ir.h"

#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>

/* A larger helper stays a call, so that calls nested many levels deep cannot multiply without bound. */
enum { MAX_INLINED_INSTRUCTIONS = 100000 };

/* From version 18, a pipeline given as text aborts unless one round of instcombine finds everything. */
#if LLVM_VERSION_MAJOR >= 18
#define COMBINE "instcombine<no-verify-fixpoint>"
#else
#define COMBINE "instcombine"
#endif

static const char passes[] =
    "globaldce,function(sroa),always-inline,globaldce,function(sroa,early-cse<memssa>,simplifycfg," COMBINE
    ",loop-mssa(loop-rotate,licm),early-cse<memssa>," COMBINE
    ",adce,simplifycfg,loop-simplify),function-attrs";

static const char unrolling_passes[] =
    "function(loop(loop-unroll-full),sroa,early-cse<memssa>," COMBINE ",adce,simplifycfg,loop-simplify)";

GPtrArray *swt_ir_metadata(LLVMValueRef function, const char *name)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    unsigned kind = LLVMGetMDKindIDInContext(context, name, strlen(name));
    GPtrArray *operands = g_ptr_array_new();
    size_t count = 0;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);
    for (unsigned index = 0; index < count; index++) {
        if (LLVMValueMetadataEntriesGetKind(entries, index) != kind)
            continue;
        LLVMValueRef node = LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, index));
        g_ptr_array_set_size(operands, (int)LLVMGetMDNodeNumOperands(node));
        LLVMGetMDNodeOperands(node, (LLVMValueRef *)operands->pdata);
    }
    LLVMDisposeValueMetadataEntries(entries);
    return operands;
}

void swt_ir_note_place(cJSON *places, const char *key, LLVMValueRef instruction)
{
    unsigned length = 0, line = instruction ? LLVMGetDebugLocLine(instruction) : 0;
    if (!line || cJSON_HasObjectItem(places, key))
        return;
    const char *file = LLVMGetDebugLocFilename(instruction, &length);
    g_autofree char *place = g_strdup_printf("%.*s:%u", (int)length, file, line);
    swt_json_add_text(places, key, place);
}

SwtAddressStep swt_ir_address_step(LLVMTargetDataRef layout, LLVMValueRef address, int position,
                                   LLVMTypeRef *type)
{
    LLVMTypeRef whole = *type;
    if (position > 1 && LLVMGetTypeKind(whole) == LLVMStructTypeKind) {
        unsigned field = (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(address, position));
        *type = LLVMStructGetTypeAtIndex(whole, field);
        return (SwtAddressStep){.offset = LLVMOffsetOfElement(layout, whole, field)};
    }
    *type = position > 1 ? LLVMGetElementType(whole) : whole;
    return (SwtAddressStep){.stride = LLVMABISizeOfType(layout, *type)};
}

/* The instructions of a function once its callees are inlined; 1, its call, for one that is not inlined. */
static size_t mark_for_inlining(LLVMValueRef function, GHashTable *sizes)
{
    size_t size = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, function));
    if (size)
        return size;
    g_hash_table_insert(sizes, function,
                        GSIZE_TO_POINTER(MAX_INLINED_INSTRUCTIONS)); /* in case it recurses */
    SWT_EACH_BLOCK(block, function) {
        SWT_EACH_INSTRUCTION(instruction, block) {
            LLVMValueRef callee = swt_ir_defined_callee(instruction);
            size += callee ? mark_for_inlining(callee, sizes) : 1;
        }
    }
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, swt_ir_attribute_kind("optnone"));
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, swt_ir_attribute_kind("noinline"));
    unsigned always = swt_ir_attribute_kind("alwaysinline");
    bool is_inlined = size < MAX_INLINED_INSTRUCTIONS;
    if (is_inlined)
        LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                LLVMCreateEnumAttribute(LLVMGetTypeContext(LLVMTypeOf(function)), always, 0));
    else
        LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, always);
    size = is_inlined ? size : 1;
    g_hash_table_insert(sizes, function, GSIZE_TO_POINTER(size));
    return size;
}

char *swt_ir_optimise(LLVMModuleRef module, const GPtrArray *kernels, bool unrolls)
{
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
    SWT_EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function))
            continue;
        mark_for_inlining(function, sizes);
        LLVMSetLinkage(function, LLVMInternalLinkage);
    }
    for (guint index = 0; index < kernels->len; index++)
        LLVMSetLinkage(kernels->pdata[index], LLVMExternalLinkage);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef failure = LLVMRunPasses(module, passes, NULL, options);
    if (!failure && unrolls) {
        LLVMParseCommandLineOptions(2, (const char *const[]){"", "-unroll-threshold=2000"}, NULL);
        failure = LLVMRunPasses(module, unrolling_passes, NULL, options);
    }
    LLVMDisposePassBuilderOptions(options);
    return failure ? LLVMGetErrorMessage(failure) : NULL;
}
