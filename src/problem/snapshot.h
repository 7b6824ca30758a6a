/* What loading a problem learnt from the file system. A packed snapshot answers the same questions in another
 * process, whatever has happened to the files since. */
#pragma once

#include "problem/memory_files.h"

typedef struct SwtSnapshot SwtSnapshot;

#define SWT_SNAPSHOT_TYPE "a(ayv)"

/* `packed` is NULL for a snapshot that looks at the file system. */
SwtSnapshot *swt_snapshot_new(GVariant *packed);
void swt_snapshot_free(SwtSnapshot *snapshot);

/* Has it look among these files first. */
void swt_snapshot_use_memory(SwtSnapshot *snapshot, SwtMemoryFiles *files);

/* A floating value. */
GVariant *swt_snapshot_pack(const SwtSnapshot *snapshot);

/* Answers a question about a file with a floating value, or fails. */
typedef GVariant *SwtFileQuestion(const char *path, const void *context, GError **error);

/* Asks once for each `topic` and `path`. The snapshot owns the answer. */
GVariant *swt_snapshot_ask(SwtSnapshot *snapshot, const char *topic, const char *path,
                           SwtFileQuestion *question, const void *context, GError **error);

/* The absolute path, without links, of the file `name` in `folder`; NULL when there is no such file. */
const char *swt_snapshot_find(SwtSnapshot *snapshot, const char *folder, const char *name);

enum { SWT_TEXT_LIMIT = 16 << 20 };

/* The contents of a text file of at most SWT_TEXT_LIMIT bytes. */
const char *swt_snapshot_text(SwtSnapshot *snapshot, const char *path, GError **error);

/* Where the data file `path` is read from: there, unless it is in memory or was moved. NULL when a packed
 * snapshot lacks it.
 */
const char *swt_snapshot_data(SwtSnapshot *snapshot, const char *path, GError **error);
void swt_snapshot_move_data(SwtSnapshot *snapshot, GHashTable *copies);

/* What swt_snapshot_data has answered, which `copies` maps to other paths. */
GStrv swt_snapshot_data_paths(const SwtSnapshot *snapshot);
