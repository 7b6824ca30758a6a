/* Timed launches, and the notices that give them a deadline and, on a processor, the cores to themselves. */
#pragma once

#include "backend/backend.h"
#include "measure/worker/message.h"

typedef struct {
    const SwtDevice *device;
    int socket;
    SwtActivityTarget target; /* set by the caller */
    bool is_quiet;            /* the other workers are stopped */
    GArray *threads;          /* the driver's, on a processor */
} SwtStopwatch;

void swt_stopwatch_init(SwtStopwatch *stopwatch, const SwtDevice *device, int socket);

/* Tells the coordinator what the worker starts to do. Building lets the other workers go on. */
void swt_stopwatch_announce(SwtStopwatch *stopwatch, SwtActivityKind kind);

/* Announces a launch and, on a processor, waits until the other workers are stopped. */
void swt_stopwatch_begin_alone(SwtStopwatch *stopwatch);

typedef struct {
    double ms;
    bool
        is_undisturbed; /* false when other work may have inflated `ms` by more than the start-up allowance */
} SwtLap;

/* Launches, waits, and reads the device's own time, or the host's where that cannot be right. `is_first` says
 * that the driver may still have to compile this kernel, which then counts as building. */
bool swt_stopwatch_launch(SwtStopwatch *stopwatch, void *kernel, const SwtLaunch *launch,
                          const SwtLaunchValue *values, bool is_first, SwtLap *lap, GError **error);

/* How much longer than the others a first launch may take, in ms. */
double swt_stopwatch_start_up_ms(const SwtStopwatch *stopwatch);
