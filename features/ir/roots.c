#include "features/ir/roots.h"

GPtrArray *swt_roots_of(LLVMValueRef pointer)
{
    GPtrArray *roots = g_ptr_array_new();
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(pending, pointer);
    while (pending->len > 0) {
        LLVMValueRef value = g_ptr_array_steal_index(pending, pending->len - 1);
        if (!g_hash_table_add(seen, value))
            continue;
        LLVMOpcode opcode = swt_ir_opcode(value);
        if (opcode == LLVMGetElementPtr || opcode == LLVMBitCast || opcode == LLVMAddrSpaceCast ||
            opcode == LLVMFreeze)
            g_ptr_array_add(pending, LLVMGetOperand(value, 0));
        else if (opcode == LLVMPHI || opcode == LLVMSelect)
            for (int index = opcode == LLVMSelect; index < LLVMGetNumOperands(value); index++)
                g_ptr_array_add(pending, LLVMGetOperand(value, index));
        else if (!LLVMIsNull(value) && !LLVMIsUndef(value))
            g_ptr_array_add(roots, swt_ir_is_root(value) ? value : NULL);
    }
    return roots;
}

LLVMValueRef swt_root_of(LLVMValueRef pointer)
{
    g_autoptr(GPtrArray) roots = swt_roots_of(pointer);
    return roots->len == 1 ? roots->pdata[0] : NULL;
}
