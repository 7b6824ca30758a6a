/* The plan of `apply` as the layer reads it, with counts of what became of it. The kernels are followed in
 * memory by all their launches, those by all their settings, and those by all their proofs. */
#pragma once

#include "capture/layer/shared.h"

enum { SWT_FLAGS_SIZE = 512 };

/* Followed by NAME=VALUE, a flag that gives a macro another value than the source or the application does.
 * Only the captured data speak for it. */
#define SWT_DEFINE_PREFIX "-DSWT_DEFINE_"

/* Why a launch ran as the application asked. */
typedef enum {
    SWT_RESTRAINT_OTHER_PROGRAM,
    SWT_RESTRAINT_OTHER_DEVICE,
    SWT_RESTRAINT_DROPPED,
    SWT_RESTRAINT_ARGUMENTS,
    SWT_RESTRAINT_ALIASED,
    SWT_RESTRAINT_UNPROVEN,
    SWT_RESTRAINT_NO_SETTING,
    SWT_RESTRAINT_BUILD_COST,
    SWT_RESTRAINT_REFUSED,
    SWT_RESTRAINT_COUNT,
} SwtRestraint;

typedef struct {
    size_t local[3]; /* as in an SwtNDRange */
    bool keeps_shape, sets_macros, is_rearranged;
    int64_t shown_group; /* swt_group_number of the one that its flags make the kernel see, or 0 */
    int64_t trims;       /* as base/premises.h has them */
    char flags[SWT_FLAGS_SIZE];
    double speedup;
    atomic_bool is_refused;
    _Atomic uint64_t known_launches, new_launches; /* by whether their sizes were tuned */
} SwtOrderedSetting;

typedef struct {
    SwtNDRange range;
    bool is_aliased;
    double time_ms;
    unsigned first_setting, setting_count; /* the best first */
} SwtOrderedLaunch;

typedef struct {
    char program[SWT_HASH_SIZE];
    char name[SWT_NAME_SIZE], device[SWT_NAME_SIZE], driver[SWT_NAME_SIZE];
    unsigned first_proof, proofs_length; /* in numbers, as an SwtPlannedKernel has them */
    unsigned first_launch, launch_count;
    bool is_vouched, is_dropped;
    _Atomic uint64_t restraints[SWT_RESTRAINT_COUNT];
} SwtOrderedKernel;

typedef struct {
    SwtShared shared;
    bool shapes_are_checked; /* the user trusts the captured data */
    bool always_builds;
    unsigned kernel_count, launch_count, setting_count;
    unsigned unjudged; /* launches whose gains are not used for want of a proof */
    SwtOrderedKernel kernels[];
} SwtOrders;

static inline SwtOrderedLaunch *swt_ordered_launches(SwtOrders *orders)
{
    return (SwtOrderedLaunch *)(orders->kernels + orders->kernel_count);
}

static inline SwtOrderedSetting *swt_ordered_settings(SwtOrders *orders)
{
    return (SwtOrderedSetting *)(swt_ordered_launches(orders) + orders->launch_count);
}

static inline int64_t *swt_ordered_proofs(SwtOrders *orders)
{
    return (int64_t *)(swt_ordered_settings(orders) + orders->setting_count);
}
