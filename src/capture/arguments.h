/* A sampled launch's arguments, as a problem lists them. */
#pragma once

#include "base/json.h"
#include "capture/sample.h"

/* What holds for a parameter in all the samples of its kernel, so that they are inputs of one problem. */
typedef struct {
    char *name;
    char *type;      /* in OpenCL C, without stars, or that of all its members; "" if unknown */
    bool is_pointer; /* or an image */
    bool is_written;
} SwtKernelParameter;

/* An array of SwtKernelParameter that frees them. `signature` is the analyser's list of parameters, or NULL.
 */
GArray *swt_kernel_parameters(const GArray *launches, const cJSON *signature);

/* False for a launch that was given memory which the layer took for a number. */
bool swt_arguments_are_known(const SwtSampledLaunch *launch, const GArray *parameters);

/* Adds Arguments and ReferenceArguments to a KernelSpecification. */
void swt_arguments_add(cJSON *specification, const SwtSampledLaunch *launch, const GArray *parameters);
