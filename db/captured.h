/* The results of launches that were captured in applications. */
#pragma once

#include "db/query.h"

/* A row for each subject whose method has the word that starts with `mark`, and for each
 * default configuration that it was run with, the newest first: `subject`, `kernel`, `device`, `driver`,
 * `input`, `method`, `problem_id`, `problem_key`, `input_key`, `path`, `default_config`, its `least_own_ms`,
 * and `depends_on_group_shape`, which is null where that is not known.
 */
cJSON *swt_database_captured(SwtDatabase *database, const char *mark, bool takes_imported, GError **error);

/* The current results of such a row, as SwtStoredTrial in no order, and its goal as swt_database_goal has it.
 */
GArray *swt_database_captured_trials(SwtDatabase *database, const cJSON *launch, SwtStoredGoal *goal,
                                     GError **error);
