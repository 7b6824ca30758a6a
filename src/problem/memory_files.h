/* Buffers that stand for a problem's files: its T1 document, sources and data. Each is copied once, into
 * memory that workers map, however often the problem is loaded. */
#pragma once

#include "base/error.h"

#define SWT_MEMORY_FOLDER "/(memory)"

typedef struct SwtMemoryFiles SwtMemoryFiles;

/* A problem that is loaded from them holds a reference. Add no file after that. */
SwtMemoryFiles *swt_memory_files_new(void);
SwtMemoryFiles *swt_memory_files_ref(SwtMemoryFiles *files);
void swt_memory_files_unref(SwtMemoryFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtMemoryFiles, swt_memory_files_unref)

/* `name` is a relative path, as KernelFile, #include or DataSource give it. `data` may be freed at once. */
bool swt_memory_files_add(SwtMemoryFiles *files, const char *name, const void *data, size_t size,
                          GError **error);

/* Where this machine's processes can open the file with this canonical path; NULL when `files` lacks it, or
 * is NULL. */
const char *swt_memory_files_locate(SwtMemoryFiles *files, const char *path);
