/* Noticing that the baseline, not the rest, may be the odd one out. */
#pragma once

#include "tune/session.h"

/* Where many wrong configurations agree with each other: a paragraph that says so, and names the parameter
 * that divides them from the right ones. Otherwise NULL. */
char *swt_disagreement_describe(const SwtSession *session);
