/* A search among hundreds of flags, of which few matter and most change nothing. */
#pragma once

#include "tune/session.h"

typedef struct {
    SwtGuide guide; /* for the session */
    guint32 seed;
    bool proposes;    /* or leaves that to the strategy */
    double cut_end_s; /* the elapsed time by which the winner is to be cut down */
} SwtFlagGuide;

SwtFlagGuide swt_flag_guide(guint64 seed, bool proposes, double cut_end_s);
