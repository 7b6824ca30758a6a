/* Small conveniences over LLVM's C interface. */
#pragma once

#include "base/json.h"

#include <glib.h>
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stdbool.h>

/* Address spaces as clang numbers them for SPIR. */
enum { SWT_SPACE_PRIVATE, SWT_SPACE_GLOBAL, SWT_SPACE_CONSTANT, SWT_SPACE_LOCAL, SWT_SPACE_GENERIC };

#define SWT_EACH_FUNCTION(function, module)                              \
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; \
         (function) = LLVMGetNextFunction(function))
#define SWT_EACH_BLOCK(block, function)                                     \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; \
         (block) = LLVMGetNextBasicBlock(block))
#define SWT_EACH_INSTRUCTION(instruction, block)                                 \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction; \
         (instruction) = LLVMGetNextInstruction(instruction))

static inline const char *swt_ir_name(LLVMValueRef value)
{
    size_t length = 0;
    return LLVMGetValueName2(value, &length);
}

static inline LLVMTypeKind swt_ir_kind(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value));
}

/* Also a vector of them. */
static inline bool swt_ir_is_real(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeKind kind =
        LLVMGetTypeKind(swt_ir_kind(value) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type);
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

/* That of an instruction or a constant expression; 0 for any other value. */
static inline LLVMOpcode swt_ir_opcode(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

/* Whether it is a parameter or a variable. */
static inline bool swt_ir_is_root(LLVMValueRef value)
{
    return LLVMIsAArgument(value) || LLVMIsAGlobalVariable(value) || LLVMIsAAllocaInst(value);
}

static inline unsigned swt_ir_position(LLVMValueRef parameter)
{
    unsigned index = 0;
    while (LLVMGetParam(LLVMGetParamParent(parameter), index) != parameter)
        index++;
    return index;
}

/* The address space of a pointer; -1 for any other value. */
static inline int swt_ir_space(LLVMValueRef value)
{
    return swt_ir_kind(value) == LLVMPointerTypeKind ? (int)LLVMGetPointerAddressSpace(LLVMTypeOf(value))
                                                     : -1;
}

static inline LLVMTargetDataRef swt_ir_layout(LLVMValueRef function)
{
    return LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
}

/* The function with a body that an instruction calls, or NULL. */
static inline LLVMValueRef swt_ir_defined_callee(LLVMValueRef instruction)
{
    LLVMValueRef callee =
        LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
    return callee && !LLVMIsDeclaration(callee) ? callee : NULL;
}

static inline unsigned swt_ir_attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

/* The operands of a function's metadata of that name, as values: an empty array where it has none. */
GPtrArray *swt_ir_metadata(LLVMValueRef function, const char *name);

/* Gives `places` the instruction's "file:line" under `key`, unless it has that key or the place is not known.
 */
void swt_ir_note_place(cJSON *places, const char *key, LLVMValueRef instruction);

/* What an index of an address adds: a field's offset, or itself times a stride. */
typedef struct {
    guint64 offset, stride;
} SwtAddressStep;

/* For each operand from 1 in turn. `type` starts as the address's source element type. */
SwtAddressStep swt_ir_address_step(LLVMTargetDataRef layout, LLVMValueRef address, int position,
                                   LLVMTypeRef *type);

/* Inlines helpers into the kernels and cleans up as any compiler would, but vectorises nothing. If it
 * `unrolls`, short loops of a fixed length go. Only `kernels` are sure to remain. Returns NULL, or LLVM's
 * complaint. */
char *swt_ir_optimise(LLVMModuleRef module, const GPtrArray *kernels, bool unrolls);
