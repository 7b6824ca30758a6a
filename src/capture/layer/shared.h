/* The memory that a swarmtune command shares with the layer in every process of an application. It starts
 * with an SwtShared, which is the first member of an SwtLedger or of an SwtOrders. */
#pragma once

#include "base/hash.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Holds "TOKEN:PATH". The token tells the memory from whatever else the path may name in a later process. */
#define SWT_SHARED_VARIABLE "SWARMTUNE_SHARED"

enum { SWT_NAME_SIZE = 256, SWT_TOKEN_SIZE = 40 };

typedef enum { SWT_LAYER_CAPTURE, SWT_LAYER_APPLY } SwtLayerMode;

typedef struct {
    char token[SWT_TOKEN_SIZE];
    char version[16]; /* of the package: a layer of another stays out */
    SwtLayerMode mode;
    atomic_uint process_count; /* that loaded the layer; each holds a shared flock on the memory */
    char binaries[PATH_MAX];   /* the folder that tells which source a binary was built from */
} SwtShared;

/* The sizes of a launch. Unused dimensions have a global size of 1. */
typedef struct {
    unsigned dimensions;
    size_t global[3];
    size_t local[3]; /* all 0 where the driver chooses; else 1 in unused dimensions */
    size_t offset[3];
} SwtNDRange;

static inline double swt_range_items(const SwtNDRange *range)
{
    return (double)range->global[0] * (double)range->global[1] * (double)range->global[2];
}

/* Whether the sizes are equal; offsets may differ. */
static inline bool swt_range_equal(const SwtNDRange *left, const SwtNDRange *right)
{
    bool equal = left->dimensions == right->dimensions;
    for (unsigned axis = 0; axis < 3; axis++)
        equal &= left->global[axis] == right->global[axis] && left->local[axis] == right->local[axis];
    return equal;
}

/* The product of the factors by which the global sizes differ. */
static inline double swt_range_distance(const SwtNDRange *left, const SwtNDRange *right)
{
    double larger = 1, smaller = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        bool is_left = left->global[axis] > right->global[axis];
        larger *= (double)(is_left ? left : right)->global[axis];
        smaller *= (double)(is_left ? right : left)->global[axis];
    }
    return larger / smaller;
}

typedef struct {
    size_t size, extents[3];
} SwtGroupLimits;

/* Why a kernel is passed through. */
typedef enum {
    SWT_OBSTACLE_NONE,
    SWT_OBSTACLE_BINARY,
    SWT_OBSTACLE_NO_SOURCE,
    SWT_OBSTACLE_HEADER_UNKNOWN,
    SWT_OBSTACLE_HEADER_AMBIGUOUS,
    SWT_OBSTACLE_SOURCE_SIZE,
    SWT_OBSTACLE_OPTIONS_DIFFER,
    SWT_OBSTACLE_GLOBAL_VARIABLES,
    SWT_OBSTACLE_SHARED_MEMORY,
    SWT_OBSTACLE_ARGUMENT,
    SWT_OBSTACLE_OVERLAP,
    SWT_OBSTACLE_DISK_BOUND,
    SWT_OBSTACLE_WRITE,
    SWT_OBSTACLE_COPY,
    SWT_OBSTACLE_MEMORY,
    SWT_OBSTACLE_UNPLANNED,
    SWT_OBSTACLE_COUNT,
} SwtObstacle;
