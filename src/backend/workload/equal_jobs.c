#include "backend/workload/equal_jobs.h"

bool swt_subject_join_equals(SwtSubject *subject, const SwtWorkloadJob *job, SwtDatabase *database,
                             GError **error)
{
    if (!job || !job->identity_key)
        return true;
    g_autoptr(GArray) known = swt_database_known(database, subject, NULL, error);
    if (known && known->len == 0)
        subject->input_key = job->identity_key;
    return known;
}
