/* A kernel's signature read from its tokens, for `init` where there is no LLVM. */
#pragma once

#include "features/analyser.h"
#include "problem/source/words.h"

/* Answers as swt_analyse does with a signature, but with only the static features that `init` reads, and a
 * guess at each buffer's reach. It follows no conditional, and only typedefs and macros of one word. */
cJSON *swt_outline(const SwtAnalysis *analysis, GError **error);

/* Complaints, in clang's words, about the names in upper case that nothing declares. */
char *swt_outline_complaints(const SwtAnalysis *analysis);
