/* What is tuned: a T1 problem or a workload. The tuning loop sees either as a problem. */
#pragma once

#include "backend/workload/job.h"
#include "backend/workload/plan.h"
#include "db/database.h"
#include "db/identity.h"
#include "measure/pool.h"

typedef struct {
    SwtProblem *problem;      /* a workload's has no arguments, and no space until it is opened */
    SwtWorkloadJob *workload; /* or NULL */
    SwtPlan *plan;
    bool is_callers;      /* the library's caller runs it, so there is only a space */
    SwtIdentity identity; /* once it is opened */
} SwtTarget;

/* `name` is a built-in workload's, a shared object's (it ends in .so) or a T1 file's. `size` is for a T1
 * problem; `input`, files separated by commas, and `settings` are for a workload. Each may be NULL. */
typedef struct {
    const char *name, *size, *input;
    const char *const *settings;
    SwtMemoryFiles *memory; /* holds the T1 file `name` and its files, in place of the disk; or NULL */
} SwtTargetWords;

bool swt_target_is_workload(const char *name);

/* Whether `name` means a folder of captured problems. A built-in workload's name never does. */
bool swt_target_is_folder(const char *name);

SwtTarget *swt_target_load(const SwtTargetWords *words, GError **error);
void swt_target_free(SwtTarget *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtTarget, swt_target_free)

/* The evaluator for it on one device of this process. */
SwtEvaluator *swt_target_evaluator(const SwtTarget *target, SwtSurroundings surroundings, GError **error);

/* Completes the space with the device's flags; for a workload, a worker reads the input first. */
bool swt_target_open(SwtTarget *target, SwtEvaluator *evaluator, const SwtDeviceInfo *device,
                     SwtFlagLevel flags, GError **error);

/* The target as workers get it. */
GBytes *swt_target_pack(const SwtTarget *target);

/* The files that a packed target reads: a problem's data, or a workload's shared object and inputs. */
GStrv swt_target_files(const SwtTarget *target);

/* A target that was packed before it was opened. `copies` maps its files to those that stand for them here.
 */
SwtTarget *swt_target_unpack(GBytes *packed, bool is_workload, GHashTable *copies, GError **error);

/* Whether its launches are another program's, a workload's or a captured application's. They have no other
 * sizes, and their races are that program's own. */
static inline bool swt_target_launches_are_given(const SwtTarget *target)
{
    return !target->problem->has_launch_sizes || target->problem->commands ||
           target->problem->captured.program;
}
