/* This machine, as the device that commands run on. */
#pragma once

#include "base/device.h"
#include "base/error.h"

#include <stdatomic.h>

SwtDeviceInfo swt_host_device(void);

/* Waits for a turn among all the user's tuning on this machine: builds share one, and a timed run has its
 * own. Returns a descriptor whose closing ends the turn, or -1. */
int swt_host_take_turn(bool is_timed, const atomic_bool *is_cancelled, GError **error);
