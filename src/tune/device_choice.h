/* Which devices the user means. */
#pragma once

#include "measure/cluster/ranked_device.h"
#include "problem/problem.h"

/* From an array of SwtDeviceInfo, those of the problem's language (OpenCL without one) that `words` name: an
 * index among them, "all", or part of a name, which means the first that has it. Without words, the problem's
 * Device, if there is one; else the first GPU, else the first. */
GArray *swt_devices_choose(const GArray *all, const char *const *words, const SwtProblem *problem,
                           GError **error);

/* The same for every rank, from an array of SwtRankedDevice in the order of their ranks. A word need only fit
 * one of them. Without words, processors are left out where any rank has found another device. No device is
 * given twice. */
GArray *swt_ranked_devices_choose(const GArray *ranked_devices, const char *const *words,
                                  const SwtProblem *problem, GError **error);

/* Fails, saying what to install, when there are none for the problem, which may be NULL. */
bool swt_devices_exist(const GArray *devices, const SwtProblem *problem, GError **error);
