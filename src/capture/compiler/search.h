/* A search among hundreds of flags, of which few matter and most change nothing. A configuration has a row of
 * choices for each group of files. Sampling times each group, so one trial tries something new for all. */
#pragma once

#include "capture/compiler/record.h"
#include "tune/session.h"

typedef struct {
    SwtGuide guide; /* for the session */
    const cJSON *record;
    guint32 seed;
    bool proposes;              /* or leaves that to the strategy */
    const SwtChoice *predicted; /* all that is to be tried; or NULL */
    double end_s;               /* the elapsed time by which all is to be done, or INFINITY */
} SwtFlagGuide;

SwtGuidance swt_flags_propose(const SwtSession *session, SwtSearch *search, double budget, SwtChoice *config);

/* Whether run time is all that counts. */
bool swt_flags_seek_speed(const SwtSession *session);

/* Gives each group the row that has done best for it. */
void swt_flags_combine(const SwtSession *session, SwtChoice *config);

/* The length of a row, and the name of a choice within one. */
size_t swt_flags_row_length(const SwtSpace *space, const cJSON *record);
const char *swt_flags_choice_name(const char *parameter);

/* Makes a choice in a row, if there is such a one. A `value` of NULL stands for the first that is not empty.
 */
void swt_flags_choose(const SwtSpace *space, const char *name, const char *value, SwtChoice *row);

/* A group's share of a trial's time, from the samples of all groups. */
double swt_flags_share(const double *samples, int groups, int group);
