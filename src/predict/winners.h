/* The best stored configuration for each value of a parameter. */
#pragma once

#include "results/question.h"

/* Takes over rows of swt_database_best, and gives such a row for each value that works in each of them, under
 * its objectives and limits. Fails where none has the parameter. */
cJSON *swt_winners_per_value(const SwtQuestion *question, cJSON *best_rows, const char *parameter,
                             GError **error);
