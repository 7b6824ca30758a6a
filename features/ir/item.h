/* One work-item's way through a kernel, worked out without running it. Integers and addresses are computed
 * from its ids and the arguments; what comes from memory or from reals is a marked guess. Each loop stands
 * still at one iteration, so the cost does not grow with trip counts. */
#pragma once

#include "features/ir/flow.h"

typedef struct {
    gint64 global[3], local[3], offset[3];
    unsigned dimensions;
    const gint64 *arguments; /* one a parameter; read for the integers */
} SwtScenario;

/* What a number follows from. */
enum {
    SWT_FROM_LAUNCH = 1, /* sizes and scalar arguments */
    SWT_FROM_ITEM = 2,
    SWT_FROM_DATA = 4,     /* it is a guess */
    SWT_FROM_OWN_DATA = 8, /* a guess that differs between items */
};

typedef struct {
    gint64 value; /* sign-extended; a pointer's is its offset in bytes */
    unsigned origins;
    LLVMValueRef base; /* the parameter or variable that a pointer points into, or NULL */
} SwtNumber;

typedef struct {
    gint64 id[3];
    double phase;    /* how far its loops have come, from 0 to 1 */
    bool steps_once; /* innermost loops are one iteration further */
} SwtItemPosition;

typedef struct {
    double frequency;
    const SwtBlock *source; /* the predecessor that it is most often entered from; NULL until it is reached */
    double source_frequency;
} SwtVisit;

typedef struct {
    double entries;
    double rounds; /* how often its header runs for each entry */
    const SwtBlock *exit;
    unsigned origins; /* of what ends it; with SWT_FROM_DATA, `rounds` is assumed */
} SwtTrip;

typedef struct {
    const SwtFlow *flow;
    const SwtScenario *scenario;
    SwtItemPosition place;
    SwtVisit *visits; /* by block */
    SwtTrip *trips;   /* by loop */

    GHashTable *numbers;
    const SwtLoop *stepping; /* while its iterations are tried, its values are in `passing` */
    GHashTable *passing;
    unsigned depth;
} SwtItem;

/* walk.c */
SwtItem *swt_item_new(const SwtFlow *flow, const SwtScenario *scenario, SwtItemPosition place);
void swt_item_free(SwtItem *item);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtItem, swt_item_free)

/* trips.c: finds the loop's trip, and stops its variables at the item's phase. */
void swt_item_enter_loop(SwtItem *item, const SwtLoop *loop);

/* evaluate.c */
SwtNumber swt_item_evaluate(SwtItem *item, LLVMValueRef value);
void swt_item_assign(SwtItem *item, LLVMValueRef value, SwtNumber number);

/* What a function such as get_local_id gives the item with these ids; false for one that is not known. */
bool swt_scenario_answer(const SwtScenario *scenario, const gint64 ids[3], const char *name, guint64 axis,
                         SwtNumber *number);
gint64 swt_scenario_argument(const SwtScenario *scenario, LLVMValueRef parameter);

static inline gint64 swt_as_signed(guint64 bits, unsigned width)
{
    return (gint64)(bits << (64 - width)) >> (64 - width);
}

/* The result of an integer comparison for other operands. */
bool swt_comparison_holds(LLVMValueRef comparison, gint64 left, gint64 right);

/* What a block's branch or switch decides on; NULL where it has no choice. */
LLVMValueRef swt_block_condition(const SwtBlock *block);
