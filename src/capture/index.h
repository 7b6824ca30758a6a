/* The index of a folder of captured problems, capture.json. */
#pragma once

#include "base/json.h"

#define SWT_INDEX_FILE "capture.json"
#define SWT_INDEX_VERSION 1

typedef struct {
    char *path; /* of the problem's file */
    char *kernel;
    double share;         /* of all kernel time, which this launch stands for */
    double kernel_share;  /* of all the kernel's launches */
    unsigned kernel_rank; /* from 0; equal for the launches of one kernel */
} SwtIndexEntry;

/* The problems, kernel by kernel, by falling share: an array of SwtIndexEntry that frees them. */
GArray *swt_index_read(const char *folder, GError **error);

/* Adds the kernels of `inner`, the index of the folder `name` inside `folder`. Their files and the shares of
 * all then count from the whole, in `inner` too. */
bool swt_index_add(const char *folder, const char *name, cJSON *inner, GError **error);
