/* What the database knows of captured launches, as plain records. */
#pragma once

#include "base/feature_list.h"
#include "capture/plan.h"

#define SWT_TRAINING_PROGRAM "0000000000000000" /* in place of a hash, for swarmtune's training kernels */

typedef struct {
    size_t local[3];
    gint64 trims;
    char *options;
    SwtFlagLevel flags; /* the least that offers `options` */
    bool sets_macros;   /* among the options are parameters that a user has added */
    SwtStatus status;
    SwtStage stage;
    double time_ms;
    double low_ms, high_ms; /* its confidence interval, or NAN */
    /* By the search that tuned the launch: */
    bool meets_goal; /* it works, keeps the limits, and has what the objectives need */
    double cost;     /* as SwtStoredTrial has it; 0 where the objective is time */
} SwtTried;

/* An array of SwtTried that frees them. */
GArray *swt_tried_array_new(void);

/* Appends the settings of a configuration's key, and returns them. NULL where `apply` could not set them, and
 * unless they set macros just if `sets_macros` says so. */
SwtTried *swt_tried_append(GArray *array, const char *config, bool sets_macros);

typedef struct {
    char *program, *kernel, *device, *driver;
    char *identity;      /* equal for the launches of one kernel on one device */
    bool is_proven;      /* free of its work-group's shape, by static analysis */
    GArray *premises;    /* int64_t, of that proof; NULL if it was read for learning */
    bool reads_group;    /* the proof holds only if it sees the ids and sizes of its own work-group */
    gint64 trims;        /* those that it allows */
    guint64 environment; /* swt_build_environment, as the proof had it */
    bool is_judged;      /* the analysis has seen it, and it was launched as `apply` would */
    bool awaits_proof;   /* it was found free once, but not for this device or by a proof that names its
                            premises */
    bool has_aliases;    /* then the analysis says nothing of this launch */
    bool is_loosened;    /* its outputs were compared within a tolerance */
    unsigned dimensions;
    size_t global[3];
    GArray *tried;            /* SwtTried */
    const SwtTried *original; /* the one with the application's own settings */
    double least_own_ms;      /* of all times that it ever had */
    char *path;               /* of the problem's file */
    SwtFeatures *features;    /* of `original`; NULL unless it was read for learning */
} SwtStoredLaunch;

/* An array of SwtStoredLaunch that frees them, the newest first, for the launches whose own settings were
 * tried. For learning, they come with their features, and the training kernels and imported results are among
 * them. */
GPtrArray *swt_stored_launches_read(SwtDatabase *database, bool for_learning, GError **error);
