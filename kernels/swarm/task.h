/* What to minimise, and how: the workload's input and settings. */
#pragma once

#include "kernels/swarm/functions.h"
#include "swarmtune/workload.h"

#include <stdint.h>

/* SWT_SWARM_SSO is serial: each particle sees the gains of those before it. Only the reference runs it. */
typedef enum { SWT_SWARM_PSSO, SWT_SWARM_GSOA, SWT_SWARM_SSO } SwtSwarmMethod;

/* G-SOA's constants, for the reference and the kernels. Lengths are shares of a variable's range. */
#define SWT_SWARM_FIRST_STEP 0.01
#define SWT_SWARM_NOISE 0.1
#define SWT_SWARM_SEARCH_POINTS 4
#define SWT_SWARM_STALL_LIMIT 5

typedef struct {
    const SwtSwarmFunction *function; /* NULL for a user's own, which is `source` */
    char *path, *source;
    bool has_gradient, is_double;
    SwtSwarmMethod method;
    size_t dimensions, particles, generations; /* the generations after the one that scatters the particles */
    size_t refinement;                         /* the most steps of L-BFGS after them */
    uint64_t seed;
    double *lower, *upper; /* for each variable */
    /* A draw of 31 bits takes the leader's variable below the first, the particle's best below the second and
     * its present one below the third. From there on it stands for a new value. */
    uint32_t thresholds[3];
} SwtSwarmTask;

/* `input` names a function or a .cl file. Clear `task` after a failure too. */
void swt_swarm_task_load(SwtSwarmTask *task, SwtHost *host, const char *input);
void swt_swarm_task_clear(SwtSwarmTask *task);

typedef struct {
    double value;
    double *position; /* the caller's, with a place for each variable */
    uint64_t evaluations;
    double refinement_ms;
} SwtSwarmResult;
