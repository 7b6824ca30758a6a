/* Buffer contents from a file: raw bytes, or a NumPy array, which is converted. A name that ends in .gz or
 * .xz is decompressed. */
#pragma once

#include "problem/snapshot.h"
#include "problem/type.h"

#include <stdint.h>

typedef struct {
    const char *path;     /* absolute; the snapshot owns it */
    const char *location; /* where it is read from */
    uint64_t bytes;       /* that it fills */
    uint64_t hash;        /* of the file */
} SwtDataFile;

/* Checks that the file at `file->path` holds whole elements whose values fit `type`, and completes `file`. */
bool swt_data_file_examine(SwtDataFile *file, SwtType type, SwtSnapshot *snapshot, GError **error);

/* The data where they lie, unless they must be converted, or cannot be read as they were: then NULL. */
GBytes *swt_data_file_view(const SwtDataFile *file, SwtType type);

/* Fails when the file has changed since it was examined. */
bool swt_data_file_read(const SwtDataFile *file, SwtType type, void *memory, GError **error);
