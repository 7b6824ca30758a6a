/* What a kernel uses that ties it to its work-group. */
#pragma once

#include "base/feature_list.h"
#include "features/ir/ir.h"

/* Sets the reasons that the code shows, `dimensions` and `local_array_bytes`. Give it the kernel before any
 * optimisation, which may drop what another compiler keeps. It follows every call. `places` gets "FILE:LINE"
 * under the name of each reason that has one. */
void swt_shape_survey(LLVMValueRef kernel, SwtFeatures *features, cJSON *places);
