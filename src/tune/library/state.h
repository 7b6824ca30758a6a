/* What the parts of libswarmtune-tuner share: tuner.c has the handle, options.c reads its options, events.c
 * calls its listener, work.c tunes kernels, and ask.c lets the caller be the device. */
#pragma once

#include "measure/spare_workers.h"
#include "swarmtune/swarmtune.h"
#include "swarmtune/tuner.h"
#include "tune/run.h"
#include "tune/tasks.h"

#include <locale.h>

#define SWT_UNNAMED "problem" /* a document with neither a name nor a kernel */

typedef struct SwtDialogue SwtDialogue;

struct SwtTuner {
    char *problem;          /* its path, or its name in `memory` */
    SwtMemoryFiles *memory; /* NULL for a problem on disk */
    GHashTable *options;    /* a GStrv of values, by name */
    SwtTunerListener *listener;
    void *listener_data;
    atomic_bool is_cancelled;
    GError *mistake; /* the first in setting it up */
    SwtSpares spares;

    /* The present work, or the last. */
    locale_t plain_locale, host_locale;
    const SwtSession *session; /* while it is open */
    gint64 progress_us;        /* when progress was last told */
    cJSON *json;
    char *result;
    GError *error;
    SwtDialogue *dialogue;

    /* The configuration at hand. */
    GArray *settings;   /* SwtTunedValue, which owns its texts */
    GPtrArray *outputs; /* as an SwtInspector gets them, or NULL */
    char *objection;
    double *metrics; /* where reports go, or NULL */
};

/* What the options say. It borrows their texts. */
typedef struct {
    SwtRunSetup setup;
    SwtTuneOptions tuning;
    SwtMeasureOptions measuring;
    size_t checked_count;
} SwtTunerWishes;

bool swt_wishes_read(SwtTuner *tuner, SwtTunerWishes *wishes, GError **error);

/* Start and end a piece of work, on the thread that does it. Between them numbers are written plainly. */
void swt_work_begin(SwtTuner *tuner);
SwtTunerStatus swt_work_end(SwtTuner *tuner);

/* Puts a configuration at hand. */
void swt_settings_hold(SwtTuner *tuner, const SwtSpace *space, const SwtChoice *config);

/* One that calls the tuner's listener. */
SwtObserver swt_listener_observer(SwtTuner *tuner);

/* Ends a search by ask and tell, if there is one, and keeps what was told. */
void swt_dialogue_close(SwtTuner *tuner);

/* The named metrics that the caller has told of a configuration, or NULL. */
const double *swt_dialogue_reports(const SwtTuner *tuner, const SwtChoice *config);
