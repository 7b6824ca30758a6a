/* The folders in which commands work. Files are placed there with a date long past, which any write changes.
 */
#pragma once

#include "problem/commands.h"

/* Places those of the files that are missing: all, or only the sources. */
bool swt_workspace_place(const char *folder, const SwtCommandFile *files, bool only_sources, GError **error);

/* The names of the files that were written since. */
GStrv swt_workspace_written(const char *folder);

/* Removes all but those of `files` that are as they were placed. */
void swt_workspace_sweep(const char *folder, const SwtCommandFile *files);
