/* A campaign: problems that are tuned in turn, and the file that lists them with the options of `tune`. */
#pragma once

#include "base/json.h"

/* For each problem the words of its command line: the problem, then "--option=value" for each of its own
 * options and of those for all. Paths lead from the file's folder. `options`, which ends with an empty one,
 * are those that may occur. Returns an array of GStrv. */
GPtrArray *swt_campaign_read(const char *path, const GOptionEntry *options, GError **error);

typedef struct {
    const char *name; /* for messages */
    guint count;
    /* Carries out one problem's run, with `counts_earlier_runs`. Without `json` it only checks it. */
    bool (*tune)(guint position, cJSON *json, void *data, GError **error);
    void *data;
    SwtNotes notes;
} SwtCampaign;

/* Checks all problems, then tunes them, as the "problems" of `json`. One that fails does not stop the others,
 * unless the machine is at fault or the run is cancelled. */
bool swt_campaign_run(const SwtCampaign *campaign, bool only_checks, cJSON *json, GError **error);
