/* Measuring the training kernels. */
#pragma once

#include "kernels/training/launches.h"
#include "tune/session.h"

/* Writes the launch as a problem like a captured one, at the device's size, and returns its path. */
char *swt_training_launch_write(const SwtTrainingLaunch *launch, const SwtDeviceInfo *device,
                                const char *folder, GError **error);

/* Stores the features of such a problem, and the times of a spread of shapes and of each flag. It measures
 * nothing where all those are stored. */
bool swt_training_launch_measure(SwtSession *session, GError **error);
