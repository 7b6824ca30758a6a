/* The methods in plain serial C, in double precision, with the same draws as the kernels. */
#pragma once

#include "kernels/swarm/task.h"

/* Philox4x32-10: turns a counter into four random words, in place. */
void swt_philox(uint32_t words[4], uint64_t key);

typedef struct {
    double *position, *best;
    double value, best_value, step;
    uint32_t stalls;
    uint64_t evaluations;
} SwtSwarmParticle;

typedef struct SwtSwarmReference SwtSwarmReference;
struct SwtSwarmReference {
    const SwtSwarmTask *task;
    /* Computes a user's function: its slope where `slope` is given, and otherwise its value. */
    double (*probe)(const SwtSwarmReference *reference, const double *x, double *slope);
    void *context;
};

/* Infinite where the function is undefined. */
double swt_swarm_value(const SwtSwarmReference *reference, const double *x);

/* Returns the evaluations that it counts for. */
size_t swt_swarm_slope(const SwtSwarmReference *reference, const double *x, double *slope);

/* Takes one particle through a generation. Generation 0 scatters it, and needs no `leader`. */
void swt_swarm_advance(const SwtSwarmReference *reference, uint32_t generation, uint32_t index,
                       const double *leader, SwtSwarmParticle *particle);

/* All generations. False when memory runs out. */
bool swt_swarm_minimise(const SwtSwarmReference *reference, SwtSwarmResult *result);
