/* Answers for parameters whose rules are too tangled for a diagram, by backtracking with bounded effort.
 * Functions read and write only those parameters of a configuration. */
#pragma once

#include "problem/space/walk.h"

typedef struct SwtHunt SwtHunt;

/* Takes over two walks of the same rules: one in an order that prunes early, one in the space's order. */
SwtHunt *swt_hunt_new(SwtWalk *quick, SwtWalk *ordered);
void swt_hunt_free(SwtHunt *hunt);

typedef enum { SWT_FOUND, SWT_NONE_EXISTS, SWT_NONE_FOUND } SwtFinding;

/* Looks for a valid setting, at the first call only. Sampling and repair need one to be found. */
SwtFinding swt_hunt_start(SwtHunt *hunt);

bool swt_hunt_contains(SwtHunt *hunt, const SwtChoice *config);
void swt_hunt_sample(SwtHunt *hunt, GRand *random, SwtChoice *config);
void swt_hunt_repair(SwtHunt *hunt, GRand *random, SwtChoice *config);

/* As swt_diagram_complete, but it also returns false once its effort is spent. */
bool swt_hunt_complete(SwtHunt *hunt, SwtChoice *config, size_t parameter, SwtChoice from);

/* An unbiased estimate of the number of valid settings, from random descents until `deadline`. */
double swt_hunt_estimate(SwtWalk *walk, gint64 deadline);
