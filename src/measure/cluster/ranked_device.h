/* A device, and the process through which it is reached. */
#pragma once

#include "base/device.h"
#include "base/error.h"

#include <sched.h>

typedef struct {
    char machine[40]; /* the kernel's boot id, which containers on one machine share */
    char host[64];
    cpu_set_t cores; /* that the process may use */
} SwtPlace;

typedef struct {
    size_t rank;  /* 0 is this process */
    size_t index; /* among the rank's devices */
    SwtPlace place;
    SwtDeviceInfo device;
} SwtStation;

SwtPlace swt_place_here(void);
bool swt_places_share_machine(const SwtPlace *left, const SwtPlace *right);
bool swt_places_share_cores(const SwtPlace *left, const SwtPlace *right);

/* Appends a station for each of a rank's `count` devices. */
void swt_stations_add(GArray *stations, size_t rank, const SwtPlace *place, const SwtDeviceInfo *devices,
                      size_t count);

/* Whether their results are stored as one device's, and every configuration means the same to both. */
bool swt_stations_are_alike(const SwtStation *left, const SwtStation *right);

/* Whether they are, as far as can be told, one piece of hardware. */
bool swt_stations_coincide(const SwtStation *left, const SwtStation *right);

/* "device 1", or "rank 3 on node7, device 1" where there are several ranks. */
char *swt_station_name(const SwtStation *station, bool has_ranks);
