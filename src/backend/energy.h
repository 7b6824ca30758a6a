/* A device's energy counter: NVML for NVIDIA's GPUs, loaded at run time, and RAPL for processors. */
#pragma once

#include "backend/backend.h"

typedef struct SwtEnergyMeter SwtEnergyMeter;

/* Fails, saying what is missing, where the device has no counter that this user may read. */
SwtEnergyMeter *swt_energy_meter_new(const SwtDevice *device, GError **error);

/* Joules since some earlier moment. The count moves in steps, up to a tenth of a second apart. */
bool swt_energy_meter_read(SwtEnergyMeter *meter, double *joules, GError **error);
