/* A workload with its inputs and settings, and the keys under which its results are stored. */
#pragma once

#include "base/error.h"
#include "swarmtune/workload_declaration.h"

/* The way of verifying is the workload's own, so it is one for all. */
#define SWT_WORKLOAD_METHOD "workload"

typedef struct {
    const SwtWorkload *workload;
    char *library;          /* the absolute path of its shared object; NULL for one that is built in */
    GStrv inputs, settings; /* the settings sorted */
    char *problem_key, *input_key, *input_label;
    char *data_key, *identity_key; /* of the files alone; and with the identity, once that is known */
} SwtWorkloadJob;

/* Hashes the workload and the inputs: the contents of those that are files, the text of the others. */
SwtWorkloadJob *swt_workload_job_new(const SwtWorkload *workload, const char *library,
                                     const char *const *inputs, const char *const *settings);
void swt_workload_job_free(SwtWorkloadJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtWorkloadJob, swt_workload_job_free)

/* Sets `identity_key`, where the workload's `features` hold an identity. */
void swt_workload_job_identify(SwtWorkloadJob *job, const GArray *features);

/* Loads the workload that a shared object exports. It stays loaded. */
const SwtWorkload *swt_workload_open(const char *library, GError **error);

/* For another process, which has the same `builtin` workloads, a NULL-terminated list. `copies`, unless NULL,
 * maps the job's files to those that stand for them there. */
GBytes *swt_workload_job_pack(const SwtWorkloadJob *job);
SwtWorkloadJob *swt_workload_job_unpack(GBytes *packed, const SwtWorkload *const *builtin, GHashTable *copies,
                                        GError **error);

/* Its shared object, and those of its inputs that are files. */
GStrv swt_workload_job_files(const SwtWorkloadJob *job);

/* The one of that name in a NULL-terminated list, or NULL. */
const SwtWorkload *swt_workload_named(const SwtWorkload *const *workloads, const char *name);

/* Fails when a file has changed since the keys were made. */
bool swt_workload_job_check(const SwtWorkloadJob *job, GError **error);
