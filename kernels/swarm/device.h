/* A swarm on the device: its buffers, its launches, and its particles as the reference sees them. */
#pragma once

#include "kernels/swarm/reference.h"

typedef struct {
    SwtHost *host;
    const SwtSwarmTask *task;
    size_t value_bytes, stride, particle_rows;
    cl_mem rows, particles, bounds, candidates[2], board, probed;
    size_t vector, groups, group_size; /* of the present configuration */
    bool is_chained;
    cl_program own_program;
    cl_kernel own_generations, own_probe;
    size_t generation, launches; /* so far */
} SwtSwarmDevice;

void swt_swarm_device_open(SwtSwarmDevice *device, SwtHost *host, const SwtSwarmTask *task);
void swt_swarm_device_clear(SwtSwarmDevice *device);

/* Takes up the present configuration, and wipes the swarm. */
void swt_swarm_device_reset(SwtSwarmDevice *device);

/* Queues the next generations. */
void swt_swarm_device_advance(SwtSwarmDevice *device, size_t generations);

/* A particle into the rows that `particle` points at. */
void swt_swarm_device_read(const SwtSwarmDevice *device, size_t index, SwtSwarmParticle *particle);

/* The best of all particles. Fails when the groups have nominated another. */
void swt_swarm_device_result(const SwtSwarmDevice *device, SwtSwarmResult *result);

/* A reference that has the device compute a user's function. */
SwtSwarmReference swt_swarm_device_reference(SwtSwarmDevice *device);
