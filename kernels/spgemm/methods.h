/* The ways to multiply compressed rows on the device. Each gives C = A B with ascending columns, using the
 * present configuration. After a failure C is fit only to be released. */
#pragma once

#include "kernels/spgemm/device_matrix.h"

/* If A is a pattern, so is C, and B's columns may then repeat. */
SwtDeviceMatrix swt_spgemm_binned(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b);

SwtDeviceMatrix swt_spgemm_merge(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b);
SwtDeviceMatrix swt_spgemm_dense(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b);

/* With the conversions to tiles and back. */
SwtDeviceMatrix swt_spgemm_tiled(SwtHost *host, const SwtDeviceMatrix *a, const SwtDeviceMatrix *b);
