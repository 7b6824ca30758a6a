/* The kernels that teach swarmtune what suits a device, and how each is launched. */
#pragma once

#include <stddef.h>

typedef struct {
    unsigned global[3]; /* the kernel's `width`, `height` and `depth`; 0 for an axis that the launch lacks */
    unsigned length;    /* of an inner loop, or the like */
} SwtTrainingSizes;

typedef struct {
    const char *kernel; /* without the "train_" that its name starts with */
    /* The arguments before the sizes, the written one first, joined by commas. Each is a type and an
     * count of elements, from the sizes and the launch's `items`; or "image", with a byte for each item. */
    const char *buffers;
    SwtTrainingSizes on_processor, on_gpu;
} SwtTrainingLaunch;

/* Ends with one that has no kernel. */
extern const SwtTrainingLaunch swt_training_launches[];

/* The source of one kernel alone; free it with g_free. */
char *swt_training_source(const SwtTrainingLaunch *launch);
