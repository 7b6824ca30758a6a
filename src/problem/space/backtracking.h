/* Answers for parameters whose rules are too tangled for a diagram, by backtracking with bounded effort.
 * Functions read and write only those parameters of a configuration. */
#pragma once

#include "problem/space/walk.h"

typedef struct SwtBacktracker SwtBacktracker;

/* Takes over two walks of the same rules: one in an order that prunes early, one in the space's order. */
SwtBacktracker *swt_backtracker_new(SwtWalk *quick, SwtWalk *ordered);
void swt_backtracker_free(SwtBacktracker *backtracker);

typedef enum { SWT_FOUND, SWT_NONE_EXISTS, SWT_NONE_FOUND } SwtFinding;

/* Looks for a valid setting, at the first call only. Sampling and repair need one to be found. */
SwtFinding swt_backtracker_start(SwtBacktracker *backtracker);

bool swt_backtracker_contains(SwtBacktracker *backtracker, const SwtChoice *config);
void swt_backtracker_sample(SwtBacktracker *backtracker, GRand *random, SwtChoice *config);
void swt_backtracker_repair(SwtBacktracker *backtracker, GRand *random, SwtChoice *config);

/* As swt_diagram_complete, but it also returns false once its effort is spent. */
bool swt_backtracker_complete(SwtBacktracker *backtracker, SwtChoice *config, size_t parameter,
                              SwtChoice from);

/* An unbiased estimate of the number of valid settings, from random descents until `deadline`. */
double swt_backtracker_estimate(SwtWalk *walk, gint64 deadline);
