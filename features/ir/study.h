/* An optimised kernel with its memory accesses and a sample of its work-items. */
#pragma once

#include "base/feature_list.h"
#include "features/ir/item.h"

/* A load or a store, also one by vloadn, vstoren or a copy of a structure. Atomics are neither. */
typedef struct {
    LLVMValueRef instruction;
    const SwtBlock *block;
    LLVMValueRef pointer;
    LLVMValueRef index; /* NULL, or counts steps of `bytes` from the pointer */
    gint64 bytes;
    bool is_store;
} SwtAccess;

enum { SWT_SAMPLE_SIZE = 16 };

typedef struct {
    SwtFlow *flow;
    const SwtScenario *scenario;
    GArray *accesses; /* SwtAccess */

    SwtItem
        *sample[SWT_SAMPLE_SIZE]; /* spread evenly over the ids, the local ids and the loops' iterations */
    SwtItem *typical;             /* from the middle of the range, at its loops' first iterations */
    SwtItem *neighbours[3];       /* the typical item's, along each axis */
    SwtItem *later;               /* the typical item, an iteration later */
} SwtStudy;

SwtStudy *swt_study_new(LLVMValueRef kernel, const SwtScenario *scenario);
void swt_study_free(SwtStudy *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtStudy, swt_study_free)

SwtNumber swt_access_address(const SwtAccess *access, SwtItem *item);

/* How many bytes further than the typical item `other` accesses. */
gint64 swt_access_stride(const SwtStudy *study, const SwtAccess *access, SwtItem *other);

/* That of the variable or parameter behind a generic pointer; global where that is not known. */
int swt_access_space(const SwtStudy *study, const SwtAccess *access);

static inline bool swt_access_happens(const SwtAccess *access, const SwtItem *item)
{
    return item->visits[access->block->index].frequency > 0;
}

/* count.c: adds the counts, and the features of loops. */
void swt_study_count(const SwtStudy *study, SwtFeatures *features);

/* races.c: false only if no two items can meet where one of them stores, but to store the same constant.
 * It then sets `premises`, unless that is NULL, to the launches for which this holds. `suspect` becomes a
 * store that may race, or NULL. */
bool swt_study_may_race(const SwtStudy *study, char **premises, LLVMValueRef *suspect);

/* races.c: the trims (base/premises.h) of the scenario's padding that change nothing, whatever the arguments.
 * Only for a kernel that cannot race. */
gint64 swt_study_trims(const SwtStudy *study);

/* races.c: {"data_steer": whether loaded numbers may give an address or end a loop, "reals_steer": the same
 * of reals, "scatters_sums": whether items add without atomics to local memory at places that data choose}.
 */
cJSON *swt_study_data_use(const SwtStudy *study);

/* barriers.c: true only if an item certainly reads local memory that another writes with no barrier between.
 */
bool swt_study_lacks_barrier(const SwtStudy *study);

/* updates.c: {"reads_back": whether it may load global memory that it stores to, "lost": the positions of
 * parameters in which two items certainly accumulate onto one element without atomics}. */
cJSON *swt_study_updates(const SwtStudy *study);

/* grid.c: changes a scenario with `size` items along each axis to the launch that the kernel seems to expect.
 * Returns for each axis its "kind" (features/grid.h), its "items", the "tile" of indexes that a group answers
 * for, and the "most_side" that the kernel's local arrays allow, or 0. */
cJSON *swt_grid_fit(LLVMValueRef kernel, SwtScenario *scenario, gint64 size);

/* grid.c: counts misaligned accesses, and stores whose strides make different items meet. */
unsigned swt_study_count_misfits(const SwtStudy *study);

/* signature.c: whether a product of the scenario's sizes and arguments is too large for its int. */
bool swt_study_overflows(const SwtStudy *study);

/* signature.c: the parameters, and how far into each buffer the launch reaches. */
cJSON *swt_study_signature(const SwtStudy *study);
