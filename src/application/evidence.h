/* What the database knows of captured launches, as plain records. */
#pragma once

#include "application/plan.h"

typedef struct {
    size_t local[3];
    char *options;
    SwtFlagLevel flags; /* the least that offers `options` */
    SwtStatus status;
    SwtStage stage;
    double time_ms;
} SwtTried;

typedef struct {
    char *program, *kernel, *device, *driver;
    char *identity;   /* equal for the launches of one kernel on one device */
    bool is_proven;   /* free of its work-group's shape, by static analysis */
    bool has_aliases; /* then the analysis says nothing of this launch */
    bool is_loosened; /* its outputs were compared within a tolerance */
    unsigned dimensions;
    size_t global[3];
    GArray *tried;            /* SwtTried */
    const SwtTried *original; /* the one with the application's own settings */
} SwtEvidence;

/* An array of SwtEvidence that frees them, the newest first, for the launches whose own settings were tried.
 */
GPtrArray *swt_evidence_read(SwtDatabase *database, GError **error);
