/* What `apply` may change in applications: the stored settings of captured kernels that a mode allows. */
#pragma once

#include "db/proofs.h"
#include "problem/flags.h"

/* A captured problem's parameters for the work-group, with X, Y or Z appended. All others are build flags, or
 * macros that a user has added. */
#define SWT_GROUP_PARAMETER "SWT_GROUP_"

/* Likewise, where a global size looks padded: the position of the argument to trim it to, or -1. */
#define SWT_TRIM_PARAMETER "SWT_TRIM_"

/* Whether a time is clearly below another that was measured beside it. False with a NAN. */
bool swt_time_gains(double time_ms, double other_ms);

/* Whether a time gains on the application's own beyond noise: their confidence intervals must lie apart too.
 * An end that is NAN counts as its time, and a time from the search gets a margin for luck. */
bool swt_gain_is_clear(SwtStage stage, double time_ms, double high_ms, double own_ms, double own_low_ms);

typedef enum {
    SWT_SHAPES_PROVEN,  /* a work-group changes only where static analysis shows that it cannot matter */
    SWT_SHAPES_CHECKED, /* also where the captured outputs were right */
} SwtShapeLevel;

/* Reads --shapes; NULL is the default. */
bool swt_shapes_parse(const char *text, SwtShapeLevel *level, GError **error);

typedef struct {
    SwtShapeLevel shapes;
    SwtFlagLevel flags;
    GStrv vouched; /* the kernels whose results, says the user, never depend on the work-group; or NULL */
} SwtPlanMode;

typedef struct {
    size_t local[3]; /* 0 beyond the launch's dimensions, and all 0 for the driver's choice */
    char *options;   /* to add to the application's own; often "" */
    double speedup;  /* over the application's choice */
    gint64 trims;    /* as base/premises.h has them */
} SwtPlannedSetting;

typedef struct {
    unsigned dimensions;
    size_t global[3], local[3]; /* the application's */
    double time_ms;             /* with those */
    bool has_aliases;           /* its arguments overlapped */
    bool sets_macros;           /* so do all its settings */
    GArray *settings;           /* SwtPlannedSetting, the best first; only gains, so it may be empty */
} SwtPlannedLaunch;

typedef struct {
    char *program, *kernel, *device, *driver;
    /* Unless it is NULL: int64_t, for each proof its head and then its premises. Where
     * one of them holds and no arguments overlap, the results cannot depend on the work-group. Elsewhere a
     * setting has another work-group than the application's only for its very launch, and if those are
     * checked. */
    GArray *proofs;
    GArray *launches; /* SwtPlannedLaunch */
    bool is_vouched;
    bool is_dropped; /* by `prove`, in this mode */
} SwtPlannedKernel;

/* Where that is stored. It borrows the texts. */
SwtKernelInMode swt_planned_key(const SwtPlannedKernel *kernel, SwtPlanMode mode);

/* An array of SwtPlannedKernel that frees them, with each kernel that has a gain under the objectives and
 * limits that it was tuned for; where its own settings break a limit, all that keep them gain. A setting that
 * failed on any of a kernel's captured launches is left out of all. So is a kernel whose own settings do not
 * repeat its captured outputs. `unjudged` counts the launches that only lack a proof for their device. */
GPtrArray *swt_application_plan(SwtDatabase *database, SwtPlanMode mode, unsigned *unjudged, GError **error);
