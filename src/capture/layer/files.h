/* Private files. */
#pragma once

#include "capture/layer/shared.h"

/* A regular file's contents and a NUL, to be freed; NULL if it cannot be read or is longer than `limit`. */
char *swt_read_whole(const char *path, size_t limit, size_t *length);

/* Writes FOLDER/NAME, for the user alone. It appears whole or not at all. */
bool swt_write_whole(const char *folder, const char *name, const void *data, size_t bytes);

void swt_remove_file(const char *folder, const char *name);
