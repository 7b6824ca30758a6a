/* Folders with all that lies in them. */
#pragma once

#include "base/error.h"
#include "base/hash.h"

/* The sorted names, relative to `folder`, of its regular files and its folders, whose names end in a slash. A
 * link to a file counts as that file; other links are left out, and so is each folder for which `skips` is
 * true. `skips` may be NULL. */
GStrv swt_tree_list(const char *folder, bool (*skips)(const char *path, const void *data), const void *data);

/* Copies a file with its permissions into a new one that its owner may write, creating the folders. */
bool swt_tree_copy_file(const char *source, const char *target, GError **error);

bool swt_tree_hash_file(const char *path, SwtHash *hash, GError **error);

/* Removes a file or a folder, following no links. */
void swt_tree_remove(const char *path);
