/* The analyser reads OpenCL, so CUDA is rewritten as C++ for OpenCL. That covers kernels that use
 * only common built-in functions. It serves features and drafts, and proves nothing. */
#pragma once

#include "features/analyser.h"

/* As swt_analyse, for a CUDA source. */
cJSON *swt_analyse_cuda(const SwtAnalysis *analysis, GError **error);

/* A message about the first buffer that is smaller than what the start configuration seems to reach, or NULL.
 * Guard zones show only writes, and the analyser judges by a sample of threads, so this is a warning. */
char *swt_cuda_find_short_buffer(const SwtProblem *problem);
