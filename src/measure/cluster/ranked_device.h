/* A device, and the process through which it is reached. */
#pragma once

#include "base/device.h"
#include "base/error.h"

#include <sched.h>

typedef struct {
    char machine[40]; /* the kernel's boot id, which containers on one machine share */
    char host[64];
    cpu_set_t cores; /* that the process may use */
} SwtRankPlace;

typedef struct {
    size_t rank;  /* 0 is this process */
    size_t index; /* among the rank's devices */
    SwtRankPlace place;
    SwtDeviceInfo device;
} SwtRankedDevice;

SwtRankPlace swt_place_here(void);
bool swt_places_share_machine(const SwtRankPlace *left, const SwtRankPlace *right);
bool swt_places_share_cores(const SwtRankPlace *left, const SwtRankPlace *right);

/* Appends a device for each of a rank's `count` devices. */
void swt_ranked_devices_add(GArray *ranked_devices, size_t rank, const SwtRankPlace *place,
                            const SwtDeviceInfo *devices, size_t count);

/* Whether their results are stored as one device's, and every configuration means the same to both. */
bool swt_ranked_devices_are_alike(const SwtRankedDevice *left, const SwtRankedDevice *right);

/* Whether they are, as far as can be told, one piece of hardware. */
bool swt_ranked_devices_coincide(const SwtRankedDevice *left, const SwtRankedDevice *right);

/* "device 1", or "rank 3 on node7, device 1" where there are several ranks. */
char *swt_ranked_device_name(const SwtRankedDevice *ranked, bool has_ranks);
