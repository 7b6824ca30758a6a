/* The analyser reads OpenCL, so CUDA is rewritten as C++ for OpenCL. That covers kernels that use
 * only common built-in functions. It serves features and drafts, and proves nothing. */
#pragma once

#include "features/analyser.h"

/* As swt_analyse, for a CUDA source. */
cJSON *swt_analyse_cuda(const SwtAnalysis *analysis, GError **error);
