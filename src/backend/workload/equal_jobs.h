/* Which stored results are a job's. */
#pragma once

#include "backend/workload/job.h"
#include "db/database.h"

/* Gives the subject the key that all equal jobs have, unless results are stored under its own, which follows
 * the spelling of the settings. `job` may be NULL, for a problem file, and must outlive the subject. */
bool swt_subject_join_equals(SwtSubject *subject, const SwtWorkloadJob *job, SwtDatabase *database,
                             GError **error);
