/* A function's blocks and loops, for which LLVM's C interface has no analysis. */
#pragma once

#include "features/ir/ir.h"

typedef struct SwtLoop SwtLoop;

typedef struct SwtBlock {
    LLVMBasicBlockRef code;
    guint index; /* in reverse post-order: only a loop's edge back to its header leads to no higher one */
    GPtrArray *predecessors;
    const struct SwtBlock *dominator; /* the nearest; NULL for the entry */
    SwtLoop *loop;                    /* the innermost that holds it, or NULL */
} SwtBlock;

/* A condition that ends a loop once it has the value `leaves_if`. */
typedef struct {
    const SwtBlock *block;
    LLVMValueRef condition;
    bool leaves_if;
} SwtExitTest;

struct SwtLoop {
    const SwtBlock *header;
    SwtLoop *parent;
    guint index, depth;
    bool is_innermost;
    GArray *tests;             /* SwtExitTest */
    const SwtBlock *last_exit; /* of the blocks that can leave it; NULL where it never ends */
};

typedef struct {
    LLVMValueRef function;
    GPtrArray *blocks; /* those that can be reached, by index */
    GPtrArray *loops;  /* outer ones first */
    GHashTable *by_code;
    bool is_reducible; /* loops are entered only by their headers; otherwise the dominators are wrong */
} SwtFlow;

SwtFlow *swt_flow_new(LLVMValueRef function);
void swt_flow_free(SwtFlow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtFlow, swt_flow_free)

/* NULL for a block that cannot be reached. */
SwtBlock *swt_flow_block(const SwtFlow *flow, LLVMBasicBlockRef code);

unsigned swt_block_successor_count(const SwtBlock *block);
SwtBlock *swt_block_successor(const SwtFlow *flow, const SwtBlock *block, unsigned index);

bool swt_block_dominates(const SwtBlock *block, const SwtBlock *other);
bool swt_loop_holds(const SwtLoop *loop, const SwtBlock *block);
