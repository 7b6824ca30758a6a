/* The results of launches that were captured in applications. */
#pragma once

#include "db/query.h"

/* A row for each subject whose method has the word that starts with `mark`, and for each
 * default configuration that it was run with, the newest first: `subject`, `kernel`, `device`, `driver`,
 * `input`, `method`, `problem_key`, `input_key`, `path`, `default_config`, and `depends_on_group_shape`,
 * which is null where that is not known.
 */
cJSON *swt_database_captured(SwtDatabase *database, const char *mark, bool takes_imported, GError **error);

typedef struct {
    gint64 subject;
    void *context; /* for its visitor */
} SwtSubjectVisit;

/* Visits the current results of many subjects, as of one moment, and in no order within each. */
bool swt_database_visit_subjects(SwtDatabase *database, const SwtSubjectVisit *subjects, size_t count,
                                 SwtResultVisitor visit, GError **error);
