/* What the analysis has proven of a captured launch on one device. It is a row of `features`. */
#pragma once

#include "db/database.h"

typedef struct {
    char *premises;     /* as base/premises.h has them, in decimal; NULL where nothing is proven */
    char *environment;  /* swt_build_environment of the process that asked the driver, in decimal */
    bool rounds_freely; /* reals may yet be rounded differently in another work-group */
    bool reads_group;   /* the kernel must see the ids and sizes of the application's work-group */
    bool is_stored;     /* the launch has been judged */
    gint64 trims;       /* those of base/premises.h that change nothing */
    bool is_settled;    /* `restrict` and unrolling leave its results as they are */
} SwtProof;

void swt_proof_clear(SwtProof *proof);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SwtProof, swt_proof_clear)

/* The subject's `kernel_name` and `method_key` are not read. */
bool swt_database_put_proof(SwtDatabase *database, const SwtSubject *subject, const SwtProof *proof,
                            GError **error);
bool swt_database_get_proof(SwtDatabase *database, const SwtSubject *subject, SwtProof *proof,
                            GError **error);

/* An application's kernel on a device, under options of `apply`. */
typedef struct {
    const char *program, *kernel, *device, *driver, *mode;
} SwtKernelInMode;

/* Whether whole runs have shown that its settings are not to be used. That too is a row of `features`. */
bool swt_database_put_dropped(SwtDatabase *database, const SwtKernelInMode *key, bool is_dropped,
                              GError **error);
bool swt_database_get_dropped(SwtDatabase *database, const SwtKernelInMode *key, bool *is_dropped,
                              GError **error);
