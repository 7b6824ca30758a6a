/* How often a configuration is launched and verified, whatever a launch is. */
#pragma once

#include "backend/energy.h"
#include "backend/programs.h"
#include "measure/worker/stopwatch.h"

/* What a worker has for every kind of problem. */
typedef struct {
    SwtWorkerSettings settings;
    SwtStopwatch stopwatch;
    SwtPrograms *programs;
    SwtEnergyMeter *energy_meter; /* NULL unless energy is measured */
} SwtBench;

typedef struct SwtTiming SwtTiming;

struct SwtTiming {
    SwtBench *bench;
    SwtAttemptRequest request;
    SwtTrial *trial;
    SwtAftermath *aftermath;

    /* Each returns false on an error. A wrong result is none: it fails the trial. */
    bool (*launch)(SwtTiming *timing, bool is_first, SwtLap *lap, GError **error);
    bool (*enqueue)(SwtTiming *timing, GError **error); /* an untimed launch, which it need not wait for */
    bool (*judge)(SwtTiming *timing, GError **error);   /* the last launch's result */
};

/* Fills the trial with samples, and its energy if that is measured. The last launch is always verified, so
 * that no configuration leaves damage for the next to be blamed for. */
bool swt_timing_measure(SwtTiming *timing, GError **error);
