/* Reads files that are plain, gzip or xz, as their first bytes tell. Pipes work. Every error names the file.
 */
#pragma once

#include "base/error.h"

typedef struct SwtFile SwtFile;

/* Whether it ends in .gz or .xz, in any case. */
bool swt_name_is_compressed(const char *path);

SwtFile *swt_file_open(const char *path, GError **error);
void swt_file_close(SwtFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtFile, swt_file_close)

/* Reads the next `size` bytes, decompressed. Returns their count, which is smaller only at the end of the
 * file, or -1 on failure. Compressed data that is damaged or cut short is a failure. */
gssize swt_file_read(SwtFile *file, void *buffer, size_t size, GError **error);

/* The whole file, decompressed and followed by a NUL; free it with g_free. Fails beyond `limit` bytes. */
char *swt_file_read_all(const char *path, size_t limit, size_t *length, GError **error);

/* The same, read-only, where the size leaves out the NUL. A large plain file is mapped, not copied. */
GBytes *swt_file_view(const char *path, size_t limit, GError **error);
