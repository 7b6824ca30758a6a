/* Puts a tree back as it was before a build. The build itself runs in place, since CMake's and many other
 * builds know their tree by its whole path. */
#pragma once

#include "base/error.h"

enum { SWT_TREE_LIMIT = 1 << 30 }; /* bytes */

typedef struct SwtUndo SwtUndo;

/* Saves `root` in `scratch`, but for `skipped`, captured builds and the folders of version control. */
SwtUndo *swt_undo_new(const char *root, const char *skipped, const char *scratch, GError **error);
void swt_undo_free(SwtUndo *undo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtUndo, swt_undo_free)

/* What changes after this is left alone. */
void swt_undo_end_changes(SwtUndo *undo);

/* Not all changes need be the build's. So a source with new contents stays, as does a file that a process has
 * open, and the user's cache gets an archive of what is taken away. */
bool swt_undo_restore(const SwtUndo *undo, GError **error);
