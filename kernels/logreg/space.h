/* The tuning space and the program of the logreg workload. */
#pragma once

#include "swarmtune/workload.h"

/* The columns of the model that each group of the kernel `update` settles. */
#define SWT_LOGREG_UPDATE_COLUMNS 32

/* Words between the counters of chained groups, so that no two share a cache line. */
#define SWT_LOGREG_COUNTER_PITCH 32

/* A tile is the widest vector of a processor, or that of 32 items of a GPU. */
#define SWT_LOGREG_PROCESSOR_TILE_ROWS 16
#define SWT_LOGREG_GPU_TILE_ROWS 128

/* The slots whose products an item of softmax.cl adds. */
#define SWT_LOGREG_SOFTMAX_TURNS 32

extern const SwtWorkloadParameter swt_logreg_parameters[];
extern const char *const swt_logreg_conditions[];
extern const SwtWorkloadProgram swt_logreg_programs[];
