/* What is known of a kernel before its search starts. */
#pragma once

#include "tune/session.h"

/* An array of SwtPrior: the user's tables, the session's reusable trials from other searches, and the
 * database's results for other devices and inputs. */
GArray *swt_priors_gather(const SwtSession *session, const char *const *tables, GError **error);

/* Appends what the run itself has timed so far. */
void swt_priors_add_own(GArray *priors, const SwtSession *session);
